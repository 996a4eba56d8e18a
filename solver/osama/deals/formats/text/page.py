"""A stretch of plain text as rows of cards. What a skim left unread is read a line at a time, by the grammar."""

import re
from collections.abc import Iterator

import numpy as np

from osama.deals.codes import JOKER_CODE, encode
from osama.deals.deal import FEWEST_CARDS
from osama.deals.formats.boards import FEWEST_PILES, names_pile
from osama.deals.formats.comments import comment_on
from osama.deals.formats.text.belief import JOKERS_ALONE, Context, DeckLine
from osama.deals.formats.text.lines import TextLine, read_line, without_checksums
from osama.deals.formats.text.skim import Skim
from osama.deals.formats.wrapped import Rows, running_total
from osama.deals.numbered import is_numbered
from osama.deals.reading import Reading
from osama.deals.tokenizer import DECLINED
from osama.engine.kernels import Flags, Ints
from osama.game.cards import DECK

_MARKS = re.compile(r"[\sXx*]+")


class Page:
    """Lines are counted from 0 here. A *row* is a line that has cards or a deal number."""

    def __init__(
        self, skim: Skim, first: int, reading: Reading, zero_closes: bool, has_suits: bool, goes_on: bool
    ) -> None:
        """`first` is the number of the first line. A last 0 closes a deck once a ten has been written another way."""
        self._text, self.first, self.zero_closes = skim.text, first, zero_closes
        self._codes, self._counts, self.starts = skim.codes, skim.counts.copy(), skim.starts
        self._has_suits = has_suits
        self.text, self.names = skim.line, skim.names
        self._read: dict[int, TextLine] = {}
        self._is_lone = self._counts == 1
        self._is_numbered, self._is_named, self._is_odd, self._is_marks = np.zeros((4, len(self._counts)), np.bool_)
        if goes_on or DECLINED in self._counts:  # only a declined line, here or later, can end in a 0
            self._look_for_a_ten()
        self._read_declined(skim)
        self._mark_bars()
        self._mark_jokers(skim.is_unread & (self._counts == 0), reading.size)
        self.lines, self.rows = self._rows(reading, goes_on)
        self._odd_before = running_total(self._is_odd)

    def read(self, line: int) -> TextLine:
        return self._read[line] if line in self._read else read_line(self.text(line))

    def titles(self, start: int, stop: int) -> Iterator[tuple[int, TextLine]]:
        """The titles among some rows and just before them."""
        rows = set(self.lines[start:stop].tolist())
        for line in range(self.lines[start - 1] + 1 if start else 0, self.lines[stop - 1]):
            if line not in rows and self.starts[line + 1] - self.starts[line] > 1:
                title = self.read(line)
                if title.tokens or title.name:
                    yield line, title

    def context(self, start: int, stop: int) -> Context:
        """Some rows that are a whole deck, with all that was passed over among them."""
        first, last = self.lines[[start, stop - 1]].tolist()
        counts = np.diff(self.rows.cards_before[start : stop + 1])
        cards = dict(zip(self.lines[start:stop].tolist(), counts.tolist(), strict=True))
        has_labels = any(self.read(line).name for line in cards if line != first)  # or else the first is its name

        def deck_line(line: int) -> DeckLine:
            text = self.text(line) if line >= 0 else ""
            read = self.read(line) if text else TextLine("", ())
            name = f"{read.name}:" if read.name and (has_labels or line not in cards) else ""
            comment = comment_on(text.partition(read.name)[2] if read.name else text, True)
            return DeckLine(text, cards.get(line, 0), name if line in cards else f"{name} {read.text}", comment)

        below = self.text(last + 1) if last + 1 < len(self._counts) else ""
        return Context([*map(deck_line, range(first, last + 1))], deck_line(first - 1), below)

    def need_a_look(self, starts: Ints, stops: Ints) -> Flags:
        """Which of some runs of rows have a name or a title, or might be a board or hands?"""
        after = np.concatenate(([0], self.lines + 1))
        changes = running_total(np.diff(self.rows.cards_before, 2) != 0)
        uneven = (stops - starts >= FEWEST_PILES) & (changes[np.maximum(stops - 2, 0)] > changes[starts])
        is_broken = self.rows.breaks_before[stops] > self.rows.breaks_before[starts + 1]
        return uneven | is_broken | (self._odd_before[after[stops]] > self._odd_before[after[starts]])

    def _look_for_a_ten(self) -> None:
        lines = np.flatnonzero(self._counts > 0)[: len(DECK)]
        first_deck = lines[running_total(self._counts[lines])[:-1] < len(DECK)].tolist()
        self.zero_closes = self.zero_closes or any(self.read(line).spells_ten() for line in first_deck)

    def _read_declined(self, skim: Skim) -> None:
        lines = np.flatnonzero(self._counts == DECLINED)
        if not len(lines):
            return
        added = [skim.named_decks.get(line) or self._read_one(line, skim.line(line)) for line in lines.tolist()]
        was_read = np.ones(len(self._counts), np.bool_)
        was_read[lines], self._counts[lines] = False, list(map(len, added))
        is_old = np.repeat(was_read, self._counts)
        codes, self._codes = self._codes, np.empty(len(is_old), np.uint8)
        self._codes[is_old], self._codes[~is_old] = codes, np.frombuffer(b"".join(added), np.uint8)

    def _read_one(self, line: int, text: str) -> bytes:
        found = read_line(without_checksums(text) if self._has_suits else text)
        is_title = found.is_title
        if not is_title:
            self.zero_closes = self.zero_closes or found.spells_ten()
            found = found.without_closing_zero() if self.zero_closes else found
        self._read[line] = found
        self._is_numbered[line] = is_numbered(found.text)
        if is_title:
            self._is_odd[line] = names_pile(found.label)
            return b""
        self._is_lone[line], self._is_named[line], self._is_odd[line] = found.is_lone, bool(found.name), True
        return encode(found.tokens)

    def _mark_bars(self) -> None:
        """Bars or slashes between some of a line's cards, and not between all, may part piles."""
        if b"|" in self._text or b"/" in self._text:
            text = np.frombuffer(self._text, np.uint8)
            bars = np.diff(np.searchsorted(np.flatnonzero((text == ord("|")) | (text == ord("/"))), self.starts))
            self._is_odd |= (bars >= FEWEST_PILES - 1) & (bars < self._counts - 1)

    def _mark_jokers(self, is_title: Flags, size: int) -> None:
        """Jokers on a line of their own may belong to a deck beside them. Other lines of mere marks are no cards."""
        first_codes = np.append(self._codes, np.uint8(0))[running_total(self._counts)[:-1]]
        may_be_jokers = (first_codes == JOKER_CODE) & (self._counts > 0) & (self._counts < FEWEST_CARDS)
        has_cards = np.pad((self._counts > 0) & ~may_be_jokers, 1)
        for line in np.flatnonzero(is_title | may_be_jokers).tolist():
            text, neighbours = self.text(line), slice(max(0, line - 1), line + 2)
            if JOKERS_ALONE.fullmatch(text):
                self._is_odd[neighbours] = True
            is_apart = size == len(DECK) and not (has_cards[line] or has_cards[line + 2])
            self._is_marks[line] = _MARKS.fullmatch(text) and (is_apart or self._counts[line] > 2)

    def _rows(self, reading: Reading, goes_on: bool) -> tuple[Ints, Rows]:
        lines = np.flatnonzero((self._counts > 0) | self._is_numbered)
        counts, codes = self._counts[lines], self._codes
        first_codes = np.append(codes, np.uint8(0))[running_total(counts)[:-1]]
        alone = (counts >= reading.size) | self._is_numbered[lines]
        suited, lone = (first_codes > 0) & (first_codes < JOKER_CODE), self._is_lone[lines] & (first_codes > JOKER_CODE)

        # Among cards with suits, a lone 7 is no card. Nor is the 7 of `seed: 7`, unless many such lines stand together.
        is_field, lone = lone & self._is_named[lines], lone & ~self._is_named[lines]
        is_title = (lone & _previous(suited & ~alone, False)) | self._is_marks[lines]
        if is_field.any() and 2 * counts[suited].sum() > counts.sum():
            runs = np.cumsum(~is_field)
            is_title |= is_field & (np.bincount(runs, is_field)[runs] < FEWEST_CARDS)
        if is_title.any():
            codes = codes[np.repeat(~is_title, counts)]
            lines, counts, alone, suited, lone = (each[~is_title] for each in (lines, counts, alone, suited, lone))
        after_break = (np.diff(lines, prepend=-1) > 1) | self._is_named[lines]
        follows_deck = after_break | _previous(alone, True)
        heads_deck = _previous(((counts > 1) | suited | alone)[::-1], not goes_on)[::-1]
        may_count = lone & ((follows_deck & heads_deck) | (counts > 1))
        if len(lines) and lone[0] and (count := re.fullmatch(r"\s*([0-9]{1,2})[\s,;]*", self.text(lines[0]))):
            may_count[0] |= len(lines) == 1 + int(count[1]) * reading.size  # with a card a line, it must be exact
        totals = running_total(counts), running_total(after_break)
        return lines, Rows(codes, *totals, alone, may_count, reading.size, goes_on)


def _previous(flags: Flags, first: bool) -> Flags:
    """For each row, the flag of the one before."""
    return np.concatenate(([first], flags))[:-1]
