"""A process that reads submissions for a run, and both ends of the pipe to it.

None of a submission's code is run here. But a few kilobytes of zip can take gigabytes to unpack or to parse, and an odd
name can trip us up. So it is done under an entry's limits, and whatever goes wrong costs that submission alone.
"""

import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from osama.arena.entries.entry import Bundle, Found, MachineError, is_machines_fault, pack
from osama.arena.entries.files import DAMAGED, Disk
from osama.arena.entries.finding import strategy_in, why_no_strategy
from osama.arena.entries.listing import Reader, Submission, as_one_submission, submissions_in
from osama.batch.processes import deaf_to_ctrl_c, keep_pipes_apart
from osama.errors import StrategyError
from osama.game.words import printable

T = TypeVar("T")

_SECONDS_TO_READ = 60  # of processor time, for each submission
_one_at_a_time = threading.Lock()  # so that a server's requests cannot add their limits together


class Source(NamedTuple):
    """Where some submissions are."""

    path: Path
    disk: Disk
    is_one: bool = False  # is all of it a single submission?


class Examiner:
    """The run's end. Each method raises StrategyError with what is wrong, or MachineError."""

    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._child: subprocess.Popen[bytes] | None = None
        self._end: Callable[[], object] = lambda: None

    def submissions(self, source: Source) -> list[Submission]:
        return self._call(_listed, source)

    def strategy(self, source: Source, place: int) -> Found | str:
        """Of the submission at this place in the list, or else why it has none."""
        return self._call(_examined, source, place, None)

    def entry(self, source: Source, place: int) -> tuple[Found | str, Bundle]:
        """The same, with its files."""
        return self._bundled(_examined, source, place)

    def shared(self, disk: Disk) -> Bundle:
        return self._bundled(_pack_shared, disk)[1]

    def close(self) -> None:
        """It starts again if it is needed."""
        self._child = None
        self._end()

    def _bundled(self, function: Callable[..., T], *arguments: Any) -> tuple[T, Bundle]:
        try:
            with tempfile.TemporaryDirectory(prefix="osama-") as folder:
                (packed := Path(folder, "files")).touch()
                answer = self._call(function, *arguments, str(packed))
                with packed.open("rb") as archive:
                    return answer, Bundle(archive)
        except OSError as error:
            raise MachineError.of(error) from None

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        with _one_at_a_time:
            child = self._child = self._child or self._start()
            assert child.stdin and child.stdout  # noqa: PT018
            try:
                child.stdin.write(pickle.dumps((function, arguments)))
                child.stdin.flush()
                answer: T | StrategyError = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                status = child.wait()
                self.close()
                raise self._ending(status) from None
        if isinstance(answer, StrategyError):
            raise answer
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        program, pipe = f"import {__name__} as examiner; examiner.serve({self._memory})", subprocess.PIPE
        child = subprocess.Popen([sys.executable, "-P", "-c", program], stdin=pipe, stdout=pipe, **deaf_to_ctrl_c())
        self._end = weakref.finalize(self, _end, child)
        return child

    def _ending(self, status: int) -> StrategyError:
        """Its own limits end it by a signal. It exits only if it cannot start, and is killed only from outside."""
        if status >= 0 or -status in (signal.SIGKILL, signal.SIGTERM):
            return MachineError(f"the process that reads the submissions was ended, with status {status}")
        return StrategyError(f"reading it takes more than {self._memory:g} GB of memory, or {_SECONDS_TO_READ} seconds")


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(OSError), child:
        pass


def serve(memory: float) -> None:
    """The examiner's end. It returns when the run has gone."""
    tempfile.gettempdir()  # Python would choose another once this one is full, and an error would then name that
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # it is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (int(memory * 1e9),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    incoming, outgoing = keep_pipes_apart()
    with suppress(EOFError, BrokenPipeError), open(incoming, "rb") as requests, open(outgoing, "wb") as answers:
        while True:
            function, arguments = pickle.load(requests)
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, _SECONDS_TO_READ)
            answers.write(pickle.dumps(_answer(function, arguments, memory)))
            answers.flush()


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...], memory: float) -> Any:
    """An error names no path, since the submission's author will read it."""
    try:
        return function(*arguments)
    except StrategyError as error:
        return error
    except MemoryError:
        return StrategyError(f"reading it takes more than {memory:g} GB of memory")
    except DAMAGED:
        return StrategyError("its archive is damaged")
    except Exception as error:
        if isinstance(error, OSError) and is_machines_fault(error):
            return MachineError.of(error)
        if isinstance(error, OSError) and error.filename:
            return StrategyError(f"{printable(Path(error.filename).name)} cannot be read: {error.strerror}")
        return StrategyError(f"it cannot be read ({type(error).__name__})")


@cache
def _readers(source: Source) -> list[tuple[Submission, Reader]]:
    path, disk, is_one = source
    return [as_one_submission(path, disk)] if is_one else submissions_in(path, disk)


def _listed(source: Source) -> list[Submission]:
    return [submission for submission, _ in _readers(source)]


def _examined(source: Source, place: int, pack_to: str | None) -> Found | str:
    files, found = strategy_in(_readers(source)[place][1]())
    if pack_to:
        pack(files if found else {}, pack_to)
    return found or why_no_strategy(files)


def _pack_shared(disk: Disk, pack_to: str) -> None:
    assert disk.shared
    pack(disk.files_at(disk.shared), pack_to)
