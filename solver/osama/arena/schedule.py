"""Who plays which games when. Work goes out as one strategy on one chunk, and comes back as whole chunks, in order.

A strategy starts each chunk from the state that it had when it was loaded. So where the chunks begin depends on
nothing but the games' places in the run: not on the workers, nor on how many games there are.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from operator import call
from typing import Any

import numpy as np
from more_itertools import constrained_batches
from numpy.typing import NDArray

from osama.arena.field import Field
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.hosts import MOST_HOSTS
from osama.arena.scorecards import Scorecard, play_chunk
from osama.arena.terms import Terms
from osama.batch.runner import Advance, Crew
from osama.deals.batches import Batch, Deals
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.game.rules import OPENING
from osama.solving.solver import Searcher

SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_CHUNKS = {10_000: 250, 20_000: 1000, 100_000: 5000, 500_000: 25_000, inf: 100_000}
"""The size of a chunk of random deals, up to so many games into the run. A run of a round number ends with one."""
_GAMES_BETWEEN_LOOKS = 250
_CHUNK_OF_GIVEN_DEALS = 500
_CHUNKS_IN_A_CROWD, _MOST_GAMES_A_SITTING = 48, 200_000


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
    def __init__(self, field: Field, deals: Deals, terms: Terms, is_sequential: bool) -> None:
        self._field, self._deals, self._terms, self._is_sequential = field, deals, terms, is_sequential
        self._stopped: set[int] = set()  # results come in order, so work not yet done is for later games
        self._is_crowded = len(field.players) > MOST_HOSTS

    def tables(self, done: int, retired: set[int], crew: Crew) -> Generator[Table, None, None]:
        """The chunks after the first `done` deals. A player that has stopped may still have cards in later ones."""
        self._stopped |= retired
        sent: deque[tuple[Table, int | None]] = deque()
        played = 0.0  # of the deals after those done, as an average over the players

        def work() -> Iterator[Callable[[], Any]]:
            for table, place, task in self._work(done):
                sent.append((table, place))
                yield task

        with closing(crew.map(call, work())) as results:
            for result in results:
                table, place = sent.popleft()
                if place is None:  # the solving, which is the last of a table's work
                    table.winnable, done, played = result, done + table.size, 0
                    self._stopped |= {place for place, card in table.cards.items() if card.stopped}
                    yield table
                elif result is not None:
                    self._keep(table, place, result)
                    played += table.size / len(self._field.players)
                    if self._is_crowded and crew.watch:  # or it would seem to stand still until the last had played
                        crew.watch(Advance(done, self._deals.share_done(done + int(played)), ()))

    def _work(self, done: int) -> Iterator[tuple[Table, int | None, Callable[[], Any]]]:
        for tables in self._sittings(done):
            for place, player in enumerate(self._field.players):
                for table in tables:
                    if place in self._stopped or not len(table.games):
                        continue
                    if card := self._kept(player, table):
                        table.cards[place] = card
                        if card.stopped:
                            break
                        continue
                    self._field.load(player)
                    yield table, place, partial(_play, player, self._terms, table.deals, self._stopped, place)
            for table in tables:
                yield table, None, partial(_solve, self._terms, table.deals)

    def _sittings(self, done: int) -> Iterator[tuple[Table, ...]]:
        """The chunks that each player takes in a row.

        A few let one slow player among quick ones keep every core busy. In a field too large for all to stay
        loaded, each takes many, so as to be loaded seldom.
        """
        chunks = _CHUNKS_IN_A_CROWD if self._is_crowded else 1 + len(self._field.players) // 4
        tables = map(Table, self._chunks(done))
        return constrained_batches(tables, _MOST_GAMES_A_SITTING, chunks, lambda table: table.size)

    def _kept(self, player: HostedStrategy, table: Table) -> Scorecard | None:
        account = self._field.accounts.get(player.name)
        return account.find(table.deals, self._terms.games_to_rate(player, table.games)) if account else None

    def _keep(self, table: Table, place: int, card: Scorecard) -> None:
        player = self._field.players[place]
        if account := self._field.accounts.get(player.name):
            account.add(player, table.deals, len(table.games), card)
        if place not in self._stopped:
            self._field.prints.add(player.name, card.printed)
        table.cards[place] = replace(card, printed="")
        if card.stopped:
            self._stopped.add(place)

    def _chunks(self, done: int) -> Iterator[RandomDeals | Batch]:
        deals = self._deals
        if not isinstance(deals, RandomDeals):
            size = _GAMES_BETWEEN_LOOKS if self._is_sequential else _CHUNK_OF_GIVEN_DEALS
            yield from (chunk.load() for chunk in deals.chunks(size, done))
            return
        while done < deals.count:
            size = _GAMES_BETWEEN_LOOKS if self._is_sequential else _CHUNKS[min(end for end in _CHUNKS if done < end)]
            count = min(size - done % size, deals.count - done)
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
