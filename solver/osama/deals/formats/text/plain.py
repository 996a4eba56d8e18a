"""Text: a deck a line, wrapped over lines, a card a line, a deck down each column, or as a program printed it.

Only the cards tell where such a deck ends, so they are read here and not left to a worker. The text is
taken a page at a time. The last of a page is read again with the next, which may change how it is cut.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from more_itertools import sliced

from osama.deals.batches import Batch
from osama.deals.codes import JOKER_CODE, decode, encode
from osama.deals.deal import FEWEST_CARDS, NEARLY_A_DECK, Token, fault, is_whole
from osama.deals.formats import wrapped
from osama.deals.formats.boards import refusal, until_hands
from osama.deals.formats.text.belief import Context, believed
from osama.deals.formats.text.cut_short import Forms
from osama.deals.formats.text.lines import has_only_typos, read_line
from osama.deals.formats.text.page import Page
from osama.deals.formats.text.printed import Printed, printed_decks
from osama.deals.formats.text.skim import Skim, with_cards_unbroken
from osama.deals.notation import MAY_HAVE_SUITS, tokens_in
from osama.deals.numbered import is_numbered
from osama.deals.reading import Listed, Reading
from osama.engine.kernels import Flags, Ints
from osama.errors import ErrorKind, LimitError, MalformedError, Place
from osama.game.words import quoted

_BYTES_AHEAD, _LINES_AHEAD = 16_000, 120
_PRINTED_BYTES_AHEAD = 100_000


class _NoDealingOrder(NamedTuple):
    """Cards that are laid out for another game."""

    place: Place
    error: MalformedError


def plain_entries(blocks: Iterable[str], reading: Reading) -> Iterator[Listed]:
    """The deals in blocks of whole lines. Raises MalformedError if they begin with another game's layout."""
    for number, entry in enumerate(_found_in(blocks, reading)):
        if not isinstance(entry, _NoDealingOrder):
            yield entry
        elif number:
            yield reading.bad(*entry)
        else:
            raise entry.error


def _found_in(blocks: Iterable[str], reading: Reading) -> Iterator[Listed | _NoDealingOrder]:
    text, first, zero_closes, is_printout = b"", 1, False, False
    for block, goes_on in _with_sequel(until_hands(blocks)):
        text += block.encode(errors="replace")
        skim = Skim(text, reading.size)
        if skim.is_unread.any() and (mended := with_cards_unbroken(skim)) != text:
            text, skim = mended, Skim(mended, reading.size)
        may_be_printed = skim.is_unread.any() and MAY_HAVE_SUITS.search(skim.only(skim.is_unread).decode())
        printed = (
            printed_decks(skim.only(~skim.is_a_deck).decode(), reading.size, skim.is_unread) if may_be_printed else []
        )
        is_printout = is_printout or any(len(deck.codes) >= NEARLY_A_DECK for deck in printed)

        page = Page(
            _without(printed, skim, reading.size), first, reading, zero_closes, is_printout or skim.has_suits, goes_on
        )
        pieces = wrapped.cut(page.rows)
        pieces = pieces[pieces[:, 2] != wrapped.COUNT]
        if is_printout:
            pieces = pieces[~_are_strays(page.rows, pieces)]
        if skim.is_unread.any():
            pieces, printed = _with_lines_cut_short(skim, page, pieces, printed, reading)
        done = len(skim.counts)
        if goes_on:
            ahead = _PRINTED_BYTES_AHEAD if may_be_printed else _BYTES_AHEAD
            done = max(0, min(done - _LINES_AHEAD, int(np.searchsorted(skim.starts, len(text) - ahead))))
            done = _between_decks(done, page, pieces, printed)
            pieces, printed = pieces[page.lines[pieces[:, 0]] < done], [each for each in printed if each.first < done]
        yield from _in_turn(page, pieces, printed, reading)
        text, first, zero_closes = text[skim.starts[done] :], first + done, page.zero_closes


def _without(printed: list[Printed], skim: Skim, size: int) -> Skim:
    if not printed:
        return skim
    is_left = np.ones(len(skim.counts), np.bool_)
    for deck in printed:
        is_left[deck.first : deck.last + 1] = False
    return Skim(skim.only(is_left | skim.is_a_deck), size)


