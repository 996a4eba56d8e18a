"""The one check of a whole deck in text, whether the grammar found it or the scan.

Whatever was passed over between its first card and its last must be `regular`: words, labels, notes and comments.
A name must cover all its cards, and no jokers may be left over beside it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, decode
from osama.deals.deal import FEWEST_CARDS, unexpected_joker
from osama.deals.formats import headings
from osama.deals.formats.text.lines import count_suited
from osama.deals.formats.text.regular import order_of, stranger, unexplained
from osama.deals.formats.text.words import Words
from osama.deals.notation import tokens_in
from osama.engine.kernels import Bytes, Ints
from osama.errors import MalformedError
from osama.game.cards import DECK, spell

_JOKER = r"(?:(?:red|black|big|little)[ _]?)?joker[ _]?[12]?|[rb]j|j[rb12]|jk[r12]?"
JOKERS_ALONE = re.compile(rf"(?i)[^\w*]*(?:(?:(?:{_JOKER})\b[^\w*]*){{1,4}}|(?:(?:x\b|\*(?!\*))[^\w*]*){{2}})")
"""A line with nothing but a pack's jokers."""

_LONGEST_LABEL = 80
_LABEL = re.compile(r"\s*([^\[\]{}()<>=:]{1,80}:)\s")


class DeckLine(NamedTuple):
    """A line on which some of a deck's cards stand, or one between two such."""

    text: str
    cards: int
    label: str  # what stands before its cards, or instead of any, and has yet to be checked
    comment: str


class Context(NamedTuple):
    """A deck's lines from its first card to its last, and the lines above and below those."""

    lines: Sequence[DeckLine]
    above: DeckLine
    below: str


def believed(codes: Bytes, context: Context, print_: tuple[Ints, Words] | None = None) -> Bytes:
    """A whole deck in dealing order. Raises MalformedError if it is in doubt.

    If its cards stand among other words, `print_` gives their places and those words.
    """
    _check_no_title(context.lines)
    _check_labels(context)
    if len(codes) == len(DECK):
        _check_no_jokers(context.above.text, 0)
        _check_no_jokers(context.below, len(codes))
    if len(context.lines) == 1 and not print_:
        return codes
    suited, as_written = _with_suits(codes), np.arange(len(codes))
    order = order_of(suited, *print_) if print_ else as_written
    by_margins = _order_by_margins(suited, context)
    if (order == as_written).all():
        order = by_margins
    elif (by_margins != as_written).any() and (by_margins != order).any():
        raise unexplained(_numbered_comments(context.lines)[0])
    return codes[order]


def _check_no_title(lines: Sequence[DeckLine]) -> None:
    cards_before = 0
    for line in lines:
        if not line.cards and re.search(r"[^\W_]", line.label):
            raise stranger(line.label.strip(), cards_before)
        cards_before += line.cards


def _check_labels(context: Context) -> None:
    """Words on the first line cover the lines below only if it is full, as the first line of a paragraph is."""
    rows = [line for line in context.lines if line.cards]
    if len(rows) < 2:
        return
    first, second = (line.text.removesuffix(line.comment).rstrip() for line in rows[:2])
    label = _LABEL.match(first) if not _LABEL.match(second) else None
    is_short = rows[0].cards < rows[1].cards and len(first) + 2 * len(second) / rows[1].cards < len(second)
    if is_short and (label or {*_words_in(first)} - {*_words_in(second)}):
        raise stranger(label[1] if label else first.strip(), rows[0].cards)
    # One such word may name the whole deck, as `Hand 3` does, unless it stands by a single card or a first group.
    marked = [line for line in context.lines if _labels_some(line.comment)]
    if len(marked) > 1 or (marked and marked[0].cards == 1):
        so_far = context.lines[: context.lines.index(marked[0]) + 1]
        raise stranger(marked[0].comment.strip(), sum(line.cards for line in so_far))
    has_paragraphs = any(not line.text.strip() for line in context.lines)
    if label and (rows[0].cards == 1 or has_paragraphs) and _labels_some(label[1]):
        raise stranger(label[1], rows[0].cards)
    if has_paragraphs and _labels_some(context.above.text):
        raise stranger(context.above.text.strip(), 0)


def _labels_some(text: str) -> bool:
    return 0 < len(text) < _LONGEST_LABEL and headings.says(text.strip(" #/():"), headings.SOME_CARDS)


def _words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{3,}", " ".join(token for token in tokens_in(text) if isinstance(token, str)))


def _check_no_jokers(line: str, cards_before: int) -> None:
    if not JOKERS_ALONE.fullmatch(line):
        return
    if re.search(r"(?i)joker|jk", line):
        raise unexpected_joker(cards_before + 1)
    raise stranger(line.strip(), cards_before)


def _order_by_margins(codes: Bytes, context: Context) -> Ints:
    """Write the deck out again with its labels and numbered comments in the margin, and check that as a print."""
    comments = _numbered_comments(context.lines)
    stand_alone = any(line.comment in comments and not line.cards for line in context.lines)
    margins, counts = [context.above.comment if stand_alone else ""], []  # such a comment heads the line below it
    for line in context.lines:
        margins[-1] += f" {line.comment if line.comment in comments else ''} {line.label} "
        if line.cards:
            counts.append(line.cards)
            margins.append("")
    if not "".join(margins[1:]).strip():
        return np.arange(len(codes))
    rows = np.split(codes, np.cumsum(counts)[:-1])
    words = Words("\n".join(margin + spell(decode(row)) for margin, row in zip(margins, rows, strict=False)))
    ends = np.searchsorted(words.lines, np.arange(len(counts)), "right")
    places = np.concatenate([np.arange(end - count, end) for end, count in zip(ends, counts, strict=True)])
    try:
        return order_of(codes, places, words)
    except MalformedError as error:
        raise (unexplained(comments[0]) if comments else error) from None


def _numbered_comments(lines: Sequence[DeckLine]) -> list[str]:
    """The comments with numbers, if there are so many that they may give an order. A few are a person's remarks."""
    comments = [line.comment for line in lines if _has_a_number(line.comment)]
    return comments if len(comments) > max(1, min(FEWEST_CARDS, sum(line.cards > 0 for line in lines) // 2)) else []


def _has_a_number(comment: str) -> bool:
    """Other than the rank of a card that it names."""
    if not any(map(str.isdigit, comment)):
        return False
    tokens = tokens_in(comment.lstrip("#/ "))
    return count_suited(tokens) < len(tokens)


def _with_suits(codes: Bytes) -> Bytes:
    """The check goes by ranks and suits, so cards that have no suits are lent some."""
    if codes.max() <= JOKER_CODE:
        return codes
    in_order = np.argsort(np.where(codes == JOKER_CODE, 255, codes), kind="stable")
    return np.minimum(1 + np.argsort(in_order), JOKER_CODE).astype(np.uint8)
