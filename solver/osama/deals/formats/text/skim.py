"""What can be read in bulk from some lines: cards alone, whole decks with a name or a comment, and numbered titles."""

import re

import numpy as np

from osama.deals.codes import JOKER_CODE
from osama.deals.formats.text.lines import count_suited, heads_a_deck, name_and_cards
from osama.deals.notation import RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS, tokens_in
from osama.deals.tokenizer import DECLINED, tokenize, whole_decks
from osama.engine.kernels import Flags

BETWEEN_GROUPS = re.compile(rb"[)\]][ ,;]*[(\[]")
_DIGITS = b"0123456789"
_HALF_CARDS = {half.encode() for half in (*RANK_SPELLINGS, *SUIT_SPELLINGS, *SUIT_SYMBOLS, "OF")}
_FIRST_WORDS = re.compile(rb"(?i)[ \t]*(?:of[ \t]+)?([^\s,;/|.]+)[ \t]*[,;/|.]?")


class Skim:
    """Lines are counted from 0."""

    def __init__(self, text: bytes, size: int) -> None:
        self.text = text
        self.codes, self.counts, self.starts = tokenize(text)
        self.names: dict[int, str | None] = {}
        self.named_decks: dict[int, bytes] = {}
        self.is_unread: Flags = self.counts == DECLINED
        if self.is_unread.any():
            self._pass_over_titles(size)
            self._read_named_decks(size)
        self.is_a_deck: Flags = (self.counts == size) | ((self.counts == DECLINED) & ~self.is_unread)  # by its count
        is_grouped = self.is_a_deck & self._has_groups(size)
        self.is_a_deck &= ~is_grouped
        self.is_unread |= is_grouped

    @property
    def has_suits(self) -> bool:
        """Unless most of the cards that were read in bulk have none."""
        codes = np.append(self.codes, np.frombuffer(next(iter(self.named_decks.values()), b""), np.uint8))
        return bool(2 * np.count_nonzero(codes < JOKER_CODE) >= len(codes))

    def line(self, line: int) -> str:
        return self.text[self.starts[line] : self.starts[line + 1] - 1].decode()

    def only(self, lines: Flags) -> bytes:
        """The text with all but some lines left blank."""
        keep = np.repeat(lines, np.diff(self.starts))
        keep[self.starts[1:] - 1] = True
        return np.frombuffer(self.text, np.uint8)[keep].tobytes()

    def _has_groups(self, size: int) -> Flags:
        """Which lines have brackets round several cards at a time, as round the pairs of a play?"""
        if b")" not in self.text and b"]" not in self.text:
            return np.zeros(len(self.counts), np.bool_)
        between_groups = [found.start() for found in BETWEEN_GROUPS.finditer(self.text)]
        times = np.diff(np.searchsorted(between_groups, self.starts))
        return np.asarray((times > 0) & (times < size - 1))

    def _pass_over_titles(self, size: int) -> None:
        last_letters = np.frombuffer(self.text, np.uint8)[np.maximum(self.starts[1:] - 2, 0)]
        lines = self._lines(self.is_unread & (np.diff(self.starts) <= size) & np.isin(last_letters, list(_DIGITS)))
        titles = [line for line, text in lines if heads_a_deck(text.rstrip(_DIGITS))]
        self.counts[titles], self.is_unread[titles] = 0, False

    def _read_named_decks(self, size: int) -> None:
        lines = self._lines(self.is_unread & (np.diff(self.starts) > size))
        guesses = [name_and_cards(text.decode()) for _, text in lines]
        decks = whole_decks([cards for _, cards in guesses], size).tobytes()
        for (line, _), (name, _), at in zip(lines, guesses, range(0, len(decks), size), strict=True):
            if decks[at]:
                self.names[line], self.named_decks[line] = name, decks[at : at + size]
        self.is_unread[list(self.names)] = False

    def _lines(self, chosen: Flags) -> list[tuple[int, bytes]]:
        lines = np.flatnonzero(chosen)
        bounds = zip(lines.tolist(), self.starts[lines].tolist(), self.starts[lines + 1].tolist(), strict=True)
        return [(line, self.text[start : stop - 1]) for line, start, stop in bounds]


def with_cards_unbroken(skim: Skim) -> bytes:
    """The text, but a card that was broken at the end of a line has its second half moved up to that line."""
    lines = skim.text.split(b"\n")
    for line in np.flatnonzero(skim.is_unread[:-1]).tolist():
        while line + 1 < len(lines) and (half := _second_half(lines[line], lines[line + 1])):
            lines[line], lines[line + 1] = lines[line] + b" " + half, lines[line + 1][len(half) :]
            line += 1
    return b"\n".join(lines)


def _second_half(line: bytes, below: bytes) -> bytes:
    """The start of the line below, if it completes a card on a line whose other cards are whole."""
    if line.rstrip().rpartition(b" ")[2].upper() not in _HALF_CARDS:
        return b""
    if not (start := _FIRST_WORDS.match(below)) or start[1].upper() not in _HALF_CARDS:
        return b""
    broken, joined = (tokens_in(text.decode()) for text in (line, line + b" " + start[0]))
    is_completed = len(joined) == len(broken) and count_suited(joined) == count_suited(broken) + 1
    return start[0] if is_completed and count_suited(broken) else b""
