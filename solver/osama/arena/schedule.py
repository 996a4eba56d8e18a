"""Who plays which games when. Work goes out as one strategy on one chunk, and comes back as whole chunks, in order.

A strategy starts each chunk from the state that it had when it was loaded. So where the chunks begin depends on
nothing but the games' places in the run: not on the workers, nor on how many games there are.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import call
from typing import Any

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.scorecards import Scorecard, play_chunk
from osama.arena.terms import Terms
from osama.batch.runner import Crew
from osama.deals.batches import Batch, Deals
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.game.rules import OPENING
from osama.solving.solver import Searcher

SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_SMALLEST_CHUNK, _LARGEST_CHUNK = 250, 50_000
_GAMES_TO_GROW = 12_000  # chunks of random deals grow by the smallest size after each so many games
_CHUNK_OF_GIVEN_DEALS = 500


@dataclass
class Table:
    """A chunk of deals, and how each strategy did on it."""

    deals: RandomDeals | Batch
    cards: dict[int, Scorecard] = field(default_factory=dict)  # by the player's place in the list
    winnable: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))  # of the games that were solved

    @property
    def size(self) -> int:
        return len(self.deals) if isinstance(self.deals, Batch) else self.deals.count

    @property
    def errors(self) -> list[str]:
        return [bad.error for bad in self.deals.errors.values()] if isinstance(self.deals, Batch) else []

    @cached_property
    def games(self) -> Ints:
        """The numbers of the deals that were read."""
        rows = np.flatnonzero(self.deals.decks[:, 0]) if isinstance(self.deals, Batch) else np.arange(self.size)
        return self.deals.first + rows


class Schedule:
    def __init__(self, players: list[HostedStrategy], deals: Deals, terms: Terms, is_sequential: bool) -> None:
        self._players, self._deals, self._terms, self._is_sequential = players, deals, terms, is_sequential
        self._stopped: set[int] = set()  # results come in order, so work not yet done is for later games

    def tables(self, done: int, retired: set[int], crew: Crew) -> Generator[Table, None, None]:
        """The chunks after the first `done` deals. A player that has stopped may still have cards in later ones."""
        self._stopped |= retired
        sent: deque[tuple[Table, int | None]] = deque()

        def work() -> Iterator[Callable[[], Any]]:
            for table, place, task in self._work(done):
                sent.append((table, place))
                yield task

        with closing(crew.map(call, work())) as results:
            for result in results:
                table, place = sent.popleft()
                if place is None:  # the solving, which is the last of a table's work
                    table.winnable = result
                    yield table
                elif result is not None:
                    table.cards[place] = result
                    if result.stopped:
                        self._stopped.add(place)

    def _work(self, done: int) -> Iterator[tuple[Table, int | None, Callable[[], Any]]]:
        """Each player takes a few chunks in a row, so that a slow one among quick ones still keeps every core busy."""
        for tables in chunked(map(Table, self._chunks(done)), 1 + len(self._players) // 4):
            for place, player in enumerate(self._players):
                for table in tables:
                    if len(table.games) and place not in self._stopped:
                        yield table, place, partial(_play, player, self._terms, table.deals, self._stopped, place)
            for table in tables:
                yield table, None, partial(_solve, self._terms, table.deals)

    def _chunks(self, done: int) -> Iterator[RandomDeals | Batch]:
        deals = self._deals
        if not isinstance(deals, RandomDeals):
            size = _SMALLEST_CHUNK if self._is_sequential else _CHUNK_OF_GIVEN_DEALS
            yield from (chunk.load() for chunk in deals.chunks(size, done))
            return
        while done < deals.count:
            size = _SMALLEST_CHUNK * (1 if self._is_sequential else 1 + done // _GAMES_TO_GROW)
            count = min(size, _LARGEST_CHUNK, deals.count - done)
            yield replace(deals, count=count, first=deals.first + done)
            done += count


def _play(
    player: HostedStrategy, terms: Terms, deals: RandomDeals | Batch, stopped: set[int], place: int
) -> Scorecard | None:
    """None if the player was stopped in an earlier chunk while this one waited. That only saves work."""
    return None if place in stopped else play_chunk(player, terms, deals.load())


def _solve(terms: Terms, deals: RandomDeals | Batch) -> NDArray[np.bool_]:
    last = terms.first_game + SOLVED_GAMES - 1
    if deals.first > last:
        return np.zeros(0, bool)
    round = terms.round(deals.load())
    _, removals = Searcher(terms.rules).lines(round.decks[round.numbers <= last], OPENING)
    return np.asarray(removals == len(terms.rules.deck) // 3)
