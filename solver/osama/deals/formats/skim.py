"""What can be read in bulk from some lines: those of cards alone, and whole decks with a name or a comment."""

import numpy as np

from osama.deals.formats.lines import name_and_cards
from osama.deals.formats.wrapped import Flags
from osama.deals.tokenizer import DECLINED, tokenize, whole_decks


class Skim:
    """Lines are counted from 0."""

    def __init__(self, text: bytes, size: int) -> None:
        self.text = text
        self.codes, self.counts, self.starts = tokenize(text)
        self._bounds: list[int] = []
        self.names: dict[int, str | None] = {}
        self.named_decks: dict[int, bytes] = {}
        self.is_unread: Flags = self.counts == DECLINED
        if self.is_unread.any():
            self._bounds = self.starts.tolist()  # quicker to index
            self._read_named_decks(size)
        self.is_a_deck: Flags = (self.counts == size) | ((self.counts == DECLINED) & ~self.is_unread)  # by its count

    def line(self, line: int) -> str:
        bounds = self._bounds or self.starts
        return self.text[bounds[line] : bounds[line + 1] - 1].decode()

    def unread(self) -> str:
        """The unread lines, one after another."""
        return np.frombuffer(self.text, np.uint8)[np.repeat(self.is_unread, np.diff(self.starts))].tobytes().decode()

    def only(self, lines: Flags) -> bytes:
        """The text with all but some lines left blank."""
        keep = np.repeat(lines, np.diff(self.starts))
        keep[self.starts[1:] - 1] = True
        return np.frombuffer(self.text, np.uint8)[keep].tobytes()

    def _read_named_decks(self, size: int) -> None:
        lines = np.flatnonzero(self.is_unread & (np.diff(self.starts) > size)).tolist()
        guesses = [name_and_cards(self.line(line)) for line in lines]
        decks = whole_decks([cards for _, cards in guesses], size).tobytes()
        for line, (name, _), at in zip(lines, guesses, range(0, len(decks), size), strict=True):
            if decks[at]:
                self.names[line], self.named_decks[line] = name, decks[at : at + size]
        self.is_unread[list(self.names)] = False
