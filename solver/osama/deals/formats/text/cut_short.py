"""Lines that begin as their neighbours with decks do, and have too few cards. However few, each is a damaged deck.

12:00:01 INFO deck: 3C TC KC ...
12:00:02 INFO deck: QC 8
"""

import re
from collections.abc import Iterable

_FORMS_TRIED = 8  # a file has few kinds of line with a deck, but may have as many names as decks
_CARD = r"(?<![^\W_])(?:(?:10|[2-9ATJQK])[CDHS]|[CDHS](?:10|[2-9ATJQK]))(?![^\W_])|(?:10|[2-9ATJQK])[♠-♧]"
_LABEL = re.compile(rf".{{0,200}}?(?:(?={_CARD})|[:=]\s*[\[(]|[:=](?=\s*\w*[({{<])|:(?=\s[^:=]*$))")
"""Up to the first card in short form, or to what opens a list or an object, or to the last colon."""
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Forms:
    """Of some lines that each hold a whole deck."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words_after: dict[str, set[str]] = {}  # by a pattern for what comes before the first card
        for _, line in zip(range(_FORMS_TRIED), lines, strict=False):
            if (start := _LABEL.match(line)) and (label := start[0]).strip():
                pattern = re.sub(r"[0-9]+", "[0-9]+", re.sub(r"(\\ )+", r"\\s*", re.escape(label)))
                self._words_after.setdefault(pattern, set()).update(_LETTERS.findall(line[len(label) :]))
        self._known = list(self._words_after.values())
        self._label = re.compile("|".join(f"({pattern})" for pattern in self._words_after))

    def __bool__(self) -> bool:
        return bool(self._words_after)

    def cards_of(self, line: str) -> str | None:
        """What follows the label, if the line has one of the forms: no word is new, unless the last was cut."""
        if not (label := self._label.match(line)):
            return None
        rest, known = line[label.end() :], self._known[(label.lastindex or 1) - 1]
        *words, last = _LETTERS.findall(rest) or [""]
        is_alike = known.issuperset(words) and any(word.startswith(last) for word in {"", *known})
        return rest if is_alike else None
