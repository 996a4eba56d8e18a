"""One line of plain text, taken apart into a name, cards and a comment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from osama.deals.deal import Token
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.game.cards import DECK, JOKER, Card

_NEARLY_A_DECK = len(DECK) - 4
_COMMENT = re.compile(r"(?:#|//).*|(?<=\w )\([^()]{0,40}[a-z]{3}[^()]{0,40}\)\s*$")
_LABEL = re.compile(r"\s*(?:(?P<number>[0-9]+)[.)]\s|(?P<name>[^:#/\s](?:[^:#]|#(?=[0-9])){0,79}):(?![0-9]+\s*$))")
_HASH_NUMBER = re.compile(r"[^#]{0,80}#\s?[0-9]+\b")
_LAST_COLON = re.compile(r"[^#]{1,80}:\s")
_GAP = re.compile(r"[\s,;:|]+")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}")


class Row(NamedTuple):
    """A line that holds cards, or is a title or blank."""

    number: int
    text: str  # without the name and the comment
    tokens: Sequence[Token]
    name: str | None = None

    @property
    def is_title(self) -> bool:
        """Is this prose or nothing? A deck with typing errors is not, nor one in a notation unknown to us."""
        words = [token for token in self.tokens if isinstance(token, str)]
        cards = len(self.tokens) - len(words)
        card_like = cards + sum(any(map(str.isdigit, word)) for word in words)
        if card_like >= 8 and 2 * card_like >= len(self.tokens) and not _DATE.search(self.text):
            return False
        if len(self.tokens) >= _NEARLY_A_DECK:
            return 3 * card_like < len(self.tokens) and self.text.rstrip().endswith((".", "!", "?"))
        if not cards or _DATE.search(self.text):
            return True
        suited = _count_suited(self.tokens)
        mistyped = suited and all(len(word) <= 3 for word in words)
        return bool(words) and suited <= len(words) and cards < 4 * len(words) and not mistyped


def read_row(number: int, line: str) -> Row:
    """Take a line apart."""
    name, rest = (None, line) if is_numbered(line) else _named(line)
    rest = _COMMENT.sub("", rest)
    if is_numbered(rest):
        return Row(number, rest, (), name)
    tokens = tokens_in(rest)
    if name is None and tokens and not _count_suited(tokens[:1]):
        return _without_prefix(Row(number, rest, tokens))
    return Row(number, rest, tokens, name)


def _named(line: str) -> tuple[str | None, str]:
    """Before a whole deck, anything up to a colon or like `#7` is a name. Before less, it must look like one."""
    for pattern in (_HASH_NUMBER, _LAST_COLON):
        if (label := pattern.match(line)) and "//" not in label[0] and len(tokens_in(label[0])) < len(DECK) // 2:
            rest = line[label.end() :]
            # `# 3 10 13 ...` is a deck of numbers commented out, and not deal 3 with a card missing.
            fewest = len(DECK) if line.lstrip().startswith("#") else _NEARLY_A_DECK
            if len(tokens_in(_COMMENT.sub("", rest))) >= fewest:
                return label[0].strip().removesuffix(":"), rest
    if label := _LABEL.match(line):
        name = label["number"] or label["name"].strip()
        tokens = tokens_in(name)
        if name.isdigit() or (sum(isinstance(token, Card) for token in tokens) < 8 and str in map(type, tokens)):
            return name, line[label.end() :]
    return None, line


def _without_prefix(row: Row) -> Row:
    """Take off what cannot be one of the cards: a number or name before suited ones, or the deck's size."""
    for gap in _GAP.finditer(row.text, 0, 80):
        prefix, rest = row.text[: gap.start()].strip(" \t,;|-"), row.text[gap.end() :]
        if not prefix:
            continue
        if prefix in ("52", "54") and len(tokens := tokens_in(rest)) == int(prefix) and not _count_suited(tokens):
            return Row(row.number, rest, tokens)
        if 2 * _count_suited(row.tokens) < len(row.tokens):
            break
        if _count_suited((tokens := tokens_in(rest))[:1]):
            return Row(row.number, rest, tokens, prefix) if len(tokens) >= len(DECK) or prefix.isdigit() else row
    return row


def _count_suited(tokens: Sequence[Token]) -> int:
    """The cards that could not be mistaken for numbers or initials."""
    return sum(isinstance(token, Card) and (bool(token.suit) or token == JOKER) for token in tokens)
