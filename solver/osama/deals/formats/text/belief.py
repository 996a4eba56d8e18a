"""The one check of a whole deck in text, whether the grammar found it or the scan.

Whatever was passed over between its first card and its last must be `regular`: words, labels, notes and comments.
A name must cover all its cards, and no jokers may be left over beside it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, decode
from osama.deals.deal import FEWEST_CARDS
from osama.deals.formats.text.lines import count_suited
from osama.deals.formats.text.regular import order_of, stranger, unexplained
from osama.deals.formats.text.words import Words
from osama.deals.notation import tokens_in
from osama.engine.kernels import Bytes, Ints
from osama.errors import ErrorKind, MalformedError
from osama.game.cards import DECK, spell

_JOKER = r"(?:(?:red|black|big|little)[ _]?)?joker[ _]?[12]?|[rb]j|j[rb12]|jk[r12]?"
JOKERS_ALONE = re.compile(rf"(?i)[^\w*]*(?:(?:(?:{_JOKER})\b[^\w*]*){{1,4}}|(?:(?:x\b|\*(?!\*))[^\w*]*){{2}})")
"""A line with nothing but a pack's jokers."""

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
    _check_name([line for line in context.lines if line.cards])
    if len(codes) == len(DECK):
        _check_no_jokers(context.above.text, 0)
        _check_no_jokers(context.below, len(codes))
    suited, as_written = _with_suits(codes), np.arange(len(codes))
    orders = [order_of(suited, *each) for each in (print_, _as_print(suited, context)) if each]
    order, *others = [each for each in orders if (each != as_written).any()] or [as_written]
    if any((other != order).any() for other in others):
        raise unexplained(next(line.comment for line in context.lines if line.comment).strip())
    return codes[order]


def _check_no_title(lines: Sequence[DeckLine]) -> None:
    cards_before = 0
    for line in lines:
        if not line.cards and re.search(r"[^\W_]", line.label):
            raise stranger(line.label.strip(), cards_before)
        cards_before += line.cards


def _check_name(lines: list[DeckLine]) -> None:
    """A label covers the lines below its own only if its own is full, as the first line of a paragraph is."""
    if len(lines) < 2 or not (label := _LABEL.match(lines[0].text)) or _LABEL.match(lines[1].text):
        return
    first, second = lines[:2]
    first_width, second_width = (len(line.text.removesuffix(line.comment).rstrip()) for line in (first, second))
    if first.cards < second.cards and first_width + 2 * second_width / second.cards < second_width:
        raise stranger(label[1], first.cards)


def _check_no_jokers(line: str, cards_before: int) -> None:
    if not JOKERS_ALONE.fullmatch(line):
        return
    if re.search(r"(?i)joker|jk", line):
        cause = f"card {cards_before + 1} is a joker, and jokers need --jokers"
        raise MalformedError(cause, kind=ErrorKind.UNEXPECTED_JOKER)
    raise stranger(line.strip(), cards_before)


def _as_print(codes: Bytes, context: Context) -> tuple[Ints, Words] | None:
    """The deck written out again, with all that was passed over in its margin. None if nothing was."""
    if len(context.lines) == 1:
        return None
    comments = _printed_comments(context.lines)
    stand_alone = any(line.comment in comments and not line.cards for line in context.lines)
    margins, counts = [context.above.comment if stand_alone else ""], []  # such a comment heads the line below it
    for line in context.lines:
        margins[-1] += f" {line.comment if line.comment in comments else ''} {line.label} "
        if line.cards:
            counts.append(line.cards)
            margins.append("")
    if not "".join(margins[1:]).strip():
        return None
    rows = np.split(codes, np.cumsum(counts)[:-1])
    words = Words("\n".join(margin + spell(decode(row)) for margin, row in zip(margins, rows, strict=False)))
    ends = np.searchsorted(words.lines, np.arange(len(counts)), "right")
    return np.concatenate([np.arange(end - count, end) for end, count in zip(ends, counts, strict=True)]), words


def _printed_comments(lines: Sequence[DeckLine]) -> set[str]:
    """The comments that are part of the print: most lines have one, or the same one comes with other numbers.

    Any other is a person's remark, and so is one that only names a card.
    """
    comments = [line.comment for line in lines if re.search(r"\w", line.comment) and not _names_a_card(line.comment)]
    if len(comments) > max(1, min(FEWEST_CARDS, sum(line.cards > 0 for line in lines) // 2)):
        return set(comments)
    forms = {comment: re.sub(r"[0-9]+", "0", comment) for comment in comments}
    counts = Counter(forms.values())
    return {comment for comment, form in forms.items() if counts[form] > 1}


def _names_a_card(comment: str) -> bool:
    tokens = tokens_in(comment.lstrip("#/ "))
    return count_suited(tokens) == len(tokens) == 1


def _with_suits(codes: Bytes) -> Bytes:
    """The check goes by ranks and suits, so cards that have no suits are lent some."""
    if codes.max() <= JOKER_CODE:
        return codes
    in_order = np.argsort(np.where(codes == JOKER_CODE, 255, codes), kind="stable")
    return np.minimum(1 + np.argsort(in_order), JOKER_CODE).astype(np.uint8)
