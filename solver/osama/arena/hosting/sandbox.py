"""A program in a scratch space of its own, and the warden who watches it from outside and ends it at any limit."""

import errno
import os
import shutil
import signal
import stat
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from osama.arena.entries.entry import MOST_PROCESSES, MOST_THREADS, MOST_WRITTEN, Confinement, MachineError
from osama.arena.entries.files import MOST_FILES
from osama.arena.hosting.bubblewrap import java_options, start_confined
from osama.arena.hosting.clock import SECONDS_BETWEEN_LOOKS, TIME_IS_UP, Clock, of_each, processor_time
from osama.arena.hosting.scorecard import MOST_PRINTED, FailureKind, as_kept
from osama.arena.hosting.starter import without_pools
from osama.batch.processes import deaf_to_ctrl_c

_PIPE_SIZE = 1 << 17  # the views of a whole batch
_SECONDS_TO_OPEN = 10
_LEAST_ROOM = 1_000_000  # bytes; a disk with fewer is full
_NO_ROOM = os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT)

_open: set["Sandbox"] = set()
_opening = threading.Lock()


class Sandbox:
    """`fill` puts the program's files in a folder, and says where it starts."""

    def __init__(self, fill: Callable[[Path], Path], command: Sequence[str], confinement: Confinement) -> None:
        self._confinement = confinement
        self._printed = tempfile.TemporaryFile("w+b", buffering=0)  # noqa: SIM115 (it has no name to be swapped under)
        self._seen: set[psutil.Process] = set()
        self._strangers = set(psutil.pids())
        with _opening:
            self.scratch = Path(tempfile.mkdtemp(prefix="osama-")).resolve()
            try:
                (self.scratch / "copy").mkdir()
                self.folder = fill(self.scratch / "copy")
                self._start(command)
            except BaseException:
                self._printed.close()
                self._remove_scratch()
                raise
            _open.add(self)

    def _start(self, command: Sequence[str]) -> None:
        self._size_at_start = self._size_of_files()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._printed, "pipesize": _PIPE_SIZE}
        options: dict[str, Any] = {"cwd": self.folder, **pipes, **deaf_to_ctrl_c()}
        if self._confinement.trust:
            self._child: subprocess.Popen[bytes] = subprocess.Popen(command, env=without_pools(os.environ), **options)
        else:
            self._child = start_confined(command, self.scratch, self._confinement, **options)
        assert self._child.stdin and self._child.stdout  # noqa: PT018
        self.questions, self.answers = self._child.stdin, self._child.stdout
        self._seen.add(psutil.Process(self._child.pid))

    def status(self, seconds: float = 0) -> int | None:
        """The program's exit status, if it has ended within so long."""
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(seconds)
        return None

    def processes(self) -> list[psutil.Process]:
        """The program's, with those that it started, even if they have been orphaned."""
        pids, self._seen = set(psutil.pids()), {each for each in self._seen if each.is_running()}
        ours = {each.pid for each in self._seen}
        parents = dict(of_each(pids - self._strangers - ours, lambda pid: (pid, psutil.Process(pid).ppid())))
        while found := [pid for pid in parents.keys() - ours if parents[pid] in ours or self._is_in_our_session(pid)]:
            ours.update(found)
            self._seen.update(of_each(found, psutil.Process))
        self._strangers = pids - ours  # so that each is looked at only once
        return list(self._seen)

    def written(self, processes: Sequence[psutil.Process]) -> tuple[int, int]:
        """The files and the bytes that it has added. Raises OSError or RecursionError if it hides some."""
        files, size = self._size_of_files()
        return files - self._size_at_start[0], size - self._size_at_start[1] + _size_of_nameless_files(processes)

    def state(self, processes: Sequence[psutil.Process]) -> object:
        """Something that changes if it writes or removes a file, reads on in an open one, or leaves a process."""
        try:
            files = {path: (each.st_ino, each.st_size, each.st_ctime_ns) for path, each in self._files()}
        except (OSError, RecursionError):
            return object()
        opened = [each for own in of_each(processes, psutil.Process.open_files) for each in own]
        places = {(each.path, getattr(each, "position", 0)) for each in opened if each.path in files}
        return files, places, set(processes)

    def refuse_if_no_room(self, failure: str) -> None:
        """Raise MachineError if the program may have failed for want of room that it was promised."""
        free = shutil.disk_usage(self.scratch).free
        if free < _LEAST_ROOM or (free < MOST_WRITTEN and any(words in failure for words in _NO_ROOM)):
            with suppress(OSError, RecursionError):
                if self._size_of_files()[1] - self._size_at_start[1] <= MOST_WRITTEN:
                    raise MachineError.of(OSError(errno.ENOSPC, _NO_ROOM[0]))

    def take_printed(self) -> str:
        """What it has printed since this was last asked."""
        self._printed.seek(0)
        text = as_kept(self._printed.read(MOST_PRINTED + 1))
        self._keep_prints(0)
        return text.replace(f"Picked up JAVA_TOOL_OPTIONS: {java_options(self._confinement)}\n", "")

    def drop_excess_prints(self) -> None:
        if os.fstat(self._printed.fileno()).st_size > MOST_PRINTED + 1:
            self._keep_prints(MOST_PRINTED + 1)

    def kill(self) -> None:
        processes = self.processes()
        with suppress(OSError, AttributeError):
            os.killpg(self._child.pid, signal.SIGKILL)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        for file in (self.questions, self.answers, self._printed):
            with suppress(OSError):
                file.close()
        self._remove_scratch()
        _open.discard(self)

    def _is_in_our_session(self, pid: int) -> bool:
        with suppress(OSError, AttributeError):
            return os.getsid(pid) == self._child.pid
        return False

    def _keep_prints(self, size: int) -> None:
        self._printed.truncate(size)
        self._printed.seek(size)  # which the program shares with us

    def _size_of_files(self) -> tuple[int, int]:
        """A file with several names takes its room only once."""
        files = [status for _, status in self._files()]
        return len(files), sum({status.st_ino: _room_taken(status) for status in files}.values())

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        def unless_gone(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                raise error

        for parent, folders, files in os.walk(self.scratch, onerror=unless_gone):
            for name in (*folders, *files):
                with suppress(FileNotFoundError, NotADirectoryError):
                    yield (path := os.path.join(parent, name)), os.lstat(path)

    def _remove_scratch(self) -> None:
        with suppress(RecursionError):
            shutil.rmtree(self.scratch, ignore_errors=True)
        if self.scratch.exists() and os.name == "posix":  # it locked some folders, or nested them past all reason
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, self.scratch], check=False, stderr=subprocess.DEVNULL)