def _with_lines_cut_short(
    skim: Skim, page: Page, pieces: Ints, printed: list[Printed], reading: Reading
) -> tuple[Ints, list[Printed]]:
    """Give each such line an error of its own, whether it had been passed over or joined to another like it."""
    spans = np.column_stack([page.lines[pieces[:, 0]], page.lines[pieces[:, 1] - 1]]).tolist()
    spans += [[deck.first, deck.last] for deck in printed]
    are_whole = [*(pieces[:, 2] == wrapped.WHOLE).tolist(), *(deck.is_whole for deck in printed)]
    forms = Forms(skim.line(first) for first, last in compress(spans, are_whole) if first == last)
    if not forms:
        return pieces, printed
    cut, whole_lines = {}, [first for first, _ in compress(spans, are_whole)]
    for line in np.setdiff1d(np.flatnonzero(skim.is_unread), whole_lines).tolist():
        if (cards := forms.cards_of(skim.line(line))) is not None:
            cut[line] = cards
    is_kept = []
    for (first, last), is_a_deck in zip(spans, are_whole, strict=True):
        is_kept.append(is_a_deck or first == last or not all(line in cut for line in range(first, last + 1)))
        for line in range(first, last + 1) if is_kept[-1] else ():
            cut.pop(line, None)
    errors = [_cut_short(line, read_line(skim.line(line)).name, cards, reading) for line, cards in cut.items()]
    printed = sorted([*compress(printed, is_kept[len(pieces) :]), *errors], key=lambda deck: deck.first)
    return pieces[np.array(is_kept[: len(pieces)], np.bool_)], printed


def _cut_short(line: int, name: str | None, cards: str, reading: Reading) -> Printed:
    error = MalformedError("this line is like those that hold decks, but has no whole one", kind=ErrorKind.NOT_A_DECK)
    if (tokens := tokens_in(cards)) and has_only_typos(tokens):
        error = fault(tokens, reading.rules)
    return Printed(line, line, np.zeros(0, np.uint8), False, name, error)


def _are_strays(rows: wrapped.Rows, pieces: Ints) -> Flags:
    """Which pieces are a few cards or numbers here and there, such as a program prints between its decks?"""
    starts, stops, kinds = pieces.T
    cards = rows.cards_before[stops] - rows.cards_before[starts]
    runs = 1 + rows.breaks_before[stops] - rows.breaks_before[starts + 1]
    are_strays: Flags = (kinds != wrapped.WHOLE) & (cards > 0) & (2 * cards < rows.size * runs)
    for piece in np.flatnonzero(are_strays).tolist():
        after_break = np.flatnonzero(np.diff(rows.breaks_before[starts[piece] : stops[piece] + 1]))
        ends = rows.cards_before[[starts[piece], *(starts[piece] + after_break), stops[piece]]]
        # However often HTML says <th>, that is one card.
        suited = [{code for code in rows.codes[a:b].tolist() if 0 < code < JOKER_CODE} for a, b in pairwise(ends)]
        are_strays[piece] = max(map(len, suited)) < FEWEST_CARDS and len(set().union(*suited)) < NEARLY_A_DECK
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


def _in_turn(page: Page, pieces: Ints, printed: list[Printed], reading: Reading) -> Iterator[Listed | _NoDealingOrder]:
    """The deals of both kinds, in the order of their lines."""
    pieces_before = np.searchsorted(page.lines[pieces[:, 0]], [deck.first for deck in printed]).tolist()
    done = 0
    for deck, stop in zip(printed, pieces_before, strict=True):
        if stop > done:
            yield from _entries(page, pieces[done:stop], reading)
        done = stop
        place = _place(page.first + deck.first, page.first + deck.last)
        if deck.groups and (error := refusal(place, decode(deck.codes), *deck.groups)):
            yield _NoDealingOrder(place, error)
        elif deck.error:
            yield from reading.bad_decks(place, deck.error, len(deck.codes), deck.name)
        elif deck.is_whole:
            yield reading.batch(deck.codes[None], [deck.name])
        else:
            yield reading.deck(place, decode(deck.codes), deck.name)
    yield from _entries(page, pieces[done:], reading)


def _place(first: int, last: int) -> Place:
    return Place(line=first, last_line=None if first == last else last)


