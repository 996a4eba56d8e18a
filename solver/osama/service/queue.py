"""The queue of jobs: one worker thread runs each as a process. The jobs' folders say what is left to do."""

import json
import shutil
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from fastapi import HTTPException

from osama.batch.processes import deaf_to_ctrl_c
from osama.engine.files import try_to_lock
from osama.errors import OsamaError, OutputError
from osama.game.words import counted
from osama.service import models
from osama.service.entries import ServedEntries
from osama.service.limits import Limits
from osama.service.problems import Problem, problem_of
from osama.service.store import JobFolder, Status, as_error, bytes_in, ids_in, is_disk_full


class Queue:
    def __init__(self, data: Path, limits: Limits, scheduler: str | None, entries: ServedEntries | None) -> None:
        """Take over a data folder. Raises OutputError if another server has it."""
        self.limits, self._scheduler, self.entries = limits, scheduler, entries
        self._home = data.resolve() / "jobs"
        self._home.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._ownership = (data / "server.lock").open("ab")  # never deleted, so a restart works on a full disk
        if not try_to_lock(self._ownership):
            self._ownership.close()
            raise OutputError(f"{data}: another server is using this folder; choose one with --data")
        self._unwritten: dict[str, Status] = {}
        self._waiting: SimpleQueue[JobFolder | None] = SimpleQueue()
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    @contextmanager
    def working(self) -> Iterator[None]:
        """Run jobs, starting with those that the last server left unfinished."""
        for folder in self._folders():
            if not folder.is_accepted():
                shutil.rmtree(folder.path)  # an upload that was cut off, and never accepted
        for job in reversed(self.jobs()):
            if self.folder(job.id).is_unfinished():
                with suppress(OSError):  # on a full disk, the job fails when its turn comes
                    self.folder(job.id).note("queued", done=job.done, total=job.total, share=job.share)
                self._waiting.put(self.folder(job.id))
        worker = threading.Thread(target=self._work, name="jobs", daemon=True)
        worker.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._waiting.put(None)
            self._kill(*self._running)
            worker.join()
            self._write_endings()
            self._ownership.close()

    def folder(self, id: str) -> JobFolder:
        return JobFolder(self._home / id, self._unwritten)

    def jobs(self) -> list[models.Job]:
        """Newest first."""
        jobs = []
        for folder in self._folders():
            with suppress(FileNotFoundError):
                jobs.append(folder.job())
        return sorted(jobs, key=lambda job: -job.created)

    def room(self) -> int:
        """The bytes that may still be stored."""
        return self.limits.stored_bytes - bytes_in(self._home)

    @contextmanager
    def new_job(self) -> Iterator[JobFolder]:
        """A folder to fill and `accept`. It is then queued, or on any error removed."""
        folder = self.folder(uuid.uuid4().hex)
        try:
            self._make_place_for(folder)
            yield folder
        except BaseException as error:
            shutil.rmtree(folder.path, ignore_errors=True)
            if isinstance(error, OSError) and is_disk_full(error):
                raise HTTPException(507, str(as_error(error))) from None
            raise
        self._waiting.put(folder)

    def _make_place_for(self, folder: JobFolder) -> None:
        with self._lock:
            folders = self._folders()
            waiting = sum(each.is_unfinished() for each in folders)
            arriving = sum(not each.is_accepted() for each in folders)
            if waiting + arriving >= self.limits.unfinished_jobs:
                held = f"{counted(waiting, 'job')} and {counted(arriving, 'upload')} under way"
                raise HTTPException(429, f"the queue is full, with {held}; try again when one has finished")
            if self.room() <= 0:
                raise self.no_room()
            folder.path.mkdir()

    def no_room(self) -> HTTPException:
        return HTTPException(413, f"the server may store at most {self.limits.stored_bytes:,} bytes; delete some jobs")

    def cancel(self, id: str) -> None:
        """Stop a job that is unfinished, and wait until it has stopped."""
        if self.folder(id).is_unfinished():
            self.folder(id).cancel()
        self._kill(id)

    def delete(self, id: str) -> None:
        self.cancel(id)
        with self._lock:
            shutil.rmtree(self.folder(id).path)
            self._unwritten.pop(id, None)
        self._write_endings()

    def _folders(self) -> list[JobFolder]:
        return [self.folder(id) for id in ids_in(self._home)]

    def _write_endings(self) -> None:
        with self._lock:
            for id in self._unwritten.keys() - self._running.keys():
                self.folder(id).write_ending()

    def _work(self) -> None:
        for folder in iter(self._waiting.get, None):
            try:
                problem = self._run(folder)
            except OSError as error:  # no room for a process: the next job may do better
                problem = problem_of(as_error(error))
            with self._lock:
                self._running.pop(folder.id, None)
                if problem and folder.is_unfinished() and not self._stopping.is_set():
                    folder.fail(problem)
            self._write_endings()

    def _run(self, folder: JobFolder) -> Problem | None:
        """Run a job, if it is still wanted. Returns the problem to blame if that leaves it unfinished."""
        limits = map(str, (self.limits.deals_per_job, self.limits.stored_bytes))
        with self._lock:
            if self._stopping.is_set() or not folder.is_unfinished():
                return None
            settings = *limits, self._scheduler or "", json.dumps(self.entries)
            command = [sys.executable, "-P", "-m", "osama.service.run_job", *settings]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, cwd=folder.path, stdin=pipe, stdout=pipe, **deaf_to_ctrl_c())
            self._running[folder.id] = process
        with process:
            assert process.stdout
            report = process.stdout.read()
            process.wait()
        if report and not process.returncode:  # a process that was killed may have written only part
            return dict(json.loads(report))
        return problem_of(OsamaError(f"the job's process ended with status {process.returncode}"))

    def _kill(self, *ids: str) -> None:
        with self._lock:
            processes = [self._running[id] for id in ids if id in self._running]
        for process in processes:
            process.kill()
            process.wait()
