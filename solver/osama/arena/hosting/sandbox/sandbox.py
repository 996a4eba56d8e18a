"""A program in a scratch space of its own, with a pipe to it and a pipe from it."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from osama.arena.entries.confinement import MOST_WRITTEN, Confinement
from osama.arena.hosting.prints import MOST_PRINTED, as_kept
from osama.arena.hosting.sandbox import launch
from osama.arena.hosting.sandbox.surroundings import environment, readable_places
from osama.arena.hosting.threads import without_pools
from osama.arena.hosting.timekeeper import of_each
from osama.batch.processes import deaf_to_ctrl_c

_PIPE_SIZE = 1 << 17  # the views of a whole batch
_SECONDS_TO_OPEN = 10
_SPARE_THREADS = 2000  # for all that the user may start meanwhile, since the system counts threads by the user

_open: set["Sandbox"] = set()
_opening = threading.Lock()


class Sandbox:
    """With no `tool` the program is trusted. `fill` puts its files in a folder, and says where it starts."""

    def __init__(
        self, fill: Callable[[Path], Path], command: Sequence[str], tool: str | None, confinement: Confinement
    ) -> None:
        self._printed = tempfile.TemporaryFile("w+b", buffering=0)  # noqa: SIM115 (it has no name to be swapped under)
        self._seen: set[psutil.Process] = set()
        self._strangers = set(psutil.pids())
        with _opening:
            self.scratch = Path(tempfile.mkdtemp(prefix="osama-")).resolve()
            try:
                (self.scratch / "entry").mkdir()
                self.folder = fill(self.scratch / "entry")
                self._start(command, tool, confinement)
            except BaseException:
                self._printed.close()
                self._remove_scratch()
                raise
            _open.add(self)

    def _start(self, command: Sequence[str], tool: str | None, confinement: Confinement) -> None:
        env = without_pools(os.environ)
        if tool:
            readable = readable_places(confinement.secrets)
            env = environment(self.scratch, readable)
            orders = {
                "tool": tool,
                "bwrap": shutil.which("bwrap"),
                "readable": [*map(str, readable)],
                "scratch": str(self.scratch),
                "limits": _hard_limits(confinement),
            }
            command = [sys.executable, "-P", launch.__file__, json.dumps(orders), *command]
        self._size_at_start = self._size_of_files()
        self._child: subprocess.Popen[bytes] = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            cwd=self.folder,
            env=env,
            **deaf_to_ctrl_c(),
            pipesize=_PIPE_SIZE,
        )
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

    def take_printed(self) -> str:
        """What it has printed since this was last asked."""
        self._printed.seek(0)
        text = as_kept(self._printed.read(MOST_PRINTED + 1))
        self._keep_prints(0)
        return text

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
        def unless_gone(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                raise error

        sizes = []
        for parent, folders, files in os.walk(self.scratch, onerror=unless_gone):
            for name in (*folders, *files):
                with suppress(FileNotFoundError, NotADirectoryError):
                    sizes.append(_room_taken(os.lstat(os.path.join(parent, name))))
        return len(sizes), sum(sizes)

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


def _hard_limits(confinement: Confinement) -> dict[str, int]:
    """The system enforces these at once, but for each process or file by itself. The warden adds them up."""
    return {
        "RLIMIT_DATA": int(confinement.memory * 1e9),
        "RLIMIT_FSIZE": MOST_WRITTEN,
        "RLIMIT_NPROC": _threads_on_this_machine() + _SPARE_THREADS,
        "RLIMIT_CORE": 0,
    }


@cache
def _threads_on_this_machine() -> int:
    return sum(each.info["num_threads"] or 1 for each in psutil.process_iter(["num_threads"]))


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
