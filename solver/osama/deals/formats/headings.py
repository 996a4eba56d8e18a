"""What the headings of columns, the keys of records and the labels of lines mean. No other file knows these words."""

import re
from collections.abc import Sequence
from functools import lru_cache

_NAMES = ("name", "id", "title", "label")
_DEALS = ("deal", "deck", "cards")
_LISTS = ("deals", "decks", "games", "data", "items", "records", "results")

_FILLER = r"(?: ?(?:id|no|nr|num|number|name|index|idx|#))?"
_CARD_WORD = r"cards?|code|name|ranks?|face|values?|number|label|short|long|full|symbol|glyph|text|id|image|title"

DEAL = re.compile(rf"(?:{'|'.join(_DEALS)}) ?[0-9]*")
"""It holds a whole deck."""
LIST = re.compile("|".join(_LISTS))
"""It holds several deals, and is no name for them."""
NAME = re.compile("|".join(_NAMES))
CARD = re.compile(rf"(?: ?(?:{_CARD_WORD}))+|card [a-z]{{3,}}|[a-z]+ card")
"""It holds one card."""
RANK = re.compile(r"(?:card ?)?(?:ranks?|face|number|num)|card")
SUIT = re.compile("suit")
POINTS = re.compile(r"points|values?|strengths?")
GROUP = re.compile(rf"(?:deal|deck|game|shuffle|seed|board|trial|run){_FILLER}")
"""It says which deal a card belongs to."""
IDENTITY = re.compile(r".*\bid\b.*")
"""It says which card this is, and never where."""
BOARD = re.compile(r"reserves?|foundations?|founds|free ?cells?|tableau ?[0-9]*|piles|cascades|:.*")
"""A part of another game's board, which never holds the whole deck as one pile."""
PILE = re.compile(rf"{BOARD.pattern}|talon|stock|waste|north|east|south|west|(?:pile|column|col|cascade|peak) ?[0-9]*")
_HOLDERS = r"discards?|(?:player|hand|seat) ?[0-9]+|(?:top|bottom) card"
SOME_CARDS = re.compile(rf"(?!stock|talon)(?:{PILE.pattern})|{_HOLDERS}")
"""Among a deck's cards, it labels only some of them."""
ROW = re.compile("row|line|part|half|quarter|block|section")
"""Its number only counts the lines of a wrapped deck."""
PLAY = re.compile(r"tricks?|plays|leads")
"""Cards that come with it are in the order in which they were played."""

_POSITIONS = [  # from the surest heading to the least sure
    re.compile(r"position|pos"),
    re.compile(r".*\b(?:positions?|pos)\b.*"),
    re.compile(rf"(?:\w+ )?(?:order|seq|sequence|place|slot|step|turn|draw){_FILLER}"),
    re.compile(r"(?:\w+ )?(?:index|idx)|#|n|no|i"),
]
SURE_POSITION = 1
"""Up to this doubt, a field is known to hold positions."""

_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_.-]+")


@lru_cache(maxsize=1024)
def says(heading: str, meaning: re.Pattern[str]) -> bool:
    """Does a heading have one of the meanings above? `cardName`, `Card_Name` and `card name` are all the same."""
    return bool(meaning.fullmatch(words_of(heading)))


def words_of(heading: str) -> str:
    return _BETWEEN_WORDS.sub(" ", heading).strip().lower()


def position_doubt(heading: str) -> int | None:
    """How doubtful it is, from 0 up, that a field so headed holds positions. None if the heading does not say so."""
    return next((doubt for doubt, meaning in enumerate(_POSITIONS) if says(heading, meaning)), None)


def name_fields(headings: Sequence[str]) -> list[int]:
    """The places of the headings that name a deal, the likeliest first."""
    return _places_of(_NAMES, headings)


def deal_fields(headings: Sequence[str]) -> list[int]:
    """The places of the headings `deal`, `deck` and `cards`, in that order."""
    return _places_of(_DEALS, headings)


def _places_of(wanted: Sequence[str], headings: Sequence[str]) -> list[int]:
    plain = [heading.strip().lower() for heading in headings]
    return [place for word in wanted for place, heading in enumerate(plain) if heading == word]
