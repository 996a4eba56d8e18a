"""Advice in mid-game."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from osama.blind.judge import Judgement, judge
from osama.deals.notation import parse_cards
from osama.engine.view import View, position_of
from osama.errors import LimitError, MalformedError
from osama.game.cards import Card, spell, values_of
from osama.game.lines import Line, Step
from osama.game.position import Choice, Position, is_position_text
from osama.game.reachable import position_from
from osama.game.rules import STANDARD, Rules
from osama.secret_rules.reasons import why_fatal
from osama.solving.budget import Budget
from osama.solving.solver import best_line

CardsLike = str | Sequence[Card]
"""Some cards, or their text."""

FACE_UP_BUDGET = 50_000_000
"""The states that a hint may search with the stock face up, before it settles for the face-down chances."""


@dataclass(frozen=True)
class Option:
    """One thing that the player can do, and what is known about it."""

    move: Choice  # None deals on, or ends the pass if the stock is out
    cards: tuple[Card, ...]  # those that the move takes
    why_fatal: str | None  # the simplest reason; None if it is not fatal
    wins: bool | None = None  # with the stock's order known: can this pass still be won?
    line: Line | None = None  # with the stock's order known: the best line that starts so, unless dead
    chance: Fraction | None = None  # with a small stock face down: the exact chance of winning this pass
    estimate: float | None = None  # otherwise: an estimate of that chance, with the stock face down
    best: bool = False  # is it the one to choose? One option is, unless the cards are dead

    @property
    def fatal(self) -> bool:
        return self.why_fatal is not None


@dataclass(frozen=True)
class Hint:
    """A position and its options: the legal moves in order, then dealing on. There are none after a win."""

    position: Position  # a stock of unknown order is sorted
    options: tuple[Option, ...]

    def as_json(self) -> dict[str, Any]:
        """The advice as JSON values."""
        options = [
            {
                "move": None if option.move is None else option.move.name,
                "cards": spell(option.cards),
                "fatal": option.fatal,
                "why_fatal": option.why_fatal,
                "wins": option.wins,
                "line": None if option.line is None else str(option.line),
                "chance": None if option.chance is None else float(option.chance),
                "estimate": None if option.estimate is None else round(option.estimate, 4),
                "best": option.best,
            }
            for option in self.options
        ]
        position = self.position
        state = {"lineup": spell(position.lineup), "stock": len(position.stock)}
        return {**state, "won": position.is_won, "safe": position.is_safe, "options": options}


def hint(
    lineup: CardsLike | Position | View,
    discarded: CardsLike | None = None,
    stock: CardsLike | None = None,
    rules: Rules | None = None,
    *,
    unseen: CardsLike | None = None,
    blind: bool = False,
) -> Hint:
    """Weigh every choice. Raises IllegalError, with the reason, if no game could reach the position.

    Give a Position, its text, or a View. Or else give the lineup, and either the cards discarded so far in the game,
    or the stock: from the top down, or as its `unseen` cards in no order. Lines then count every card that has left
    the stock as dealt. With `blind`, or a View, the stock's order is not used even if it is given.
    """
    if isinstance(lineup, View):
        lineup, blind = position_of(lineup), True
    if isinstance(lineup, Position) or (isinstance(lineup, str) and is_position_text(lineup)):
        if (discarded, stock, unseen) != (None, None, None):
            raise MalformedError("a position has its own stock, so give no discards, stock or unseen cards with it")
        position, is_face_up = _checked(lineup, rules), not blind
    else:
        position = _from_piles(lineup, discarded, stock, unseen, rules or STANDARD)
        is_face_up = stock is not None and not blind
    if not is_face_up:
        position = position._replace(stock=tuple(sorted(position.stock)))
    options = [_option(position, choice) for choice in (() if position.is_won else (*position.moves, None))]
    if is_face_up:
        with suppress(LimitError):
            budget = Budget(FACE_UP_BUDGET)
            options = [_face_up(position, option, budget) for option in options]
            lines = [option for option in options if option.line is not None]
            longest = max(lines, key=lambda option: len(option.line or ()), default=None)
            return Hint(position, tuple(replace(option, best=option is longest) for option in options))
    judged = judge(View.of(position))
    return Hint(position, tuple(_face_down(position, option, judged) for option in options))


def _checked(given: Position | str, rules: Rules | None) -> Position:
    position = Position.parse(given, rules) if isinstance(given, str) else given._replace(rules=rules or given.rules)
    position.rules.check_values(values_of(position.cards))
    return position_from(position.lineup, None, position.stock, position.rules)._replace(dealt=position.dealt)


def _from_piles(
    lineup: CardsLike, discarded: CardsLike | None, stock: CardsLike | None, unseen: CardsLike | None, rules: Rules
) -> Position:
    if stock is not None and unseen is not None:
        raise MalformedError("give the stock in order, or its unseen cards, but not both")
    gone, left = (None if cards is None else _cards(cards) for cards in (discarded, unseen if stock is None else stock))
    return position_from(_cards(lineup), gone, left, rules)


def _option(position: Position, choice: Choice) -> Option:
    if choice is None:
        return Option(None, (), None)
    return Option(choice, choice.split(position.lineup)[0], why_fatal(position, choice))


def _face_up(position: Position, option: Option, budget: Budget) -> Option:
    ends_pass = option.move is None and not position.stock
    line = Line() if ends_pass else best_line(position.after(option.move), budget=budget)
    if line is None or not position.is_safe:
        return replace(option, wins=False)
    line = line if option.move is None else Line([Step(position.dealt, option.move), *line])
    return replace(option, wins=position.play(line).is_won, line=line)


def _face_down(position: Position, option: Option, judged: Judgement) -> Option:
    chance, option = judged.chances[option.move], replace(option, best=position.is_safe and option.move == judged.best)
    return replace(option, chance=chance) if isinstance(chance, Fraction) else replace(option, estimate=chance)


def _cards(cards: CardsLike) -> tuple[Card, ...]:
    return parse_cards(cards) if isinstance(cards, str) else tuple(cards)
