"""The stand-in for an entry in any language, which reads a line of JSON and answers with a word."""

import codecs
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.referee.conversation import CHOICES, Conversation, disguised
from osama.arena.hosting.referee.stand_in import StandIn
from osama.arena.hosting.scorecard import NOT_LOADED, FailureKind
from osama.arena.hosting.tracebacks import (
    CONFINED,
    FORGOT_TO_FLUSH,
    LOOKED_FOR_PROGRAMS,
    ONLY_ANSWERS,
    StoppedError,
    cause_of_ending,
)
from osama.engine.view import FRACTION, View
from osama.errors import StrategyError
from osama.game.position import Choice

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

    def _asker(self, conversation: Conversation, stream: int) -> Callable[[View], Choice]:
        rng, is_new_game = disguised(stream) % FRACTION, True

        def ask(view: View) -> Choice:
            nonlocal is_new_game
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
            advice = [FORGOT_TO_FLUSH] if conversation.warden.was_asleep else []
            return StoppedError(error.kind, error.what, " ".join([error.message, *advice]))
        if answer and not conversation.warden.verdict:
            return StoppedError(error.kind, error.what, f"{error.message} {ONLY_ANSWERS}")
        last_words = "\n".join(self._card.printed.splitlines()[-_LAST_LINES_SHOWN:])[-_MOST_SHOWN:]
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
