"""One line of plain text, taken apart into a label, cards and a comment."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from osama.deals.deal import Token
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.game.cards import DECK, Card

_COMMENT = re.compile(r"(?:#|//).*")
_LABEL = re.compile(r"\s*(?:(?P<number>[0-9]+)[.)]\s|(?P<name>[^:#/\s](?:[^:#]|#(?=[0-9])){0,79}):(?!\S+:))")
_LEADING_NUMBER = re.compile(r"\s*([0-9]+)[\s,;]+(?=\S)")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}")


class Row(NamedTuple):
    """A line that holds cards, or is a title or blank."""

    number: int
    text: str  # without the label and the comment
    tokens: Sequence[Token]
    name: str | None = None

    @property
    def is_title(self) -> bool:
        """Is this prose or nothing? A deck with typing errors is not, nor one in a notation unknown to us."""
        words = sum(isinstance(token, str) for token in self.tokens)
        cards = len(self.tokens) - words
        if len(self.tokens) >= len(DECK) - 4 or (cards >= 8 and 2 * cards >= words):
            return False
        if _DATE.search(self.text):
            return True
        suited = sum(isinstance(token, Card) and bool(token.suit) for token in self.tokens)
        return not cards or (words > 0 and suited <= words and cards < 4 * words)


def read_row(number: int, line: str) -> Row:
    """Take a line apart."""
    name = None
    if not is_numbered(line) and (label := _LABEL.match(line)):
        candidate = label["number"] or label["name"].strip()
        if label["number"] or _is_name(candidate):
            name, line = candidate, line[label.end() :]
    line = _COMMENT.sub("", line)
    if is_numbered(line):
        return Row(number, line, (), name)
    tokens = tokens_in(line)
    if name is None and (lead := _LEADING_NUMBER.match(line)) and not _is_suited(tokens[:1]):
        rest = tokens_in(line[lead.end() :])
        # Before suited cards a bare number cannot be one of them, and the deck's size is never a rank.
        if _is_suited(rest):
            return Row(number, line[lead.end() :], rest, lead[1])
        if len(rest) >= len(DECK) and lead[1] == str(len(rest)):
            return Row(number, line[lead.end() :], rest)
    return Row(number, line, tokens, name)


def _is_name(text: str) -> bool:
    """Text before a colon is a name, unless it is the first cards of the deck."""
    tokens = tokens_in(text)
    return text.isdigit() or (sum(isinstance(token, Card) for token in tokens) < 8 and str in map(type, tokens))


def _is_suited(tokens: Sequence[Token]) -> bool:
    return 2 * sum(isinstance(token, Card) and bool(token.suit) for token in tokens) > len(tokens)
