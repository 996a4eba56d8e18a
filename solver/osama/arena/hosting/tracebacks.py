"""A strategy's errors, as its author wants to read them."""

import os
import signal
import traceback
from pathlib import Path

from osama.arena.entries.entry import SYSTEM_TOOLS
from osama.arena.hosting.scorecard import FailureKind
from osama.engine import views
from osama.engine.view import View
from osama.game.words import listed

CONFINED = (
    "An entry can read only its own files, any that the contest shares, and what is installed. It can write only a"
    " little, in its own folder, and use no network. It starts in the folder that holds its strategy's file."
)
LOOKED_FOR_PROGRAMS = f"Programs are looked for only beside Python, and in {listed(SYSTEM_TOOLS)}."
FORGOT_TO_FLUSH = "It was waiting, and had not answered. End each answer with a line break, and flush standard output."
ONLY_ANSWERS = "Standard output is for answers alone: RRR, LRR, LLR, LLL or deal. Print the rest to standard error."
ADVICE = CONFINED, LOOKED_FOR_PROGRAMS, FORGOT_TO_FLUSH, ONLY_ANSWERS
"""What we may add to an entry's error."""
NO_FRAMES = (
    " Compiled code leaves no traceback, even after recursion without end. For one, replay it with NUMBA_DISABLE_JIT=1."
)

_OURS = (str(Path(__file__).parents[1]) + os.sep, views.__file__, "<frozen ")
_HOSTS_FIRST_FRAME = '  File "<string>", line 1 in <module>'
_SIGNALLED = 128  # a shell's exit status for a signal is its number above this


class ReportedError(Exception):
    """A strategy in another process failed, and said so."""

    def __init__(self, message: str) -> None:
        self.message = message


class StoppedError(ReportedError):
    """A strategy in another process cannot go on."""

    def __init__(self, kind: FailureKind, what: str, message: str) -> None:
        super().__init__(message)
        self.kind, self.what = kind, what


def own_traceback(error: BaseException) -> str:
    """The error with the strategy's own frames, and not the arena's above them."""
    if isinstance(error, ReportedError):
        return error.message
    report = traceback.TracebackException.from_exception(error)
    frames = (frame for frame in report.stack if not frame.filename.startswith(_OURS))
    report.stack[:] = [frame for frame in frames if f"{os.sep}IPython{os.sep}" not in frame.filename]
    text = "".join(report.format()).rstrip()
    if isinstance(error, AttributeError) and isinstance(error.obj, View) and hasattr(views.Views, error.name or ""):
        return f"{text} (Views have it: is @osama.batched missing?)"
    return text


def frames_in(dump: str) -> str:
    """Where a strategy was when its process ended, on lines of their own, from what `faulthandler` wrote."""
    frames = [line for line in dump.splitlines() if line.startswith('  File "') and line != _HOSTS_FIRST_FRAME]
    own = [line for line in reversed(frames) if not line.removeprefix('  File "').startswith(_OURS)]
    return "\n".join(["", "Traceback (most recent call last):", *own]) if own else ""


def cause_of_ending(status: int) -> str:
    """`Segmentation fault`, or `exit status 3`."""
    number = -status if status < 0 else status - _SIGNALLED
    return (number in signal.valid_signals() and signal.strsignal(number)) or f"exit status {status}"
