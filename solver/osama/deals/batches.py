"""Deals in bulk: the form in which they travel to workers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from osama.deals.codes import decode
from osama.deals.deal import BadDeal, Deal
from osama.engine.kernels import Bytes
from osama.errors import MalformedError
from osama.game.rules import Rules


@dataclass(frozen=True)
class Batch:
    """Consecutive deals as rows of card codes."""

    decks: Bytes
    rules: Rules
    names: Sequence[str | None] = ()  # one for each row, or empty if no deal has a name
    errors: Mapping[int, BadDeal] = field(default_factory=dict)  # by row
    first: int = 1  # the index of the first deal; indexes count from 1
    files: Sequence[tuple[int, str | None]] = ()  # for each source, its first row and its file

    def __len__(self) -> int:
        return len(self.decks)

    def __iter__(self) -> Iterator[Deal | BadDeal]:
        return map(self.deal, range(len(self)))

    def by_file(self) -> Iterator[tuple[int, int, str | None]]:
        """For each source, the start and stop of its rows, and its file. That is None unless there are several."""
        starts = self.files or [(0, None)]
        stops = [*(start for start, _ in starts[1:]), len(self)]
        return ((start, stop, file) for (start, file), stop in zip(starts, stops, strict=True))

    def name(self, row: int) -> str | None:
        return self.names[row] if self.names else None

    def deal(self, row: int) -> Deal | BadDeal:
        if row in self.errors:
            return self.errors[row]
        return Deal(decode(self.decks[row]), self.rules, self.name(row))

    def part(self, start: int, stop: int) -> "Batch":
        errors = {row - start: error for row, error in self.errors.items() if start <= row < stop}
        return Batch(self.decks[start:stop], self.rules, self.names[start:stop], errors, self.first + start)

    def load(self) -> "Batch":
        return self


class Chunk(Protocol):
    """A batch, or the recipe for one that a worker can make itself."""

    def load(self) -> Batch: ...


class Part(Chunk, Protocol):
    """Deals that can be counted and divided before they are made."""

    def __len__(self) -> int: ...

    def part(self, start: int, stop: int) -> "Part":
        """The deals from row `start` up to `stop`."""


@dataclass(frozen=True)
class FromFile:
    """A part of one of several files."""

    deals: Part
    file: str

    def __len__(self) -> int:
        return len(self.deals)

    def part(self, start: int, stop: int) -> "FromFile":
        return FromFile(self.deals.part(start, stop), self.file)

    def load(self) -> Batch:
        return self.deals.load()


class _Joined(NamedTuple):
    first: int
    parts: list[Part]

    def load(self) -> Batch:
        batches = [part.load() for part in self.parts]
        names: list[str | None] = []
        errors: dict[int, BadDeal] = {}
        files: list[tuple[int, str | None]] = []
        last_file = None
        for part, batch in zip(self.parts, batches, strict=True):
            file = part.file if isinstance(part, FromFile) else None
            start = len(names)
            if not files or file != last_file:
                files.append((start, file))
            last_file = file
            errors |= {start + row: error for row, error in batch.errors.items()}
            names += batch.names or [None] * len(batch)
        decks = np.concatenate([batch.decks for batch in batches])
        return Batch(decks, batches[0].rules, names if any(names) else (), errors, self.first, files)


def in_chunks(parts: Iterable[Part], size: int, skip: int) -> Iterator[Chunk]:
    """The deals after the first `skip`, in chunks of one size however they were read."""
    first, room, passed = skip + 1, size, 0
    held: list[Part] = []
    for part in parts:
        start = max(0, skip - passed)
        while start < len(part):
            stop = min(len(part), start + room)
            held.append(part.part(start, stop))
            room -= stop - start
            start = stop
            if not room:
                yield _Joined(first, held)
                first += size
                room, held = size, []
        passed += len(part)
    if held:
        yield _Joined(first, held)


class Deals(ABC):
    """A stream of deals. Iterating gives a Deal, or a BadDeal, for each."""

    rules: Rules
    has_several_files = False

    @abstractmethod
    def chunks(self, size: int, skip: int = 0) -> Iterator[Chunk]:
        """The deals after the first `skip`, at most `size` at a time."""

    @property
    def first_index(self) -> int:
        """The index of the first deal. Records and games are numbered on from it."""
        return 1

    def fingerprint(self) -> str | None:
        """Text that changes if the deals do, or None if they can be read only once."""
        return None

    def share_done(self, done: int) -> float | None:
        """Roughly what share of all the deals the first `done` are, if that is known."""
        return None

    def under(self, rules: Rules) -> "Deals":
        """The same deals, to be played by other rules. Raises MalformedError if their rules cannot change."""
        raise MalformedError(f"these deals are for {self.rules}, and not for {rules}")

    def sources(self) -> Sequence[Any]:
        """The files that they are read from."""
        return ()

    def deal(self, number: int) -> Deal:
        """One of the deals, counting from 1. Raises MalformedError if it is not there, or was not read."""
        return self.deal_of_game(self.first_index + number - 1)

    def deal_of_game(self, index: int) -> Deal:
        """The deal that has this index in records and comparisons."""
        skip = index - self.first_index
        chunk = next(self.chunks(1, skip), None) if skip >= 0 else None
        if chunk is None:
            raise MalformedError(f"there is no game {index} among these deals")
        deal = chunk.load().deal(0)
        if isinstance(deal, BadDeal):
            raise deal.as_error()
        return deal

    def __iter__(self) -> Iterator[Deal | BadDeal]:
        for chunk in self.chunks(256):
            yield from chunk.load()
