"""Advice in mid-game."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from osama.deals.notation import parse_cards
from osama.errors import IllegalError
from osama.game.cards import DECK, JOKER, TEN, Card, spell, values_of
from osama.game.lines import Line, Step
from osama.game.position import Choice, Position
from osama.game.rules import OPENING, STANDARD, Rules
from osama.search.odds import EXACT_STOCK, exact_chance
from osama.search.solver import best_line

Cards = str | Sequence[Card]


@dataclass(frozen=True)
class Option:
    """One thing that the player can do, and what is known about it."""

    move: Choice  # None deals on, or ends the pass if the stock is out
    cards: tuple[Card, ...]  # those that the move takes
    fatal: bool
    wins: bool | None = None  # with the stock's order known: can this pass still be won?
    line: Line | None = None  # with the stock's order known: the best line that starts so, unless dead
    chance: Fraction | None = None  # with a small stock face down: the exact chance of winning this pass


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
                "wins": option.wins,
                "line": None if option.line is None else str(option.line),
                "chance": None if option.chance is None else float(option.chance),
            }
            for option in self.options
        ]
        position = self.position
        state = {"lineup": spell(position.lineup), "stock": len(position.stock)}
        return {**state, "won": position.is_won, "safe": position.is_safe, "options": options}


def hint(lineup: Cards, discarded: Cards | None = None, stock: Cards | None = None, rules: Rules = STANDARD) -> Hint:
    """Weigh every choice. Raises IllegalError, with the reason, if no game could reach the position.

    Give the cards discarded so far in the game, or the stock from the top down, or both. Lines count
    every card that has left the stock as dealt.
    """
    position = _position(_cards(lineup), None if discarded is None else _cards(discarded), stock, rules)
    choices = () if position.is_won else (*position.moves, None)
    return Hint(position, tuple(_option(position, choice, stock is not None) for choice in choices))


def _option(position: Position, choice: Choice, face_up: bool) -> Option:
    after = position if choice is None else position.remove(choice)
    cards = () if choice is None else choice.split(position.lineup)[0]
    fatal = position.is_safe and not after.is_safe
    ends_pass = choice is None and not position.stock
    if face_up or not position.stock:
        line = Line() if ends_pass else best_line(position.after(choice))
        if line is None or not after.is_safe:
            return Option(choice, cards, fatal, wins=False, chance=None if face_up else Fraction(0))
        line = line if choice is None else Line([Step(position.dealt, choice), *line])
        wins = position.play(line).is_won
        return Option(choice, cards, fatal, wins, line, None if face_up else Fraction(wins))
    if len(position.stock) > EXACT_STOCK:
        return Option(choice, cards, fatal)
    return Option(choice, cards, fatal, chance=_chance_of_dealing(position) if choice is None else exact_chance(after))


def _chance_of_dealing(position: Position) -> Fraction:
    total = Fraction(0)
    values = values_of(position.stock)
    for value, count in Counter(values).items():
        top = values.index(value)
        stock = (position.stock[top], *position.stock[:top], *position.stock[top + 1 :])
        total += count * exact_chance(position._replace(stock=stock).deal())
    return total / len(values)


def _cards(cards: Cards) -> tuple[Card, ...]:
    return parse_cards(cards) if isinstance(cards, str) else tuple(cards)


def _position(
    lineup: tuple[Card, ...], discarded: tuple[Card, ...] | None, stock: Cards | None, rules: Rules
) -> Position:
    known = () if stock is None else _cards(stock)
    others = _rest_of_deck((*lineup, *(discarded or ()), *known), rules)
    if stock is None:
        known, discarded = others, discarded or ()
    elif discarded is None:
        discarded = others
        if not rules.splits(values_of(others)):
            raise IllegalError(
                f"the {len(others)} cards in neither lineup nor stock do not split into triplets; give the whole stock"
            )
    elif others:
        raise IllegalError(
            f"the lineup, stock and discards are not the whole deck: they lack the values {spell(others)}"
        )
    if len(discarded) % 3:
        raise IllegalError(f"cards are discarded three at a time, but {len(discarded)} are gone")
    if not rules.splits(values_of(discarded)):
        raise IllegalError(f"the discards, {spell(discarded)}, do not split into triplets totalling {rules.totals}")
    if not discarded and len(lineup) < OPENING:
        raise IllegalError(f"a pass starts with {OPENING} cards in the lineup, and nothing has been discarded")
    return Position(lineup, known, len(rules.deck) - len(known), rules)


def _rest_of_deck(cards: Sequence[Card], rules: Rules) -> tuple[Card, ...]:
    """The values that one deck holds besides these cards. A bare ten may stand for any card worth ten."""
    if JOKER in cards and not rules.jokers:
        raise IllegalError("jokers need --jokers")
    ranks = Counter(Card(card.rank) for card in cards if card.rank != TEN)
    values = Counter(Card(card.value) for card in cards)
    deck = Counter(Card(card.value) for card in rules.deck)
    limits = [
        (Counter(card for card in cards if card.suit), Counter(DECK)),
        (ranks, Counter(Card(card.rank) for card in rules.deck)),
        (values, deck),
    ]
    for have, most in limits:
        for card in have - most:
            what = "cards worth ten" if have is values else str(card)
            raise IllegalError(f"the deck has only {most[card]} of {what}, but {have[card]} are given")
    return tuple(sorted((deck - values).elements()))
