"""What takes an entry's place in a referee's game loops: it puts each view to the sandbox, and trusts no answer.

`Program` stands in for an entry in any language, which reads a line of JSON and answers with a word. An entry in Python
has a richer protocol, in `python_entry.py`.
"""

import codecs
import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from osama.arena.entries.entry import Confinement, MachineError
from osama.arena.hosting.bubblewrap import check_confinement
from osama.arena.hosting.loader import Loaded
from osama.arena.hosting.loops import Ask, FastLoop, play_chunk
from osama.arena.hosting.sandbox import Sandbox, Warden
from osama.arena.hosting.scorecard import NOT_LOADED, FailureKind, GameChunk, Scorecard
from osama.arena.hosting.tracebacks import (
    CONFINED,
    FORGOT_TO_FLUSH,
    LOOKED_FOR_PROGRAMS,
    ONLY_ANSWERS,
    ReportedError,
    StoppedError,
    cause_of_ending,
    frames_in,
)
from osama.arena.plugins.plugin import Plugin
from osama.batch.processes import stay_awake_for
from osama.engine.view import FRACTION, Rng, View
from osama.engine.view_bytes import view_in
from osama.errors import StrategyError
from osama.game.position import Choice
from osama.game.rules import Move, Rules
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
        self._stay_awake, self._printed = stay_awake_for(self._answers), ""

    def ask(self, question: bytes) -> bytes:
        """The next line that it sends, which is empty if it has ended."""
        try:
            while question:
                question = question[os.write(self._questions.fileno(), question) :]
        except OSError:  # it has stopped listening, and we shall hear why
            pass
        self._stay_awake()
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


class StandIn(ABC):
    """It starts the entry whenever there is none running, each time from a new copy.

    No game is ever played again for a score, since the entry has then seen its cards.
    """

    def __init__(self, plugin: Plugin, rules: Rules) -> None:
        assert plugin.entry
        self._plugin, self._entry, self._rules = plugin, plugin.entry, rules
        self._conversation: Conversation | None = None  # if the entry is running
        self.sees = 0
        self._scorecard: Scorecard
        self._chunk: GameChunk
        self._time_at_start: float | None = None  # None unless the entry is in the middle of a chunk
        self._compiling_at_start = self._compiling_noted = 0.0

    @abstractmethod
    def load(self) -> Loaded:
        """Raises StrategyError if the entry cannot be loaded."""

    def play(self, chunk: GameChunk) -> Scorecard:
        """Raises StrategyError if the entry cannot be loaded."""
        loaded = self.load()
        self._chunk, self._scorecard = chunk, (scorecard := Scorecard.blank(chunk))
        self.sees = scorecard.sees = loaded.sees_with(chunk.settings)
        scorecard.is_batched, scorecard.printed_at_load = loaded.is_batched, loaded.printed
        scorecard.failed_cells = loaded.failed_cells
        for row, fault in play_chunk(self, self._fast_loop(loaded), self._plugin.spec.copy, chunk, scorecard):
            scorecard.faults[row] = fault
        if self._conversation and self._time_at_start is not None:
            self._record_time_and_prints(self._conversation)
            with suppress(StoppedError):  # its games are all played
                self._end_chunk(self._conversation)
        return scorecard.finished()

    def asker(self, stream: int) -> Ask:
        conversation = self._in_chunk()
        conversation.warden.game += 1
        ask = self._asker(conversation, stream)
        if not self._chunk.keeps_prints_by_turn:
            return ask

        def ask_and_note_prints(shown: bytes) -> Choice:
            choice = ask(shown)
            self._scorecard.printed_by_turn.append(conversation.take_printed())
            return choice

        return ask_and_note_prints

    def close(self) -> None:
        if conversation := self._conversation:
            self._conversation, self._time_at_start, self._compiling_noted = None, None, 0.0
            conversation.close()

    @abstractmethod
    def _begin_chunk(self) -> Conversation:
        """Get the entry ready to play, in the state that loading leaves it in."""

    @abstractmethod
    def _asker(self, conversation: Conversation, stream: int) -> Ask: ...

    def _fast_loop(self, loaded: Loaded) -> FastLoop | None:
        return None

    def _end_chunk(self, conversation: Conversation) -> None:
        self.close()

    def _in_chunk(self) -> Conversation:
        if self._conversation is None or self._time_at_start is None:
            self._conversation = self._begin_chunk()
            self._time_at_start = self._conversation.warden.processor_time()
            self._compiling_at_start = self._conversation.warden.clock.compiling
            self._conversation.warden.allow(self._chunk.time_limit)
        return self._conversation

    def _record_time_and_prints(self, conversation: Conversation) -> None:
        if self._time_at_start is not None:
            used, compiling = (
                conversation.warden.processor_time() - self._time_at_start,
                conversation.warden.clock.compiling,
            )
            self._scorecard.seconds += max(0.0, used - (compiling - self._compiling_at_start))
            self._scorecard.compiling += compiling - self._compiling_noted  # with any as it loaded
            self._compiling_noted = compiling
            self._scorecard.printed += conversation.take_printed()
            self._time_at_start = None

    def _stopped(self, conversation: Conversation, said: bytes = b"", status: int | None = None) -> StoppedError:
        """The entry cannot go on."""
        error = conversation.stopped(said, status)
        self._record_time_and_prints(conversation)
        self.close()
        return error


