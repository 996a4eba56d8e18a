"""The stand-in for an entry in any language, which reads a line of JSON and answers with a word."""

import codecs
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.referee.conversation import CHOICES, Conversation, disguised
from osama.arena.hosting.referee.stand_in import StandIn
from osama.arena.hosting.scorecard import NOT_LOADED, FailureKind
from osama.arena.hosting.tracebacks import CONFINED, StoppedError
from osama.engine.view import FRACTION, View
from osama.errors import StrategyError
from osama.game.position import Choice

_CHOICES = {word.lower(): choice for word, choice in CHOICES.items()}
_LAST_LINES_SHOWN, _MOST_SHOWN = 20, 4000

_FORGOT_TO_FLUSH = "It was waiting, and had not answered. End each answer with a line break, and flush standard output."
_ONLY_ANSWERS = "Standard output is for answers alone: RRR, LRR, LLR, LLL or deal. Print the rest to standard error."


class Program(StandIn):
    """It is started anew for each chunk. Until it first answers, it is taken to be compiling."""

    def load(self) -> Loaded:
        if self._entry.fault:
            raise StrategyError(self._entry.fault)
        for name in self._plugin.spec.settings:
            raise StrategyError(f"it has no parameter {name}; a program has none")
        return Loaded(sees=0)

    def _begin_chunk(self) -> Conversation:
        try:
            conversation = Conversation(self._copy_to, ["sh", self._entry.main_name], self._entry.confinement)
        except FileNotFoundError:
            raise StoppedError(FailureKind.CRASHED, NOT_LOADED, "there is no sh on this machine to run it") from None
        conversation.warden.is_compiling = True
        return conversation

    def _copy_to(self, folder: Path) -> Path:
        """sh cannot read a script as Windows saves it."""
        script = self._entry.copy_to(folder) / self._entry.main_name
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
            advice = [_FORGOT_TO_FLUSH] if conversation.warden.was_asleep else []
            return StoppedError(error.kind, error.what, " ".join([error.message, *advice]))
        if answer and not conversation.warden.verdict:
            return StoppedError(error.kind, error.what, f"{error.message} {_ONLY_ANSWERS}")
        last_words = "\n".join(self._card.printed.splitlines()[-_LAST_LINES_SHOWN:])[-_MOST_SHOWN:]
        lines = [error.message, *([] if self._entry.confinement.trust or not last_words else [CONFINED]), last_words]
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
