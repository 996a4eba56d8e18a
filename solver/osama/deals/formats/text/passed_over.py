"""Lines that a table or a document takes for titles or prose. None of them may hide a deck."""

import re
from collections.abc import Iterator

from osama.deals.deal import NEARLY_A_DECK
from osama.deals.formats.comments import without_comments
from osama.deals.formats.text.printed import lines_with_decks
from osama.deals.notation import MAY_HAVE_SUITS
from osama.errors import MalformedError

_BARE_DECK = rf"(?i)(?<![\w.])(?:(?:1[0-4]|[1-9ATJQK])(?:\.0)?[\s,;'\"]{{1,4}}){{{NEARLY_A_DECK}}}"
_MAY_HAVE_CARDS = re.compile(
    rf"{MAY_HAVE_SUITS.pattern}|\b[0-9AJQKT]{{1,2}}\b[\s,;'\"]+[0-9AJQKT]", MAY_HAVE_SUITS.flags
)
_OUTSIDE = "this deck stands outside the table or the JSON, and was not read; move it inside, or to a file of its own"


class PassedOver:
    def __init__(self) -> None:
        self._numbers: list[int] = []
        self._lines: list[str] = []

    def add(self, first: int, text: str) -> None:
        """Note some lines, and the number of the first."""
        for number, line in enumerate(without_comments(text).split("\n"), first):
            if _MAY_HAVE_CARDS.search(line):
                self._numbers.append(number)
                self._lines.append(line)

    def decks(self) -> Iterator[tuple[int, MalformedError]]:
        """The number of each line on which a deck begins, and the error for it."""
        if self._lines:
            text = "\n".join(self._lines) + "\n"
            bare = [text.count("\n", 0, match.start()) for match in re.finditer(_BARE_DECK, text)]
            for line in sorted({*lines_with_decks(text), *bare}):
                yield self._numbers[line], MalformedError(_OUTSIDE)
