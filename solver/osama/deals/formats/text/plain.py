"""Text: a deck a line, wrapped over lines, a card a line, a deck down each column, or as a program printed it.

Only the cards tell where such a deck ends, so they are read here and not left to a worker. The text is
taken a page at a time. The last of a page is read again with the next, which may change how it is cut.
"""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from osama.deals.batches import Batch
from osama.deals.codes import JOKER_CODE, decode
from osama.deals.deal import fault
from osama.deals.formats import wrapped
from osama.deals.formats.boards import refusal, until_hands
from osama.deals.formats.order import UNSORTED
from osama.deals.formats.text.page import Page
from osama.deals.formats.text.printed import Printed, printed_decks
from osama.deals.formats.text.scan import FEWEST_CARDS
from osama.deals.formats.text.skim import Skim
from osama.deals.notation import MAY_HAVE_SUITS, tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.reading import Entry, Reading
from osama.engine.kernels import Flags, Ints
from osama.errors import LimitError, MalformedError, Place
from osama.game.words import quoted

_BYTES_AHEAD, _LINES_AHEAD = 16_000, 120
_PRINTED_BYTES_AHEAD = 100_000


def plain_entries(blocks: Iterable[str], reading: Reading) -> Iterator[Entry]:
    """The deals in blocks of whole lines."""
    text, first, zero_closes, is_printout = b"", 1, False, False
    for block, goes_on in _with_sequel(until_hands(blocks)):
        text += block.encode(errors="replace")
        skim = Skim(text, reading.size)
        may_be_printed = skim.is_unread.any() and MAY_HAVE_SUITS.search(skim.only(skim.is_unread).decode())
        printed = _printed_in(skim, reading.size) if may_be_printed else []
        is_printout = is_printout or bool(printed)

        page = Page(_without(printed, skim, reading.size), first, reading, zero_closes, goes_on)
        pieces = wrapped.cut(page.rows)
        pieces = pieces[pieces[:, 2] != wrapped.COUNT]
        if is_printout:
            pieces = pieces[~_are_strays(page.rows, pieces)]
        done = len(skim.counts)
        if goes_on:
            ahead = _PRINTED_BYTES_AHEAD if may_be_printed else _BYTES_AHEAD
            done = max(0, min(done - _LINES_AHEAD, int(np.searchsorted(skim.starts, len(text) - ahead))))
            done = _between_decks(done, page, pieces, printed)
            pieces, printed = pieces[page.lines[pieces[:, 0]] < done], [each for each in printed if each.first < done]
        yield from _in_turn(page, pieces, printed, reading)
        text, first, zero_closes = text[skim.starts[done] :], first + done, page.zero_closes


def _printed_in(skim: Skim, size: int) -> list[Printed]:
    unread_before = wrapped.running_total(skim.is_unread)
    text = skim.only(~skim.is_a_deck).decode()
    return printed_decks(text, size, lambda first, last: unread_before[last + 1] > unread_before[first])


def _without(printed: list[Printed], skim: Skim, size: int) -> Skim:
    if not printed:
        return skim
    is_left = np.ones(len(skim.counts), np.bool_)
    for deck in printed:
        is_left[deck.first : deck.last + 1] = False
    return Skim(skim.only(is_left | skim.is_a_deck), size)


def _are_strays(rows: wrapped.Rows, pieces: Ints) -> Flags:
    """Which pieces are a few cards or numbers here and there, such as a program prints between its decks?"""
    starts, stops, kinds = pieces.T
    cards = rows.cards_before[stops] - rows.cards_before[starts]
    runs = 1 + rows.breaks_before[stops] - rows.breaks_before[starts + 1]
    are_strays: Flags = (kinds != wrapped.WHOLE) & (cards > 0) & (2 * cards < rows.size * runs)
    for piece in np.flatnonzero(are_strays).tolist():
        codes = rows.codes[rows.cards_before[starts[piece]] : rows.cards_before[stops[piece]]].tolist()
        suited = {code for code in codes if 0 < code < JOKER_CODE}  # however often HTML says <th>, that is one
        are_strays[piece] = len(suited) < FEWEST_CARDS * runs[piece]
    return are_strays


def _between_decks(line: int, page: Page, pieces: Ints, printed: list[Printed]) -> int:
    """The first line from this one on that is not in the middle of a deck."""
    firsts = np.append(page.lines[pieces[:, 0]], np.array([deck.first for deck in printed], np.int64))
    lasts = np.append(page.lines[pieces[:, 1] - 1], np.array([deck.last for deck in printed], np.int64))
    while (cut := (firsts < line) & (lasts >= line)).any():
        line = int(lasts[cut].max()) + 1
    return line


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


def _in_turn(page: Page, pieces: Ints, printed: list[Printed], reading: Reading) -> Iterator[Entry]:
    """The deals of both kinds, in the order of their lines."""
    pieces_before = np.searchsorted(page.lines[pieces[:, 0]], [deck.first for deck in printed]).tolist()
    done = 0
    for deck, stop in zip(printed, pieces_before, strict=True):
        if stop > done:
            yield from _entries(page, pieces[done:stop], reading)
        done = stop
        place = _place(page.first + deck.first, page.first + deck.last)
        if deck.groups and (error := refusal(place, decode(deck.codes), *deck.groups)):
            raise error
        if deck.error:
            yield from reading.bad_decks(place, deck.error, len(deck.codes), deck.name)
        elif deck.is_whole:
            yield reading.batch(deck.codes[None], [deck.name])
        else:
            yield reading.deck(place, decode(deck.codes), deck.name)
    yield from _entries(page, pieces[done:], reading)


def _place(first: int, last: int) -> Place:
    return Place(line=first, last_line=None if first == last else last)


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
    place = _place(first, last)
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
        sizes = [len(cards) for pile in re.split(r"[/|]", lines[0].text) if (cards := tokens_in(pile))]
        labels = []
    else:
        sizes = [len(line.tokens) for line in lines]
        labels = [title.label for _, title in titles] + [line.label for line in lines]
    if error := refusal(place, tokens, sizes, labels):
        raise error
    numbers = [int(line.name) for line in lines if line.name and line.name.isdecimal() and len(line.name) < 10]
    inside = [(page.first + line, title) for line, title in titles if page.first + line > first]
    strays = [(number, title.text.strip()) for number, title in inside if title.tokens]
    if kind == wrapped.UNCLEAR:
        yield from reading.bad_decks(place, wrapped.unclear_error(len(tokens)), len(tokens))
    elif kind == wrapped.DAMAGED and strays:  # a line inside a broken deck is most likely a mistyped card
        number, text = strays[0]
        error = fault(tokens, reading.rules)
        message = f"{error}; line {number}, {quoted(text)}, is not a card"
        yield reading.bad(place, MalformedError(message, kind=error.kind, place=error.place), name)
    elif len(numbers) == len(lines) < 2 * len(set(numbers)) and numbers != sorted(numbers):  # points take few values
        yield reading.bad(place, UNSORTED)
    else:
        yield reading.deck(place, tokens, name)