def close_all_sandboxes() -> None:
    """For a process that is about to exit, from any of its threads. None can be opened after it."""
    _opening.acquire(timeout=_SECONDS_TO_OPEN)
    for sandbox in list(_open):
        sandbox.kill()
        sandbox.status(_SECONDS_TO_OPEN)
        sandbox._remove_scratch()


def _room_taken(status: os.stat_result) -> int:
    return max(status.st_size, 512 * getattr(status, "st_blocks", 0))


def _size_of_nameless_files(processes: Sequence[psutil.Process]) -> int:
    """A file that is deleted takes its room for as long as it is open. Only Linux shows us those."""
    sizes = {}
    for process in processes:
        with suppress(OSError):
            for handle in os.listdir(f"/proc/{process.pid}/fd"):
                with suppress(OSError):
                    status = os.stat(f"/proc/{process.pid}/fd/{handle}")
                    if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                        sizes[status.st_ino] = _room_taken(status)
    return sum(sizes.values())


WAKE_UP = getattr(signal, "SIGUSR1", None)
"""Sent to the main thread, which must have a handler for it that does nothing."""

_LONGEST_REST = 0.25  # between looks, which is what an idle entry gets
_SECONDS_TO_SAY_WHERE = 0.3
_REST_FOR_EACH_LOOK = 30  # so that looking takes a few percent of a core, however many files the entry has


