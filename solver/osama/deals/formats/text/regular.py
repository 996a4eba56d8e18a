"""A deck that was found among other words is believed only if its print is regular.

A program prints every card in the same way. So the same words stand in each *gap* between a card and the next, apart
from a margin that every line has:

    12:00:01 INFO Card(rank='3', suit='clubs'), Card(rank='10', suit='hearts'), ...

A *value* is a word that may change: a number, a rank, a suit or a card. Each value in a gap must be explained. The card
decides it, as it does its points or its colour; or it rises from card to card, as a clock does; or it numbers the
cards, and so gives their order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, decode
from osama.deals.deal import unexpected_joker
from osama.deals.formats import headings
from osama.deals.formats.order import is_sorted
from osama.deals.formats.text.words import NO_NUMBER, Words
from osama.engine.kernels import Bytes, Flags, Ints
from osama.errors import ErrorKind, MalformedError
from osama.game.cards import RANKS, SUITS
from osama.game.words import quoted

_ADVICE = "list the cards alone, in dealing order"


class _Numbers(NamedTuple):
    """One for each card, from the same place in its print."""

    values: Ints
    places: Ints

    @property
    def counts(self) -> bool:
        """Do they run from the least to the greatest, each once?"""
        return bool((np.diff(np.sort(self.values)) == 1).all())


def order_of(codes: Bytes, places: Ints, words: Words) -> Ints:
    """The dealing order of a whole deck whose cards are at these places. Raises MalformedError unless it is regular."""
    return _Print(codes, places, words).order()


def are_plainly_regular(codes: Bytes, places: Ints, words: Words) -> Flags:
    """For many whole decks at once, a row each: is it sure that `order_of` would leave this one as it is written?

    That is so if its gaps have the same words in the same places, and the cards decide every value. Most prints are so.
    """
    step = int(np.median(places[:, 1] - places[:, 0]))
    jokers = np.flatnonzero(words.may_be_joker)
    jokers_near = np.searchsorted(jokers, places[:, -1] + step, "right") - np.searchsorted(jokers, places[:, 0] - step)
    is_even = (np.diff(places) == step).all(axis=1) & (jokers_near == 0) & (codes != JOKER_CODE).all(axis=1)
    codes, firsts = codes[is_even], places[is_even, :-1]
    gaps = firsts[:, :, None] + np.arange(step)
    forms, lows = words.forms[gaps], words.lows[gaps + 1].min(axis=2) - words.depths[firsts]
    is_own_card = (words.cards[gaps] == codes[:, :-1, None]).all(axis=1)
    is_explained = is_own_card | _are_decided(words.which[gaps], _deciders(codes))
    is_even[is_even] = (forms == forms[:, :1]).all(axis=(1, 2)) & (np.ptp(lows, axis=1) == 0) & is_explained.all(axis=1)
    return np.asarray(is_even)


def stranger(text: str, card: int) -> MalformedError:
    cause = f"{quoted(text)} stands among the cards, after card {card}, so they may not be one deck; {_ADVICE}"
    return MalformedError(cause, kind=ErrorKind.UNKNOWN_NOTATION)


def unexplained(text: str) -> MalformedError:
    cause = f"what stands beside each card, such as {quoted(text)}, may give another order; {_ADVICE}"
    return MalformedError(cause, kind=ErrorKind.UNKNOWN_NOTATION)


class _Print:
    """Gap g has the words from card g up to the next card."""

    def __init__(self, codes: Bytes, places: Ints, words: Words) -> None:
        self._codes, self._places, self._words = codes, places, words
        self._among = np.arange(places[0], places[-1])
        self._gaps = np.repeat(np.arange(len(places) - 1), np.diff(places))
        self._are_usual = (codes[:-1] != JOKER_CODE) & (codes[1:] != JOKER_CODE)  # a joker has no rank or suit to print
        self._deciders = _deciders(codes[None])[:, :, self._are_usual]

    def order(self) -> Ints:
        self._leave_out_margins()
        self._check_words()
        self._check_ends()
        return self._order_by(list(self._open_numbers()))

    def _leave_out_margins(self) -> None:
        """If a line has several cards, the words that begin every line belong to no card."""
        words, among = self._words, self._among
        crosses, sizes = np.diff(words.lines[self._places]) > 0, np.diff(self._places)
        if crosses.all() or not crosses.any() or (width := sizes[crosses].min() - sizes[~crosses].max()) <= 0:
            return
        starts = np.searchsorted(words.lines, np.unique(words.lines[self._places]))
        margins = np.minimum(starts[:, None] + np.arange(width), len(words) - 1)
        forms = words.forms[margins]
        if (forms != forms[0]).any() or np.isin(margins, self._places).any():
            return  # it is no margin, and its words will be found as strangers
        cards_before = np.searchsorted(self._places, starts)
        cards_after = np.append(cards_before[1:], len(self._places))
        for column in margins.T:
            # `[13]` counts cards, and a clock ticks. But `Player 2` says whose the cards are.
            numbers = words.digits[column]
            is_explained = 0 in map(np.ptp, (words.which[column], numbers - cards_before, numbers - cards_after))
            is_labelled = column[0] > starts[0] and not words.is_value[column[0] - 1]
            is_explained |= is_labelled and headings.says(words.spelling(column[0] - 1), headings.ROW)
            if not is_explained and (is_labelled or (words.has_letters[column].all() and column[0] == starts[0])):
                raise stranger(words.as_written(column[1] - is_labelled), cards_before[1])
        if not _rises(words.digits[margins]):
            raise unexplained(words.as_written(starts[1]))
        is_kept = ~np.isin(among, margins)
        self._among, self._gaps = among[is_kept], self._gaps[is_kept]

    def _check_words(self) -> None:
        """Every gap has the same words, and none closes a bracket that the others leave open."""
        words, among, gaps = self._words, self._among, self._gaps
        forms, kinds = np.unique(words.forms[among], return_inverse=True)
        counts = np.bincount(gaps * len(forms) + kinds, minlength=len(self._are_usual) * len(forms))
        counts = counts.reshape(-1, len(forms))
        is_regular = self._are_decided(counts)
        is_regular[0] = np.ptp(counts[self._are_usual, 0]) == 0  # the values, which must line up
        if not is_regular.all():
            extra = np.where(self._are_usual[:, None], counts - np.median(counts, axis=0), 0) * ~is_regular
            gap = int(np.abs(extra).sum(axis=1).astype(bool).argmax())
            strangers = among[(gaps == gap) & (extra[gap, kinds] > 0) & (among != self._places[gap])]
            labels = strangers[~words.is_value[strangers] | words.may_be_joker[strangers]]
            raise self._stranger_at(next(iter([*labels, *strangers]), self._places[gap + 1]), gap + 1)
        firsts = self._places[:-1]
        lows = np.minimum.reduceat(words.lows[firsts[0] + 1 : self._places[-1] + 1], firsts - firsts[0])
        lows = lows - words.depths[firsts]
        if len(odd := np.flatnonzero((lows < lows[self._are_usual].max()) & self._are_usual)):
            raise stranger(words.marks_after(firsts[odd[0]], self._places[odd[0] + 1]), odd[0] + 1)

    def _check_ends(self) -> None:
        """A joker may stand where a first or a last card would."""
        words, first, last = self._words, self._places[0], self._places[-1]
        step, lines_apart = np.diff(self._places).max(), np.diff(words.lines[self._places])
        for end, around in ((first, range(max(0, first - step), first)), (last, range(last + 1, last + step + 1))):
            for place in (np.flatnonzero(words.may_be_joker[around.start : around.stop]) + around.start).tolist():
                is_a_field = np.count_nonzero(words.which[self._among] == words.which[place]) > 1
                may_begin_a_row = end == last and words.cards[place] == JOKER_CODE
                reach = lines_apart.max() if may_begin_a_row else lines_apart.min()
                is_near = abs(words.lines[place] - words.lines[end]) <= reach
                if is_near and not is_a_field and not self._is_in_a_message(place):
                    raise self._stranger_at(place, 0 if end == first else len(self._places))

    def _is_in_a_message(self, place: int) -> bool:
        """Is this a mere mark, on a line of its own that has new words, as in `Next card: ** none **`?"""
        words = self._words
        if words.spelling(place) != "X" or words.lines[place] in words.lines[self._places]:
            return False
        line = slice(*np.searchsorted(words.lines, [words.lines[place], words.lines[place] + 1]))
        return bool(len(np.setdiff1d(words.forms[line][~words.may_be_joker[line]], words.forms[self._among])))

    def _open_numbers(self) -> Iterator[_Numbers]:
        """The values that the cards do not decide. Raises MalformedError if they are not numbers."""
        words, usual = self._words, self._are_usual
        is_value = words.is_value[self._among] & usual[self._gaps]
        slots = self._among[is_value].reshape(np.count_nonzero(usual), -1)
        neighbours = self._codes[:-1][usual, None], self._codes[1:][usual, None]
        names_a_neighbour = (words.cards[slots] == neighbours[0]) | (words.cards[slots] == neighbours[1])
        spelled, unless_a_card = np.zeros((2, len(usual), slots.shape[1]), np.int64)
        spelled[usual], unless_a_card[usual] = words.which[slots], np.where(names_a_neighbour, -1, words.which[slots])
        for slot in np.flatnonzero(~self._are_decided(spelled) & ~self._are_decided(unless_a_card)):
            # It belongs to the card before it or to the card after. That decides which end card has one more.
            own = np.searchsorted(words.value_places, self._places)
            choices = [self._numbers_at(own + offset) for offset in (slot, slot - slots.shape[1])]
            if not (found := [each for each in choices if each]):
                raise unexplained(words.as_written(slots[0, slot]))
            yield max(found, key=lambda each: (each.counts, -self._distance_to(each)))

    def _numbers_at(self, indexes: Ints) -> _Numbers | None:
        if indexes[0] < 0 or indexes[-1] >= len(self._words.value_places):
            return None
        places = self._words.value_places[indexes]
        numbers = self._words.digits[places]
        return _Numbers(numbers, places) if (numbers != NO_NUMBER).all() else None

    def _distance_to(self, numbers: _Numbers) -> int:
        return int(np.abs(self._words.distances[numbers.places] - self._words.distances[self._places]).sum())

    def _order_by(self, numberings: list[_Numbers]) -> Ints:
        as_written = np.arange(len(self._places))
        numberings = [each for each in numberings if not self._says_which_card(each)]
        orders = [(np.argsort(each.values), each) for each in numberings if each.counts]
        order, numbers = orders[0] if orders else (as_written, None)
        # Numbers that count down may be positions with the newest first, or the cards that are left.
        is_countdown = numbers and (order == as_written[::-1]).all() and not self._is_headed_as_a_position(numbers)
        for other, each in orders:
            if is_countdown or (other != order).any():
                raise unexplained(self._words.as_written(each.places[0]))
        for each in numberings:
            if not _rises(self._with_numbers_before(each.places)[order]):
                raise unexplained(self._words.as_written(each.places[0]))
        return order

    def _says_which_card(self, numbers: _Numbers) -> bool:
        """Such a number would sort the deck, or is called an id."""
        order = np.argsort(numbers.values)
        if (np.diff(numbers.values[order]) == 0).any():
            return False
        return headings.says(self._heading_of(numbers), headings.IDENTITY) or is_sorted(decode(self._codes[order]))

    def _is_headed_as_a_position(self, numbers: _Numbers) -> bool:
        return headings.position_doubt(self._heading_of(numbers)) is not None

    def _heading_of(self, numbers: _Numbers) -> str:
        return self._words.spelling(numbers.places[1] - 1)

    def _with_numbers_before(self, places: Ints) -> Ints:
        """The seconds of a time rise only together with its minutes."""
        columns = [self._words.digits[places]]
        while places[0] and ((before := self._words.digits[(places := places - 1)]) != NO_NUMBER).all():
            if not _rises(np.column_stack([before, *columns])) and _rises(np.column_stack(columns)):
                break
            columns.insert(0, before)
        return np.column_stack(columns)

    def _are_decided(self, table: Ints) -> Flags:
        """For each column of a table that has a row for each gap."""
        return np.asarray(_are_decided(table[None, self._are_usual], self._deciders)[0])

    def _stranger_at(self, place: int, card: int) -> MalformedError:
        if self._words.cards[place] == JOKER_CODE and JOKER_CODE not in self._codes:
            return unexpected_joker(card + 1)
        return stranger(self._words.as_written(place), card)


def _deciders(codes: Bytes) -> Ints:
    """The rank and the suit of the cards before and after each gap of each deck."""
    ranks, suits = np.divmod(codes.astype(np.int64) - 1, len(SUITS))
    return np.stack([ranks[:, :-1], ranks[:, 1:], suits[:, :-1], suits[:, 1:]])


def _are_decided(tables: Ints, deciders: Ints) -> Flags:
    """For each deck's table, whose rows are its gaps, and for each column: does any one of the deciders fix it?"""
    decks, _, columns = tables.shape
    are_decided = np.zeros((decks, columns), np.bool_)
    by_decider = np.zeros((decks * len(RANKS), columns), np.int64)
    for decider in deciders + len(RANKS) * np.arange(decks)[:, None]:
        by_decider[decider] = tables
        are_decided |= (by_decider[decider] == tables).all(axis=1)
    return are_decided


def _rises(rows: Ints) -> bool:
    """Is no row less than the one before, as words are in a dictionary?"""
    steps = np.diff(rows, axis=0)
    return bool((steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)] >= 0).all())
