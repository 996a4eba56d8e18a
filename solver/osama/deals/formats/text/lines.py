"""One line of plain text: an optional name, cards, and an optional comment.

    Monday: 3C TC ...     Game #7 3C TC ...     7. 3C TC ...     7 3C TC ...  # hard

A line without cards, or whose few cards are lost among words, is a title. One that is meant as cards never is: a
mistyped deck must be reported, and not passed over.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from osama.deals.deal import FEWEST_CARDS, NEARLY_A_DECK, Token
from osama.deals.formats.boards import names_pile
from osama.deals.formats.comments import before_comment
from osama.deals.notation import SUIT_SPELLINGS, tokens_in
from osama.deals.numbered import is_numbered
from osama.game.cards import DECK, JOKER, TEN, Card

_LONGEST_TYPO = len("10X")
_CARDS_FOR_EACH_TYPO = 4  # `A 2 3 4 oops` is a row of cards, and `I have 2 or 3` is not
_WORDS_FOR_EACH_NUMBER = 3  # in a paragraph of prose, at the least

_LABEL = re.compile(r"\s*(?:(?P<number>[0-9]+)[.)]\s|(?P<name>[^:#/\s](?:[^:#]|#(?=[0-9])){0,79}):(?![0-9]+\s*$))")
_HASH_NUMBER = re.compile(r"[^#]{0,80}#\s?[0-9]+\b")
_LAST_COLON = re.compile(r"[^#]{1,80}:\s")
_GAP = re.compile(r"[\s,;:|]+")
_HEADING = re.compile(r"\s*(?P<words>[A-Za-z][A-Za-z ]{2,30}) (?P<number>[0-9]+):?\s*")
_USUAL = re.compile(
    r"""\s* (?: (?P<number>[0-9]+) (?: [.)]\s | \s (?=(?:10|[0-9ATJQK])[CDHS♣♦♥♠]) )
              | (?P<name> [^:\#/]{1,25} (?=:) | [^:\#/]{0,25} \#[0-9]+ ) :?\s )?
        (?P<cards>[^:\#/]{52,}) (?: \#\s?[^0-9\s] | // | $ )""",
    re.VERBOSE,
)
_ZERO = re.compile(r"(?<![\w.])0(?!\w)")
_CHECKSUM = re.compile(r"(?<![.\w])[0-9a-fA-F]{8,}(?:-[0-9a-fA-F]{4,})*\b")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}")


class TextLine(NamedTuple):
    """A line that holds cards, or is a title or blank."""

    text: str  # without the name and the comment
    tokens: Sequence[Token]
    name: str | None = None

    @property
    def label(self) -> str:
        """What may say that the line is a pile, or heads one."""
        return self.name or self.text

    @property
    def is_title(self) -> bool:
        """Is this prose or nothing? A deck with typing errors is not, nor one in a notation unknown to us."""
        return not (self._is_of_cards or self._is_in_another_notation)

    @property
    def _is_of_cards(self) -> bool:
        """Perhaps with some words among them. A date is no cards."""
        words, suited = _words_in(self.tokens), count_suited(self.tokens)
        cards = len(self.tokens) - len(words)
        if suited >= FEWEST_CARDS or not cards or _DATE.search(self.text):
            return suited >= FEWEST_CARDS
        is_mistyped = suited > 0 and all(len(word) <= _LONGEST_TYPO for word in words)  # as in `3C 1O`
        return cards >= _CARDS_FOR_EACH_TYPO * len(words) or suited > len(words) or is_mistyped

    @property
    def _is_in_another_notation(self) -> bool:
        """Is it as long as a deck and no sentence, or a run of words like `1P` and `13O`?"""
        words = _words_in(self.tokens)
        like_cards = len(self.tokens) - sum(not any(map(str.isdigit, word)) for word in words)
        if len(self.tokens) >= NEARLY_A_DECK:
            is_sentence = self.text.rstrip().endswith((".", "!", "?"))
            return not is_sentence or _WORDS_FOR_EACH_NUMBER * like_cards >= len(self.tokens)
        return like_cards >= max(FEWEST_CARDS, len(self.tokens) / 2) and not _DATE.search(self.text)

    @property
    def is_lone(self) -> bool:
        """Is this a number, or one word like Jack, that may be a card without a suit or may be a heading?"""
        text = self.text.strip(" \t\xa0,;'\"")
        is_one_word = text.isalnum() and len(text) < 10 and (text.isdecimal() or len(self.tokens) == 1)
        return is_one_word and not count_suited(self.tokens)

    def spells_ten(self) -> bool:
        """Is a ten written here as anything but a bare 0?"""
        tens = [token for token in self.tokens if isinstance(token, Card) and token.rank == TEN]
        return any(ten.suit for ten in tens) or len(tens) > self.text.count("0") - self.text.count("10")

    def without_closing_zero(self) -> "TextLine":
        """The line less its last card, if that is its only lone 0."""
        zeros = [*_ZERO.finditer(self.text)] if self.tokens and self.tokens[-1] == Card(TEN) else []
        closes = len(zeros) == 1 and not self.text[zeros[0].end() :].strip(" \t,;")
        return self._replace(tokens=self.tokens[:-1]) if closes else self


def read_line(text: str) -> TextLine:
    """Take a line apart."""
    if heading := _heading(text):
        return TextLine(text, [heading["words"], heading["number"]])
    name, rest = (None, text) if is_numbered(text) else _named(text)
    rest = _without_comment(rest, is_named=name is not None)
    if is_numbered(rest):
        return TextLine(rest, (), name)
    tokens = tokens_in(rest)
    if name is None and tokens and not count_suited(tokens[:1]):
        return _without_prefix(TextLine(rest, tokens))
    return TextLine(rest, tokens, name)


def name_and_cards(text: str) -> tuple[str | None, str]:
    """A quick guess at a line's name and the text of its cards. It is right if that text is a whole deck."""
    if not (match := _USUAL.match(text)):
        return None, ""
    return match["number"] or (match["name"] and match["name"].strip()), match["cards"]


@lru_cache(maxsize=256)
def heads_a_deck(start: bytes) -> bool:
    """Is a line that is just this and a number a title like `Game 7`, which says nothing of what follows?"""
    heading = _heading(f"{start.decode()}1")
    return heading is not None and not names_pile(heading[0])


def _heading(text: str) -> re.Match[str] | None:
    """The 7 of `Game 7` is no card."""
    heading = _HEADING.fullmatch(text)
    return heading if heading and _is_prose(heading["words"]) and not is_numbered(text) else None


@lru_cache(maxsize=256)
def _is_prose(words: str) -> bool:
    return all(isinstance(token, str) and token not in SUIT_SPELLINGS for token in tokens_in(words))


def _without_comment(text: str, is_named: bool) -> str:
    """A comment begins a line or follows its cards. The marks in `C#` or an address hide no deck."""
    rest = before_comment(text)
    if rest == text or not (is_named or rest.strip()) or is_numbered(rest) or len(text) - len(rest) < len(DECK):
        return rest
    cards, all_cards = (sum(isinstance(token, Card) for token in tokens_in(each)) for each in (rest, text))
    return text if cards < NEARLY_A_DECK <= all_cards - cards else rest


def _named(line: str) -> tuple[str | None, str]:
    """Before a whole deck, anything up to a colon or like `#7` is a name. Before less, it must look like one."""
    for pattern in (_HASH_NUMBER, _LAST_COLON):
        if (label := pattern.match(line)) and "//" not in label[0] and len(tokens_in(label[0])) < len(DECK) // 2:
            rest = line[label.end() :]
            cards = tokens_in(before_comment(rest))
            # `# 3 10 13 ...` is a deck of numbers commented out, and not deal 3 with a card missing.
            may_be_comment = re.match(r"\s*# ", line) or (line.lstrip().startswith("#") and not count_suited(cards))
            is_cut_short = ":" in line[label.end() - 2 : label.end() + 1] and count_suited(cards) >= FEWEST_CARDS
            is_meant = len(cards) >= NEARLY_A_DECK or is_cut_short
            if len(cards) >= len(DECK) or (is_meant and not may_be_comment):
                return label[0].strip().removesuffix(":").strip(), rest
    if label := _LABEL.match(line):
        name = label["number"] or label["name"].strip()
        tokens = tokens_in(name)
        if name.isdigit() or (
            sum(isinstance(token, Card) for token in tokens) < FEWEST_CARDS and str in map(type, tokens)
        ):
            return name, line[label.end() :]
    return None, line


def _without_prefix(line: TextLine) -> TextLine:
    """Take off what cannot be one of the cards: a number or name before suited ones, or the deck's size."""
    for gap in _GAP.finditer(line.text, 0, 80):
        prefix, rest = line.text[: gap.start()].strip(" \t,;|-"), line.text[gap.end() :]
        if not prefix:
            continue
        if prefix in ("52", "54") and len(tokens := tokens_in(rest)) == int(prefix) and not count_suited(tokens):
            return TextLine(rest, tokens)
        if 2 * count_suited(line.tokens) < len(line.tokens):
            break
        if count_suited((tokens := tokens_in(rest))[:1]):
            return TextLine(rest, tokens, prefix) if len(tokens) >= len(DECK) or prefix.isdigit() else line
    return line


def has_only_typos(tokens: Sequence[Token]) -> bool:
    """Are these cards, with at most a few words that are short, or that stand where cards should?"""
    words = _words_in(tokens)
    if _CARDS_FOR_EACH_TYPO * len(words) > len(tokens):
        return False
    kinds = [kind for kind, _ in groupby(map(type, tokens))]
    stand_for_cards = len(tokens) == len(DECK) or kinds == [Card, str, Card]
    return stand_for_cards or all(len(word) <= _LONGEST_TYPO for word in words)


def without_checksums(text: str) -> str:
    """Among decks with suits, a long number is no cards, unless it is about as long as a deck."""

    def unless_cards(word: re.Match[str]) -> str:
        tokens = tokens_in(word[0])
        is_a_deck = word[0].isdigit() and abs(len(tokens) - len(DECK)) < FEWEST_CARDS
        return word[0] if is_a_deck or count_suited(tokens) == len(tokens) else "checksum"

    if not _CHECKSUM.search(text) or is_numbered((line := read_line(text)).text):
        return text
    before, name, rest = text.partition(line.name) if line.name else ("", "", text)
    return before + name + _CHECKSUM.sub(unless_cards, rest)


def _words_in(tokens: Sequence[Token]) -> list[str]:
    return [token for token in tokens if isinstance(token, str)]


def count_suited(tokens: Sequence[Token]) -> int:
    """The cards that could not be mistaken for numbers or initials."""
    return sum(isinstance(token, Card) and (bool(token.suit) or token == JOKER) for token in tokens)
