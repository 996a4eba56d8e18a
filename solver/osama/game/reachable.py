"""A position from what a player can tell of it, checked against the deck."""

from collections import Counter
from collections.abc import Sequence

from osama.errors import IllegalError
from osama.game.cards import DECK, JOKER, TEN, Card, spell, values_of
from osama.game.position import Position
from osama.game.rules import OPENING, Rules

Cards = tuple[Card, ...]


def position_from(lineup: Cards, discarded: Cards | None, stock: Cards | None, rules: Rules) -> Position:
    """Work out the stock or the discards from the other. Raises IllegalError if no game could come to this."""
    known = stock or ()
    others = _rest_of_deck((*lineup, *(discarded or ()), *known), rules)
    if stock is None:
        known, discarded = others, discarded or ()
    elif discarded is None:
        discarded = others
        if len(others) % 3 == 0 and not rules.splits(values_of(others)):
            raise IllegalError(
                f"the {len(others)} cards in neither lineup nor stock total {sum(values_of(others))}, and do not split "
                f"into triplets totalling {rules.totals}; is this the whole stock?"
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