class Warden:
    """The main thread talks to the program, and tells the warden what it is waiting for."""

    def __init__(self, sandbox: Sandbox, confinement: Confinement) -> None:
        self.clock = Clock()
        self.game = 0  # the time limit starts again when this changes
        self.is_compiling = False  # by its own word
        self.verdict: tuple[FailureKind, str] | None = None  # why it was ended
        self._sandbox, self._confinement = sandbox, confinement
        self._is_closed, self._looking = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def allow(self, seconds: float | None) -> None:
        """From now on each game may take so long. None says that the program has nothing to do."""
        with self._looking:
            self.clock.allow(seconds)

    def time_is_up(self) -> None:
        self.verdict = FailureKind.TIMED_OUT, self.clock.verdict()

    def state(self) -> object:
        """See `Sandbox.state`."""
        with self._looking:
            return self._sandbox.state(self._sandbox.processes())

    def processor_time(self) -> float:
        with self._looking:
            return processor_time(self._sandbox.processes())

    def _look(self) -> None:
        with self._looking:
            processes = self._sandbox.processes()
            self._sandbox.drop_excess_prints()
            if not self._confinement.trust and (excess := self._excess(processes)):
                self.verdict = FailureKind.CRASHED, excess
            elif self.clock.is_out_of_time(processes, self.game, self.is_compiling):
                self.time_is_up()
                _ask_where_it_is(processes)
            if self.verdict or self._sandbox.status() is not None:
                self._sandbox.kill()
            if self.verdict:
                self._free_main_thread()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()

    def _watch(self) -> None:
        next_look = 0.0
        while not (self.verdict or self._is_closed.wait(SECONDS_BETWEEN_LOOKS)):
            if time.monotonic() > next_look:
                began = time.thread_time()
                self._look()
                rest = _REST_FOR_EACH_LOOK * (time.thread_time() - began) if self.clock.limit else _LONGEST_REST
                next_look = time.monotonic() + min(rest, _LONGEST_REST)

    def _excess(self, processes: list[psutil.Process]) -> str | None:
        """What it has too much of."""
        if len(processes) > MOST_PROCESSES or sum(of_each(processes, psutil.Process.num_threads)) > MOST_THREADS:
            return f"started more than {MOST_PROCESSES} processes or {MOST_THREADS} threads"
        most = self._confinement.memory * 1e9
        # Resident memory is quick to find, but counts what forks share once for each.
        resident = sum(each.rss for each in of_each(processes, psutil.Process.memory_info))
        if resident > most and sum(of_each(processes, _own_memory)) > most:
            return f"used more than {self._confinement.memory:g} GB of memory"
        try:
            files, size = self._sandbox.written(processes)
        except (OSError, RecursionError):
            return "made a folder whose size cannot be measured"
        if size > MOST_WRITTEN or files > MOST_FILES:
            return f"wrote more than {MOST_WRITTEN / 1e6:g} MB or {MOST_FILES:,} files"
        return None

    def _free_main_thread(self) -> None:
        """A process that escaped us may hold the pipes open. So they are swapped for nothing, and the wait broken."""
        if WAKE_UP:
            with open(os.devnull, "r+b") as nothing:
                for pipe in (self._sandbox.questions, self._sandbox.answers):
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
            signal.pthread_kill(threading.main_thread().ident or 0, WAKE_UP)


def _own_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except (psutil.AccessDenied, AttributeError):
        return int(process.memory_info().rss)


def _ask_where_it_is(processes: list[psutil.Process]) -> None:
    """Python prints its stack at this signal. The processes that only wait for others are left alone."""
    with suppress(psutil.Error):
        parents = {each.ppid() for each in processes}
        for process in processes if TIME_IS_UP else ():
            if process.pid not in parents:
                process.send_signal(TIME_IS_UP)
    time.sleep(_SECONDS_TO_SAY_WHERE)