_CHOICES = {word.lower(): choice for word, choice in CHOICES.items()}
_LAST_LINES_SHOWN, _MOST_SHOWN = 20, 4000

_NOT_FOUND = cause_of_ending(127)  # a shell's exit status if there is no such program

_SCRIPT = """
read -r first < "$0"
case $first in
    '#!'*) set -f; set -- ${first#??}; shell=${1##*/}; shift; exec "$shell" "$@" "./$0";;
esac
exec sh "./$0"
"""
"""Runs a script with the program that its first line names. Only the name counts, since its folder may differ here."""


class Program(StandIn):
    """It is started anew for each chunk. Until it first answers, it is taken to be compiling."""

    def load(self) -> Loaded:
        if self._entry.fault:
            raise StrategyError(self._entry.fault)
        for name in self._plugin.spec.settings:
            raise StrategyError(f"it has no parameter {name}; a program has none")
        return Loaded(sees=0)

    def _begin_chunk(self) -> Conversation:
        if not shutil.which("sh") and self._entry.confinement.trust:
            raise StoppedError(FailureKind.CRASHED, NOT_LOADED, "there is no sh on this machine to run it")
        command = "sh", "-c", _SCRIPT, self._entry.found.main_name
        try:
            conversation = Conversation(self._copy_to, command, self._entry.confinement)
        except MachineError:
            raise
        except StrategyError as error:
            raise StoppedError(FailureKind.CRASHED, NOT_LOADED, str(error)) from None
        conversation.warden.is_compiling = True
        return conversation

    def _copy_to(self, folder: Path) -> Path:
        """sh cannot read a script as Windows saves it."""
        script = self._entry.copy_to(folder) / self._entry.found.main_name
        script.write_bytes(script.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))
        return script.parent

    def _asker(self, conversation: Conversation, stream: int) -> Ask:
        rng, is_new_game = disguised(stream) % FRACTION, True

        def ask(shown: bytes) -> Choice:
            nonlocal is_new_game
            view = view_in(shown, self._rules, Rng())
            question = {"new_game": is_new_game, **_attributes(view), "rng": rng}
            answer, is_new_game = conversation.ask(json.dumps(question).encode() + b"\n"), False
            if (word := answer.strip().lower()) not in _CHOICES:
                raise self._explained(conversation, answer)
            conversation.warden.is_compiling = False
            return _CHOICES[word]

        return ask

    def _explained(self, conversation: Conversation, answer: bytes) -> StoppedError:
        has_answered = not conversation.warden.is_compiling
        error = self._stopped(conversation, answer)
        if error.kind == FailureKind.TIMED_OUT:
            advice = [FORGOT_TO_FLUSH] if conversation.warden.clock.is_asleep else []
            return StoppedError(error.kind, error.what, " ".join([error.message, *advice]))
        if answer and not conversation.warden.verdict:
            return StoppedError(error.kind, error.what, f"{error.message} {ONLY_ANSWERS}")
        last_words = "\n".join(self._scorecard.printed.splitlines()[-_LAST_LINES_SHOWN:])[-_MOST_SHOWN:]
        lines = [error.message, last_words]
        if not self._entry.confinement.trust and (_NOT_FOUND in error.what or "not found" in last_words):
            lines[-1] += f" ({LOOKED_FOR_PROGRAMS})"
        elif not self._entry.confinement.trust and last_words:
            lines.insert(1, CONFINED)
        return StoppedError(error.kind, error.what if has_answered else NOT_LOADED, "\n".join(filter(None, lines)))


def _attributes(view: View) -> dict[str, Any]:
    rules = view.rules
    return {
        "lineup": view.lineup,
        "moves": [move.name for move in view.moves],
        "fatal_moves": [move.name for move in view.moves if view.is_fatal(move)],
        "unseen": view.unseen,
        "upcoming": view.upcoming,
        "pass_number": view.pass_number,
        "stock_size": view.stock_size,
        "cards_left": view.cards_left,
        "composition": view.composition,
        "is_safe": view.is_safe,
        "rules": {"jokers": rules.jokers, "targets": rules.targets, "target": rules.target, "goal": rules.goal},
    }
