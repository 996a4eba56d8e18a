"""Questions to a sandbox, and answers of which nothing is taken on trust."""

import os
import re
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path

from osama.arena.entries.entry import Confinement, MachineError
from osama.arena.hosting.sandbox.probe import check_confinement
from osama.arena.hosting.sandbox.sandbox import Sandbox
from osama.arena.hosting.sandbox.warden import Warden
from osama.arena.hosting.scorecard import FailureKind
from osama.arena.hosting.tracebacks import ReportedError, StoppedError, cause_of_ending, frames_in
from osama.game.position import Choice
from osama.game.rules import Move
from osama.game.words import quoted

CHOICES: dict[bytes, Choice] = {b"deal": None} | {move.name.encode(): move for move in Move}
"""By the words that an entry answers with."""
LONGEST_LINE = 100_000

_SECONDS_TO_END = 1.0
_STACK_DUMP = re.compile(r"^(?:Fatal Python error: |Stack \(most recent call first\))", re.MULTILINE)


class Conversation:
    """With one process, from its start to its end."""

    def __init__(self, fill: Callable[[Path], Path], command: Sequence[str], confinement: Confinement) -> None:
        if not confinement.trust:
            check_confinement()
        try:
            self._sandbox = Sandbox(fill, command, confinement)
        except OSError as error:
            raise MachineError.of(error) from None
        self.warden = Warden(self._sandbox, confinement)
        self._questions, self._answers = self._sandbox.questions, self._sandbox.answers
        self._printed = ""

    def ask(self, question: bytes) -> bytes:
        """The next line that it sends, which is empty if it has ended."""
        try:
            self._questions.write(question)
            self._questions.flush()
        except OSError:  # it has stopped listening, and we shall hear why
            pass
        return self._answers.readline(LONGEST_LINE)

    def read(self, count: int) -> bytes:
        """So many bytes, unless it ends first."""
        return self._answers.read(count)

    def take_printed(self) -> str:
        printed, self._printed = self._printed + self._sandbox.take_printed(), ""
        return self.in_its_own_words(printed)

    def in_its_own_words(self, message: str) -> str:
        """Files in the copy go by their names in it, which are the same in every run."""
        for folder, name in ((f"{self._sandbox.folder}{os.sep}", ""), (str(self._sandbox.scratch), "~")):
            message = message.replace(folder, name)
        return message

    def reported(self, failure: str) -> ReportedError:
        """It says that it failed. Raises MachineError if that may be no fault of its own."""
        self._sandbox.refuse_if_no_room(failure)
        return ReportedError(self.in_its_own_words(failure))

    def stopped(self, said: bytes = b"", status: int | None = None) -> StoppedError:
        """End it, and say why: it went past a limit, it crashed, or what it `said` is no answer."""
        if not (said or self.warden.verdict) and status is None:
            status = self._sandbox.status(_SECONDS_TO_END)
        self.warden.close()
        self._sandbox.kill()
        if self.warden.verdict:
            kind, what = self.warden.verdict
        elif status is not None:
            kind, what = FailureKind.CRASHED, f"crashed its process ({cause_of_ending(status)})"
        else:
            heard = quoted(said.decode(errors="replace").strip()) if said else "nothing"
            kind, what = FailureKind.CRASHED, f"answered {heard}, which is not a choice"
        printed = self.take_printed()
        self._sandbox.refuse_if_no_room(printed)
        dumps = [dump.start() for dump in _STACK_DUMP.finditer(printed)] or [len(printed)]
        self._printed = printed[: dumps[-1]]
        return StoppedError(kind, what, f"It {what}.{frames_in(printed[dumps[-1] :])}")

    def close(self) -> None:
        self.warden.close()
        self._sandbox.close()


def disguised(stream: int) -> int:
    """What an entry gets in place of a stream. Our generator can be run back to the seed, and a hash cannot."""
    return int.from_bytes(blake2b(stream.to_bytes(8, signed=True), digest_size=8).digest(), signed=True)
