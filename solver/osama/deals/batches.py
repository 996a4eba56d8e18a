"""Deals in bulk: the form in which they travel to workers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from osama.deals.codes import decode
from osama.deals.deal import BadDeal, Deal
from osama.game.rules import Rules
from osama.kernels import Bytes


@dataclass(frozen=True)
class Batch:
    """Consecutive deals as rows of card codes. Names and errors are keyed by a deal's index."""

    first: int  # the index of the first deal; indexes count from 1
    decks: Bytes
    rules: Rules
    names: Mapping[int, str] = field(default_factory=dict)
    errors: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.decks)

    def __iter__(self) -> Iterator[Deal | BadDeal]:
        return map(self.deal, self.indexes)

    @property
    def indexes(self) -> range:
        return range(self.first, self.first + len(self))

    def deal(self, index: int) -> Deal | BadDeal:
        """The deal with this index."""
        if index in self.errors:
            return BadDeal(self.errors[index], self.names.get(index))
        return Deal(decode(self.decks[index - self.first]), self.rules, self.names.get(index))

    def part(self, start: int, stop: int) -> "Batch":
        """The rows from `start` up to `stop`."""
        indexes = self.indexes[start:stop]
        names = {index: name for index, name in self.names.items() if index in indexes}
        errors = {index: error for index, error in self.errors.items() if index in indexes}
        return Batch(indexes.start, self.decks[start:stop], self.rules, names, errors)

    def load(self) -> "Batch":
        return self


class Chunk(Protocol):
    """A batch, or the recipe for one that a worker can make itself."""

    def load(self) -> Batch: ...


class Deals(ABC):
    """A stream of deals. Iterating gives a Deal, or a BadDeal, for each."""

    rules: Rules

    @abstractmethod
    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        """The deals after the first `skip`, at most `size` at a time."""

    @abstractmethod
    def fingerprint(self) -> str | None:
        """Text that changes if the deals do, or None if they can be read only once."""

    @abstractmethod
    def share_done(self, done: int) -> float | None:
        """Roughly what share of all the deals the first `done` are, if that is known."""

    def as_options(self) -> list[str]:
        """The options, besides the seed and the rules, that give `replay` these deals."""
        return []

    def come_from(self, path: Path) -> bool:
        """Is this file, under any name, one that the deals are read from?"""
        return False

    def __iter__(self) -> Iterator[Deal | BadDeal]:
        for chunk in self.chunks(256):
            yield from chunk.load()
