"""Numbered deals, and ranges of them: Microsoft FreeCell's `ms:617`, PySolFC's `pysol:32001`, and our `seed:7:3`."""

import re
from dataclasses import dataclass, replace

import numpy as np

from osama.deals.batches import Batch
from osama.deals.codes import encode
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Bytes, inlined, kernel
from osama.engine.seeds import check_seed
from osama.errors import ErrorKind, MalformedError
from osama.game.cards import DECK, Card
from osama.game.defaults import MAX_SEED
from osama.game.rules import Rules
from osama.game.words import quoted

_HIGHEST = {"ms": 2**33 - 1, "pysol": 10**20, "seed": MAX_SEED - 1}
_LONGEST_RANGE = 10**15
_FIRST_OWN_PYSOL_DEAL = 32_000  # below this, PySolFC deals as Microsoft does
_FAMILY = re.compile(
    r"""\s* (
        (ms|pysol(fc)?) \s* ( : | [-\#;=]? \s* [0-9]+ \s* $ )  # ms:617, or a near miss like MS #617
      | freecell:[0-9]+ \s* $                                 # another near miss
      | seed \s* : \s* [0-9]+ \s* : \s* [0-9]                 # seed:7:3 ...
        [-\u2013.0-9\s]{0,45} ( $ | [,;\#/] )                 # ... with too little after it to be a named deck
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBERS = re.compile(
    r"(ms|pysol|seed\s*:\s*[0-9]{1,19})\s*:\s*([0-9]{1,30})(?:\s*(?:[-\u2013]|\.\.)\s*([0-9]{1,30}))?"
)
_NEW_DECK = np.frombuffer(encode(DECK), np.uint8)


def is_numbered(text: str) -> bool:
    """Is this text meant as a deal number or a range of them?"""
    return bool(_FAMILY.match(text))


def is_only_a_number(text: str) -> bool:
    """Is this a deal number or a range, with no name or comment?"""
    return bool(_NUMBERS.fullmatch(text))


@dataclass(frozen=True)
class NumberedDeals:
    """A range of numbered deals, which a worker can make itself."""

    family: str
    numbers: range
    rules: Rules
    name: str | None = None  # if given, every deal has this name and not its number

    @classmethod
    def parse(cls, text: str, rules: Rules, name: str | None = None) -> "NumberedDeals":
        """Raises MalformedError, saying what to fix."""
        text = text.strip()
        if not (match := _NUMBERS.fullmatch(text.lower())):
            raise MalformedError(f"{quoted(text)} is not a deal number like ms:617 or a range like ms:1-100")
        family, first, last = match[1], int(match[2]), int(match[3] or match[2])
        family, _, seed = "".join(family.split()).partition(":")
        if rules.jokers and not seed:
            raise MalformedError(f"{family} deals have no jokers", kind=ErrorKind.JOKERS_UNAVAILABLE)
        if first > last:
            raise MalformedError(f"{quoted(text)} runs backward; put the lower number first")
        if first < 1:
            raise MalformedError(f"{quoted(text)} starts at 0, and deals are numbered from 1")
        if last > _HIGHEST[family]:
            raise MalformedError(f"{quoted(text)} is past the last {family} deal, number {_HIGHEST[family]:,}")
        if last - first >= _LONGEST_RANGE:
            raise MalformedError(f"a range may have at most {_LONGEST_RANGE:,} deals")
        return cls(f"seed:{check_seed(int(seed))}" if seed else family, range(first, last + 1), rules, name)

    def __len__(self) -> int:
        return len(self.numbers)

    def part(self, start: int, stop: int) -> "NumberedDeals":
        return replace(self, numbers=self.numbers[start:stop])

    def load(self) -> Batch:
        first = self.numbers.start
        names = [self.name or f"{self.family}:{number}" for number in self.numbers]
        if seed := self.family.partition(":")[2]:
            return Batch(RandomDeals(len(self), int(seed), self.rules, first).load().decks, self.rules, names)
        decks = np.tile(_NEW_DECK, (len(self), 1))
        microsoft = len(self)  # how many of the deals, from the first, are shuffled as Microsoft does
        if self.family == "pysol":
            microsoft = min(microsoft, max(0, _FIRST_OWN_PYSOL_DEAL - first))
        if microsoft:
            _deal_as_microsoft(decks[:microsoft], first)
        for row in range(microsoft, len(self)):
            decks[row] = np.frombuffer(_deal_as_pysol(first + row), np.uint8)
        return Batch(decks, self.rules, names)


@kernel
def _deal_as_microsoft(decks: Bytes, first: int) -> None:
    """Shuffle new decks by Microsoft's generator, with FreeCell Pro's two extensions from 2**31 and 2**32 on."""
    size = decks.shape[1]
    for row in range(len(decks)):
        number, cards = first + row, decks[row]
        state = number % 2**32
        for last in range(size - 1, 0, -1):
            state = (state * 214013 + 2531011) % 2**32
            other = np.uint32(_drawn(state, number)) % np.uint32(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        for place in range(size // 2):  # the last card is dealt first
            cards[place], cards[size - 1 - place] = cards[size - 1 - place], cards[place]


@inlined
def _drawn(state: int, number: int) -> int:
    """The random number that a state of the generator gives in the deal with this number."""
    high = state >> 16
    if number >= 2**32:
        return high + 1
    if number >= 2**31:
        return high | 0x8000
    return high & 0x7FFF


def _deal_as_pysol(number: int) -> bytes:
    # We pick the generator ourselves: for deal 32000 the library would pick Microsoft's, unlike PySolFC.
    from pysol_cards.cards import createCards
    from pysol_cards.random import MTRandom

    shuffled = MTRandom(number).shuffle(createCards(1))
    return encode(Card(card.rank, card.suit_s()) for card in reversed(shuffled))


def deals_in_ranges(text: str) -> int:
    """How many deals the ranges in some text stand for, without making them."""
    return sum(max(0, int(last) - int(first) + 1) for _, first, last in _NUMBERS.findall(text.lower()) if last)
