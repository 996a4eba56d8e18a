"""Find decks among any words. A whole deck is its own checksum: 52 different cards do not turn up by accident.

A *way* of reading takes a card to be one word, or a suit with its rank a fixed number of words away. Every way is
tried, and those that give no deck, or nearly one, are wrong. Take

    ["clubs", "13", "10"], ["spades", "2", "2"], ...

The word after each suit gives a deck. The second after it gives sixteen tens, and the word before it gives the
last card's points. Where several ways give decks, the one that says most is believed, as in a table, and equally
good ones must agree. Each way takes a few passes over arrays, so the time is linear in the text.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from osama.deals.codes import JOKER_CODE
from osama.deals.deal import FEWEST_CARDS, NEARLY_A_DECK, SHARE_OF_NAMED_RANKS
from osama.deals.formats import wrapped
from osama.deals.formats.text.words import A_LINE, NO_NUMBER, Words
from osama.deals.tokenizer import whole_rows
from osama.engine.kernels import Bytes, Flags, Ints
from osama.game.cards import DECK, SUITS

TOO_FEW = -1
"""The kind of a find that is one of the `other_runs`."""

_NEAR = 3  # words from a suit to its rank, as in `rank: 3, suit: clubs`, where there is no deck to show how far
_LEAST_REACH, _MOST_REACH = 12, 40  # words from a suit to its rank; between these, as far as to the next suit
_NUMBERED_SUITS, _NUMBERED_RANKS, _NAMED_RANKS, _ONE_WORD = range(4)  # how much a way says


class Find(NamedTuple):
    """A deck, or what is meant as one."""

    codes: Bytes
    places: Ints  # of each card's word, or its suit's
    kind: int  # as `wrapped` has it
    strays: int = 0  # other cards on its first and last lines
    has_suits: bool = True  # programs number the suits in different orders, which makes no difference to the game
    is_disputed: bool = False  # does an equally good way give another deck?
    is_regular: bool = False  # is its print already known to be?


class _Way(NamedTuple):
    """The cards that one way of reading gives."""

    detail: int
    codes: Bytes
    places: Ints


def scan(words: Words, size: int) -> list[Find]:
    """The decks of this size among some words, in order."""
    found: list[tuple[tuple[int, int], list[Find]]] = []
    tried = set()
    for way in _ways(words, size):
        if len(way.codes) >= NEARLY_A_DECK and (cards := way.codes.tobytes()) not in tried:
            tried.add(cards)
            finds = _finds(_once_each(way), words, size)
            found.append(((way.detail, sum(find.kind == wrapped.WHOLE for find in finds)), finds))

    kept: list[Find] = []
    merits: list[tuple[int, int]] = []
    owners = np.full(len(words), -1)  # for each word, the deck that it lies in
    for merit, finds in sorted(found, key=lambda each: each[0], reverse=True):
        for find in finds:
            stretch = owners[find.places[0] : find.places[-1] + 1]
            owner = int(stretch.max())
            if owner < 0:
                stretch[:] = len(kept)
                kept.append(find)
                merits.append(merit)
            elif merits[owner] == merit and _disagree(kept[owner], find):
                kept[owner] = kept[owner]._replace(is_disputed=True)
    return sorted(kept, key=lambda find: find.places[0])


def other_runs(words: Words, finds: list[Find]) -> list[Find]:
    """Whatever cards stand together on lines without a find, though too few to show how they are printed."""
    codes = np.where(words.cards < JOKER_CODE, words.cards, 0)
    suits, ranks = np.flatnonzero(words.suits), np.flatnonzero(words.ranks)
    if len(suits) and len(ranks):
        after = np.searchsorted(ranks, suits)
        around = ranks[np.clip([after - 1, after], 0, len(ranks) - 1)]
        nearest = around[np.abs(around - suits).argmin(axis=0), np.arange(len(suits))]
        is_near = np.abs(nearest - suits) <= _NEAR
        codes[suits[is_near]] = (len(SUITS) * (words.ranks[nearest] - 1) + words.suits[suits])[is_near]
    is_taken = np.zeros(words.lines.max(initial=0) + 1, np.bool_)
    for find in finds:
        is_taken[words.lines[find.places[0]] : words.lines[find.places[-1]] + 1] = True
    places = np.flatnonzero((codes > 0) & ~is_taken[words.lines])
    runs = np.split(places, np.flatnonzero(np.diff(words.lines[places]) > 1) + 1)
    different = (
        (run, np.sort(np.unique(codes[run], return_index=True)[1])) for run in runs if len(run) >= FEWEST_CARDS
    )
    return [
        Find(codes[run[firsts]].astype(np.uint8), run[[*firsts[:-1], -1]], TOO_FEW)
        for run, firsts in different
        if len(firsts) >= FEWEST_CARDS
    ]


def _disagree(one: Find, other: Find) -> bool:
    return one.kind == other.kind == wrapped.WHOLE and one.codes.tobytes() != other.codes.tobytes()


def _ways(words: Words, size: int) -> Iterator[_Way]:
    jokers = np.flatnonzero(words.cards == JOKER_CODE)

    def way(detail: int, codes: Ints, places: Ints) -> _Way:
        if size > len(DECK):
            at = np.searchsorted(places, jokers)
            codes, places = np.insert(codes, at, JOKER_CODE), np.insert(places, at, jokers)
        return _Way(detail, codes.astype(np.uint8), places)

    is_card = (words.cards > 0) & (words.cards < JOKER_CODE)
    in_one_case = [is_card & (words.cases == case) for case in (1, 2, 3)]  # among cards like AS, `as` is none
    for flags in (*in_one_case, is_card):
        yield way(_ONE_WORD, words.cards[flags], np.flatnonzero(flags))

    is_numbered = np.roll(words.heads_suit, 1) & (words.numbers != NO_NUMBER) & (words.numbers <= len(SUITS))
    for suits in (words.suits, np.where(is_numbered, words.numbers % len(SUITS) + 1, 0)):
        places = np.flatnonzero(suits)
        for ranks_at in _rank_places(words, places) if len(places) >= NEARLY_A_DECK else ():
            ranks = words.ranks[ranks_at]
            has_rank = ranks > 0
            named = np.count_nonzero(words.numbers[ranks_at[has_rank]] == NO_NUMBER)
            are_named = named > SHARE_OF_NAMED_RANKS * has_rank.sum()
            detail = _NUMBERED_SUITS if suits is not words.suits else _NAMED_RANKS if are_named else _NUMBERED_RANKS
            yield way(detail, (len(SUITS) * (ranks - 1) + suits[places])[has_rank], places[has_rank])


def _rank_places(words: Words, suits: Ints) -> Iterator[Ints]:
    """Where the ranks of some suits may be: a fixed number of words away, or the nearest on one side."""
    reach = int(np.clip(np.median(np.diff(suits)), _LEAST_REACH, _MOST_REACH))
    for away in sorted(range(-reach, reach + 1), key=abs):
        if away:
            yield np.where((suits + away >= 0) & (suits + away < len(words)), suits + away, suits)
    if len(ranks := np.flatnonzero(words.ranks)):
        for nearest in (np.searchsorted(ranks, suits) - 1, np.searchsorted(ranks, suits, "right")):
            yield np.where((nearest >= 0) & (nearest < len(ranks)), ranks[nearest % len(ranks)], suits)


def _once_each(way: _Way) -> _Way:
    """A card may be named several times running, as by its code and by its picture. That is one card."""
    firsts = np.flatnonzero(np.diff(way.codes, prepend=np.uint8(0)))
    if len(firsts) in (1, len(way.codes)):
        return way
    counts = np.diff(firsts, append=len(way.codes))
    starts = way.places[firsts]
    step, extent = np.median(np.diff(starts)), np.median(way.places[firsts + counts - 1] - starts)
    # The same card a whole step later is another, as when a deck begins with the card that ended the one before.
    slack = (step - extent - 1) / 2  # just under half of the room between one card's names and the next card's
    steps = (way.places - np.repeat(starts, counts) + slack) // step
    is_new = np.diff(steps, prepend=0) > 0
    is_new[firsts] = True
    return way._replace(codes=way.codes[is_new], places=way.places[is_new])


def _finds(way: _Way, words: Words, size: int) -> list[Find]:
    """Cut a way's cards into decks. There are none unless some stretch of them is nearly one."""
    length = min(size, len(way.codes))
    different = _different_cards(way.codes, length)
    if different.max() < NEARLY_A_DECK:
        return []
    # The best stretch with the narrowest gaps shows how far apart a deck's cards stand. A wider gap is a break.
    distances = words.distances[way.places]
    best = np.flatnonzero(different == different.max())
    gaps = np.diff(distances, prepend=distances[0])
    widest = sliding_window_view(gaps[1:], length - 1)[best].max(axis=1)
    after_break = gaps > widest.min()

    # A few cards between breaks are strays, unless they complete a best stretch without taking it onto another line.
    runs, best = np.cumsum(after_break), best[widest < widest.min() + A_LINE // 2]
    in_best = np.cumsum(
        np.bincount(best, minlength=len(runs) + 1) - np.bincount(best + length, minlength=len(runs) + 1)
    )
    is_meant = (np.bincount(runs) >= FEWEST_CARDS) | (np.bincount(runs, in_best[:-1]) > 0)
    meant = np.flatnonzero(is_meant[runs])
    lines = words.lines[way.places]
    pieces = [
        (cards, wrapped.WHOLE if kind == wrapped.DAMAGED and _is_a_deck(way.codes[cards], size) else kind)
        for start, stop, kind in _cut(way.codes[meant], lines[meant], after_break[meant], size)
        for cards in _apart_unless_whole(meant[start:stop], kind, lines, after_break)
        if len(set(way.codes[cards].tolist())) >= FEWEST_CARDS
    ]

    is_stray = np.ones(len(lines), np.bool_)
    for cards, _ in pieces:
        is_stray[cards] = 2 * len(cards) < size
    strays = np.bincount(lines[is_stray], minlength=lines[-1] + 1)
    strays_beside = (sum(strays[line] for line in {lines[cards[0]], lines[cards[-1]]}) for cards, _ in pieces)
    finds = [
        Find(way.codes[cards], way.places[cards], kind, count, way.detail != _NUMBERED_SUITS)
        for (cards, kind), count in zip(pieces, strays_beside, strict=True)
    ]
    # The strays may be decks that are spread more widely, as with a card on each line.
    if not pieces:
        return []
    is_left = ~np.isin(lines, lines[np.concatenate([cards for cards, _ in pieces])])
    rest = way._replace(codes=way.codes[is_left], places=way.places[is_left])
    return finds + (_finds(rest, words, size) if len(rest.codes) >= NEARLY_A_DECK else [])


def _apart_unless_whole(cards: Ints, kind: int, lines: Ints, after_break: Flags) -> list[Ints]:
    """Damaged runs with other lines between them are not joined, since a deck may lie there."""
    if kind == wrapped.WHOLE:
        return [cards]
    return np.split(cards, np.flatnonzero(after_break[cards[1:]] & (np.diff(lines[cards]) > 1)) + 1)


def _is_a_deck(codes: Bytes, size: int) -> bool:
    return bool(whole_rows(codes, np.array([len(codes)]), size)[0, 0])


def _cut(codes: Bytes, lines: Ints, after_break: Flags, size: int) -> list[tuple[int, int, int]]:
    """The start, stop and kind of each piece. As in plain text, a deck begins and ends with a line, or at a break.

    Otherwise a hand that is shown after a deck could pass for its end.
    """
    begins_run = after_break | (np.arange(len(codes)) == 0)
    runs = np.cumsum(begins_run) - 1
    is_a_deck = (whole_rows(codes, np.bincount(runs), size)[:, 0] > 0)[runs]
    begins_row = begins_run | ((np.diff(lines, prepend=-1) > 0) & ~is_a_deck)
    rows = np.cumsum(begins_row) - 1
    begins_row |= (np.bincount(rows) >= 2 * NEARLY_A_DECK)[rows]  # several decks, with nothing to part them
    firsts = np.flatnonzero(begins_row)
    cards_before, never = np.append(firsts, len(codes)), np.zeros(len(firsts), np.bool_)
    breaks_before = wrapped.running_total(after_break[firsts])
    pieces = wrapped.cut(wrapped.Rows(codes, cards_before, breaks_before, is_a_deck[firsts], never, size, False))
    found = []
    for start, stop, kind in pieces.tolist():
        if kind == wrapped.END_TO_END:
            found += [(at, at + size, wrapped.WHOLE) for at in range(cards_before[start], cards_before[stop], size)]
        else:
            found.append((cards_before[start], cards_before[stop], kind))
    return found


def _different_cards(codes: Bytes, length: int) -> Ints:
    """For each stretch of this length, how many different cards it has."""
    order = np.argsort(codes, kind="stable")  # a radix sort, for bytes
    earlier, later = order[:-1], order[1:]
    is_repeat = (codes[earlier] == codes[later]) & (later - earlier < length) & (codes[later] != JOKER_CODE)
    # A repeat costs one card to each stretch that has both of the pair.
    first, last = np.maximum(0, later[is_repeat] - length + 1), earlier[is_repeat]
    repeats = np.cumsum(np.bincount(first, minlength=len(codes)) - np.bincount(last + 1, minlength=len(codes)))
    return length - repeats[: len(codes) - length + 1]