def _entries(page: Page, pieces: Ints, reading: Reading) -> Iterator[Listed | _NoDealingOrder]:
    starts, stops, kinds = pieces.T
    are_hands = _are_hands_of_the_deck_before(page, pieces)
    is_usual = (kinds == wrapped.WHOLE) & ~page.need_a_look(starts, stops) & ~are_hands
    if reading.ranks:
        is_usual &= page.rows.codes.max(initial=0) <= JOKER_CODE  # bare cards may be only values
    begin = 0
    for end in [*np.flatnonzero(~is_usual).tolist(), len(pieces)]:
        if end > begin:
            yield _whole_decks(page, starts[begin:end], reading)
        if end < len(pieces) and are_hands[end]:
            place = _place(*(page.first + page.lines[[starts[end], stops[end] - 1]]).tolist())
            yield reading.bad(place, "these are the hands that the deck before them was dealt into")
        elif end < len(pieces):
            start, stop, kind = pieces[end].tolist()
            yield from _looked_at(page, start, stop, kind, reading)
        begin = end + 1


def _are_hands_of_the_deck_before(page: Page, pieces: Ints) -> Flags:
    """Which pieces have a line for each player, holding what dealing that deck round the table would give?"""
    starts, stops, kinds = pieces.T
    codes, firsts, size = page.rows.codes, page.rows.cards_before[starts], page.rows.size
    are_hands = np.zeros(len(pieces), np.bool_)
    are_whole = kinds == wrapped.WHOLE
    later = 1 + np.flatnonzero(are_whole[1:] & are_whole[:-1] & ((stops - starts)[1:] > 1))
    for piece in later[codes[firsts[later]] == codes[firsts[later - 1]]].tolist():
        players = stops[piece] - starts[piece]
        deck, hands = (codes[at : at + size] for at in firsts[piece - 1 : piece + 1])
        dealt = np.concatenate([deck[seat::players] for seat in range(players)])
        are_hands[piece] = np.array_equal(hands, dealt) and not np.array_equal(hands, deck)
    return are_hands


def _whole_decks(page: Page, rows: Ints, reading: Reading) -> Batch:
    windows = np.lib.stride_tricks.sliding_window_view(page.rows.codes, reading.size)
    names = list(map(page.names.get, page.lines[rows].tolist())) if page.names else []
    return reading.batch(windows[page.rows.cards_before[rows]], names)


def _looked_at(page: Page, start: int, stop: int, kind: int, reading: Reading) -> Iterator[Listed | _NoDealingOrder]:
    """One piece, by the grammar."""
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

    if kind == wrapped.END_TO_END and not any(line.comment for line in page.context(start, stop).lines):
        yield from (reading.deck(place, deck) for deck in sliced(tokens, reading.size))
        return

    titles = list(page.titles(start, stop))
    if len(tokens) >= reading.size and len(lines) == 1:
        sizes = [len(cards) for pile in re.split(r"[/|]", lines[0].text) if (cards := tokens_in(pile))]
        labels = []
    else:
        sizes = [len(line.tokens) for line in lines]
        labels = [title.label for _, title in titles] + [line.label for line in lines]
    if error := refusal(place, tokens, sizes, labels):
        yield _NoDealingOrder(place, error)
        return
    inside = [(page.first + line, title) for line, title in titles if page.first + line > first]
    strays = [(number, title.text.strip()) for number, title in inside if title.tokens]
    if kind in (wrapped.UNCLEAR, wrapped.END_TO_END):
        yield from reading.bad_decks(place, wrapped.unclear_error(len(tokens)), len(tokens))
    elif kind == wrapped.DAMAGED and strays:  # a line inside a broken deck is most likely a mistyped card
        number, text = strays[0]
        error = fault(tokens, reading.rules)
        message = f"{error}; line {number}, {quoted(text)}, is not a card"
        yield reading.bad(place, MalformedError(message, kind=error.kind, place=error.place), name)
    elif is_whole(tokens, reading.rules):
        yield _whole_deck(place, tokens, page.context(start, stop), name, reading)
    else:
        yield reading.deck(place, tokens, name)


def _whole_deck(place: Place, cards: list[Token], context: Context, name: str | None, reading: Reading) -> Listed:
    try:
        codes = believed(np.frombuffer(encode(cards), np.uint8), context)
    except MalformedError as error:
        return reading.bad(place, error, name)
    return reading.deck(place, decode(codes), name)
