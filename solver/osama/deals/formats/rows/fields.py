"""Which field of a record, or column of a table, holds the cards.

A deck has one source of cards: the field that says most. A full name or code beats a rank, and a rank
beats a bare number. Other fields never become decks. Equally good sources must agree.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import TypeVar

from osama.deals.deal import SHARE_OF_NAMED_RANKS, Token
from osama.deals.formats.text.printed import cards_in
from osama.game.cards import DECK, JOKER, Card
from osama.game.words import quoted

K = TypeVar("K")

_JACK = 11
_FEWEST_RANKS = 7
_NUMBERED_HEADING = re.compile(r"(\D*)([0-9]{1,2})\D*")


class Detail(IntEnum):
    """How much a field tells of its cards."""

    NOTHING = 0
    POINTS = 1  # an ace is 11
    VALUES = 2  # 1 to 10
    NUMBERS = 3  # 1 to 13, which may be ranks or strengths
    RANKS = 4  # A, K, Queen
    CARDS = 5  # TD, Ten of Diamonds


class Field:
    """What one field holds for a deck's worth of cards, or more."""

    def __init__(self, tokens: Sequence[Token], text: str, detail: Detail | None = None) -> None:
        self.tokens = tuple(tokens)
        self.detail = _detail(tokens, text) if detail is None else detail

    @classmethod
    def of(cls, text: str) -> "Field":
        return cls(cards_in(text), text)

    @property
    def is_half_a_deck(self) -> bool:
        return bool(self.detail) and len(self.tokens) > len(DECK) // 2

    def alike_places(self) -> list[tuple[int, ...]]:
        """For each rank or word, the places that have it."""
        places = defaultdict(list)
        for place, token in enumerate(self.tokens):
            places[token.rank if isinstance(token, Card) else token].append(place)
        return list(map(tuple, places.values()))

    def describes(self, other: "Field") -> bool:
        """Does this tell less than the other, and only about the same cards, as their points would?"""
        if self.detail >= other.detail or len(self.tokens) != len(other.tokens):
            return False
        pairs = {(card, token) for card, token in zip(other.tokens, self.tokens, strict=True) if isinstance(card, Card)}
        by_rank = {(card.rank, token) for card, token in pairs}
        return len(by_rank) <= len({rank for rank, _ in by_rank}) + 2  # allow for typos


def independent(fields: Mapping[K, Field]) -> dict[K, Field]:
    """The fields, less those that only describe the cards of another."""
    # A field is alike in the same places as the cards that it describes, which spares comparing every pair.
    groups = {key: field.alike_places() for key, field in fields.items()}
    best_with: dict[tuple[int, ...], Field] = {}
    for key in sorted(fields, key=lambda key: fields[key].detail):
        best_with |= dict.fromkeys(groups[key], fields[key])
    any_cards = any(field.detail for field in fields.values())
    return {
        key: field
        for key, field in fields.items()
        if not any(field.describes(best_with[places]) for places in groups[key])
        and (field.detail or not any_cards or len(field.tokens) < len(DECK))
    }


def equally_best(fields: Mapping[K, Field], preferred: Iterable[K] = ()) -> list[K]:
    """The fields that say most. Of those that do not describe another, any `preferred` ones come first."""
    fields = independent(fields)
    fields = {key: fields[key] for key in preferred if key in fields} or fields
    most = max((field.detail for field in fields.values()), default=0)
    return [key for key, field in fields.items() if field.detail == most]


def disagreement(sources: Sequence[tuple[str, Sequence[Token]]]) -> str | None:
    """A message if some named sources, which are equally good, do not all give the same cards."""
    (one, cards), *others = sources
    other = next((name for name, theirs in others if list(theirs) != list(cards)), None)
    return None if other is None else f"{quoted(one)} and {quoted(other)} give different cards; keep only one of them"


def numbered_series(headings: Iterable[str]) -> list[dict[int, int]]:
    """For each series of headings such as `card 1`, `card 2`, the place of each number, in their order."""
    series = defaultdict(list)
    for place, heading in enumerate(headings):
        if match := _NUMBERED_HEADING.fullmatch(heading):
            series[match[1].strip().lower()].append((int(match[2]), place))
    return [dict(sorted(numbers)) for numbers in series.values()]


def _detail(tokens: Sequence[Token], text: str) -> Detail:
    cards = [token for token in tokens if isinstance(token, Card) and token != JOKER]
    ranks = {card.rank for card in cards}
    if 2 * len(cards) <= len(tokens):
        return Detail.NOTHING
    if 2 * sum(bool(card.suit) for card in cards) > len(cards):
        return Detail.CARDS
    if len(ranks) < min(_FEWEST_RANKS, len(cards) // 2):
        return Detail.NOTHING
    if len(re.findall("[AJQK]", text.upper())) > SHARE_OF_NAMED_RANKS * len(cards):
        return Detail.RANKS
    return Detail.NUMBERS if max(ranks) > _JACK else Detail.POINTS if _JACK in ranks else Detail.VALUES
