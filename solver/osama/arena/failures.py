"""The games in which a strategy failed, as its author is told of them."""

import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from osama.arena.commands import replay_command
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import FailureKind, Fault
from osama.arena.terms import Terms
from osama.deals.batches import Batch
from osama.deals.codes import decode
from osama.engine.plain_game import PlainGame
from osama.errors import StrategyWarning
from osama.game.cards import Card, values_of
from osama.game.position import Choice, Position
from osama.game.words import counted, printable
from osama.solving.passes import reshuffled

_LONGEST_GIST = 250


class Failure(NamedTuple):
    """A game in which a strategy raised, cheated, crashed or hung."""

    game: int
    message: str  # with the traceback
    replay: str  # the command, or call, that plays that game again
    kind: FailureKind
    position: str  # in which it failed, as `Position.parse` reads it
    pass_number: int | None = None  # None if the run was begun by a release that did not note it

    def __str__(self) -> str:
        return f"{self.message}\nPosition: {self.position}\nReplay it: {self.replay}"


def failures_of(player: Player, terms: Terms, batch: Batch, faults: Mapping[int, Fault]) -> list[Failure]:
    """From the faults on a scorecard of this batch's games."""
    rows, found = np.flatnonzero(batch.decks[:, 0]).tolist(), []
    for played, fault in faults.items():
        game, cards = batch.first + rows[played], decode(batch.decks[rows[played]])
        *_, (pass_number, position) = positions_met(terms, cards, game, fault.choices)
        # A failure of any other kind would not show, or could not be survived, in the caller's own process.
        replay = replay_command(player, terms, batch, game, isolated=fault.kind != FailureKind.RAISED)
        found.append(Failure(game, fault.message, replay, fault.kind, str(position), pass_number))
    return found


def positions_met(
    terms: Terms, cards: Sequence[Card], game: int, choices: list[Choice]
) -> Iterator[tuple[int, Position]]:
    """A game's pass and position, with its suits, before each choice and after the last."""
    plain = PlainGame(values_of(cards), terms.rules, terms.seed, game, terms.max_passes)
    number, position = 1, Position.start(cards, terms.rules)
    for choice in [*choices, None]:
        while number < plain.pass_number:
            number += 1
            position = Position.start(reshuffled(position.cards, terms.seed, game, number), terms.rules)
        position = position.deal(len(position.stock) - (plain.view.stock_size if plain.view else 0))
        yield number, position
        if plain.view:
            plain.choose(choice)
        position = position if choice is None else position.remove(choice)


def gist(message: str) -> str:
    """A failure in one line. A traceback ends in what went wrong, unless it has only frames."""
    lines = [line for line in message.splitlines() if line and not line.startswith((" ", "Traceback ("))]
    return textwrap.shorten(lines[-1] if lines else message, _LONGEST_GIST, placeholder="...")


def warn_of_failures(name: str, errors: int, message: str) -> None:
    """Tell the caller of a public function that a strategy failed, which it might not notice in the figures."""
    warnings.warn(f"{printable(name)} failed in {counted(errors, 'game')}:\n{message}", StrategyWarning, stacklevel=3)
