"""A deal, and the check that it is one whole deck."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, cast

from osama.errors import ErrorKind, MalformedError, Place
from osama.game.cards import DECK, JOKER, SUITS, TEN, Card, spell
from osama.game.rules import STANDARD, Rules
from osama.game.words import counted, quoted

Token = Card | str
"""A card, or a word that stands where a card should."""

UNKNOWN_NOTATION = "this is not a notation that we read; write cards like TD 9H AS"
FEWEST_CARDS = 8
"""Fewer than these together are strays, as in `drew 3C` or a poker hand, and not what is left of a deck."""
SHARE_OF_NAMED_RANKS = 1 / 8
"""Past this share of cards, ranks are named and not numbered: `J`, `Q` and `K` alone are 3 in 13."""
NEARLY_A_DECK = len(DECK) - 4
"""So many cards are meant as a deck. Of 52 cards drawn by chance, about 33 would differ, give or take 2."""

_MOST_NAMED = 4
_SUITED = Counter(DECK)
_BY_RANK = Counter(Card(card.rank) for card in DECK)
_BY_VALUE = Counter(Card(card.value) for card in DECK)


class Deal(NamedTuple):
    """A whole deck, first card dealt first, and the rules that it is played by."""

    cards: tuple[Card, ...]
    rules: Rules = STANDARD
    name: str | None = None

    def __str__(self) -> str:
        return spell(self.cards)


class ErrorText(str):
    """A bad deal's error, which also knows its `cause`."""

    cause: str


class BadDeal(NamedTuple):
    """What stands in the place of a deal that could not be read. The error names file, line and cause."""

    error: str
    name: str | None = None
    kind: ErrorKind = ErrorKind.MALFORMED
    place: Place | None = None
    cause: str | None = None  # the error without the place before it

    def as_text(self) -> ErrorText:
        text = ErrorText(self.error)
        text.cause = self.cause or self.error
        return text

    def as_error(self) -> MalformedError:
        """What to raise where only a deal will do."""
        error = MalformedError(self.error, kind=self.kind, place=self.place)
        error.cause = self.cause or self.error
        return error


def whole_deck(tokens: Sequence[Token], rules: Rules, *, ranks: bool = False) -> tuple[Card, ...]:
    """The cards, if they are exactly one deck, with its `ranks` if asked. Otherwise a MalformedError says why not."""
    if not is_whole(tokens, rules):
        raise fault(tokens, rules)
    if ranks and tokens.count(Card(TEN)) > len(SUITS):
        raise MalformedError("this deck has only values from 1 to 10, and Clock must tell tens from court cards")
    return cast(tuple[Card, ...], tuple(tokens))


def is_whole(tokens: Sequence[Token], rules: Rules) -> bool:
    """Are these exactly one deck: with suits, as ranks, or as values?"""
    if len(tokens) != len(DECK) + 2 * rules.jokers:
        return False
    have = Counter(tokens)
    jokers = have.pop(JOKER, 0)
    if rules.jokers and not jokers:  # a list of values has them as two more tens
        have[Card(TEN)] -= 2
        return have.items() == _BY_VALUE.items()
    return jokers == 2 * rules.jokers and have.items() in (_SUITED.items(), _BY_RANK.items(), _BY_VALUE.items())


def fault(tokens: Sequence[Token], rules: Rules) -> MalformedError:
    """Why these are not one deck."""
    cards = [token for token in tokens if isinstance(token, Card)]
    if _is_foreign(tokens, cards, rules):
        return MalformedError(UNKNOWN_NOTATION, kind=ErrorKind.UNKNOWN_NOTATION)
    if JOKER in cards and not rules.jokers:
        number = tokens.index(JOKER) + 1
        return unexpected_joker(number, Place(card=number))
    return MalformedError(_differences(tokens, cards, rules), kind=ErrorKind.NOT_A_DECK)


def unexpected_joker(number: int, place: Place | None = None) -> MalformedError:
    cause = f"card {number} is a joker, and jokers need --jokers"
    return MalformedError(cause, kind=ErrorKind.UNEXPECTED_JOKER, place=place)


def _differences(tokens: Sequence[Token], cards: list[Card], rules: Rules) -> str:
    """How these differ from a deck, in words."""
    if not tokens:
        return "there are no cards"
    if len(tokens) > 1.5 * len(rules.deck) and len(cards) == len(tokens):
        return f"{len(tokens)} cards, not {len(rules.deck)}: give one deck at a time"

    wanted = _nearest_deck(cards, rules)
    have = Counter(cards)
    faults = [
        f"card {place}, {quoted(token)}, is not a card"
        for place, token in enumerate(tokens, 1)
        if isinstance(token, str)
    ]
    faults += [_surplus(card, tokens, wanted[card]) for card in have - wanted]
    faults = faults[:_MOST_NAMED]
    if missing := list((wanted - have).elements()):
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        faults.append(f"{spell(missing[:_MOST_NAMED])}{more} {'is' if len(missing) == 1 else 'are'} missing")
    count = "" if len(tokens) == len(rules.deck) else f"{counted(len(tokens), 'card')}, not {len(rules.deck)}: "
    return count + " and ".join(faults)


def _is_foreign(tokens: Sequence[Token], cards: list[Card], rules: Rules) -> bool:
    """Are there too many faults for typing errors? Some other notations look like a long run of bare ranks."""
    size = len(rules.deck)
    if len(cards) == len(tokens) > 1.5 * size:
        return not any(card.suit for card in cards) and not is_whole(cards[:size], rules)
    return len(tokens) - len(cards) > size // 4


def _nearest_deck(cards: list[Card], rules: Rules) -> Counter[Card]:
    """The deck, in the notation that these cards come closest to."""
    jokers = Counter({JOKER: 2 * rules.jokers})
    tens = Counter({Card(TEN): 2 * rules.jokers})
    decks = [_SUITED + jokers, _BY_RANK + jokers, _BY_VALUE + tens, _BY_VALUE + jokers]
    return max(decks, key=lambda deck: (deck & Counter(cards)).total())


def _surplus(card: Card, tokens: Sequence[Token], wanted: int) -> str:
    *places, last = [str(place) for place, token in enumerate(tokens, 1) if token == card]
    if not wanted:
        return f"card {last}, {card}, " + ("has a suit, unlike the rest" if card.suit else "has no suit")
    times = "twice" if len(places) == 1 else f"{len(places) + 1} times"
    return f"{card} appears {times} (cards {', '.join(places)} and {last})"
