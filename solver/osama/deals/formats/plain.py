"""Plain text: a deck a line, wrapped over lines, a card a line, or a deck down each column.

Only the cards tell where such a deck ends, so they are read here and not left to a worker. The text is
taken a page at a time. The last of a page is read again with the next, which may change how it is cut.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from osama.deals.batches import Batch
from osama.deals.codes import JOKER_CODE
from osama.deals.deal import fault
from osama.deals.formats import wrapped
from osama.deals.formats.boards import refuse_board, refuse_hands
from osama.deals.formats.page import Page
from osama.deals.notation import tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.reading import Entry, Reading
from osama.engine.kernels import Ints
from osama.errors import LimitError, MalformedError, Place
from osama.game.words import quoted

UNSORTED = "the cards are numbered, but are not in that order; sort them"
_BYTES_AHEAD, _LINES_AHEAD = 16_000, 120


def plain_entries(blocks: Iterable[str], reading: Reading) -> Iterator[Entry]:
    """The deals in blocks of whole lines."""
    text, first, zero_closes = b"", 1, False
    for block, goes_on in _with_sequel(blocks):
        text += block.encode(errors="replace")
        page = Page(text, first, reading, zero_closes, goes_on)
        pieces, done = wrapped.cut(page.rows), len(page.starts) - 1
        if goes_on:
            done = max(0, min(done - _LINES_AHEAD, int(np.searchsorted(page.starts, len(text) - _BYTES_AHEAD))))
            pieces = pieces[page.lines[pieces[:, 0]] < done]
            done = max(done, int(page.lines[pieces[-1, 1] - 1]) + 1 if len(pieces) else 0)
        yield from _entries(page, pieces[pieces[:, 2] != wrapped.COUNT], reading)
        text, first, zero_closes = text[page.starts[done] :], first + done, page.zero_closes


def _with_sequel(blocks: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each block, and whether another follows. An error waits until the blocks before it have been read."""
    held = None
    try:
        for block in blocks:
            if held is not None:
                yield held, True
            held = block
    except (MalformedError, LimitError):
        yield held or "", False
        raise
    yield held or "", False


def _entries(page: Page, pieces: Ints, reading: Reading) -> Iterator[Entry]:
    starts, stops, kinds = pieces.T
    is_usual = (kinds == wrapped.WHOLE) & ~page.need_a_look(starts, stops)
    if reading.ranks:
        is_usual &= page.rows.codes.max(initial=0) <= JOKER_CODE  # bare cards may be only values
    begin = 0
    for end in [*np.flatnonzero(~is_usual).tolist(), len(pieces)]:
        if end > begin:
            yield _whole_decks(page, starts[begin:end], reading)
        if end < len(pieces):
            start, stop, kind = pieces[end].tolist()
            yield from _looked_at(page, start, stop, kind, reading)
        begin = end + 1


def _whole_decks(page: Page, rows: Ints, reading: Reading) -> Batch:
    windows = np.lib.stride_tricks.sliding_window_view(page.rows.codes, reading.size)
    names = list(map(page.names.get, page.lines[rows].tolist())) if page.names else []
    return reading.batch(windows[page.rows.cards_before[rows]], names)


def _looked_at(page: Page, start: int, stop: int, kind: int, reading: Reading) -> Iterator[Entry]:
    """One piece, by the grammar. Raises MalformedError on a board laid out in piles."""
    first, last = (page.first + page.lines[[start, stop - 1]]).tolist()
    place = Place(line=first, last_line=None if first == last else last)
    lines = [page.read(line) for line in page.lines[start:stop].tolist()]
    tokens = [token for line in lines for token in line.tokens]
    name = None if any(line.name for line in lines[1:]) else lines[0].name
    if is_numbered(lines[0].text):
        yield place, lines[0].text.strip(" \t,;"), name
        return
    if kind == wrapped.COLUMNS:
        columns = enumerate(zip(*(line.tokens for line in lines), strict=True), 1)
        yield from (reading.deck(place._replace(column=number), column) for number, column in columns)
        return

    titles = list(page.titles(start, stop))
    if len(tokens) >= reading.size and len(lines) == 1:
        refuse_hands(lines[0].text)
        refuse_board(place, [len(cards) for pile in re.split(r"[/|]", lines[0].text) if (cards := tokens_in(pile))])
    else:
        labels = [title.text for _, title in titles] + [line.name or line.text for line in lines]
        refuse_board(place, [len(line.tokens) for line in lines], labels)
    numbers = [int(line.name) for line in lines if line.name and line.name.isdecimal() and len(line.name) < 10]
    strays = [(page.first + line, title.text.strip()) for line, title in titles if page.first + line > first]
    if kind == wrapped.UNCLEAR:
        yield from [reading.bad(place, wrapped.UNCLEAR_CAUSE)] * max(1, round(len(tokens) / reading.size))
    elif kind == wrapped.DAMAGED and strays:  # a line inside a broken deck is most likely a mistyped card
        number, text = strays[0]
        error = fault(tokens, reading.rules)
        message = f"{error}; line {number}, {quoted(text)}, is not a card"
        yield reading.bad(place, MalformedError(message, kind=error.kind, place=error.place), name)
    elif len(numbers) == len(lines) and numbers != sorted(numbers):
        yield reading.bad(place, UNSORTED)
    else:
        yield reading.deck(place, tokens, name)
