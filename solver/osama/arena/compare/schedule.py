"""Who plays which games when. Work goes out as one player on one chunk, and comes back as whole chunks, in order.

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
from typing import Any, NamedTuple

import numpy as np
from more_itertools import constrained_batches

from osama.arena.compare.ledger import Ledger
from osama.arena.compare.roster import Roster
from osama.arena.hosting.player import Player
from osama.arena.hosting.pool import MOST_HOSTS
from osama.arena.hosting.referee import ENTRIES_KEPT_LOADED
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.tally import play_and_rate
from osama.arena.terms import Terms
from osama.batch.runner import Workers
from osama.deals.batches import Batch, Deals
from osama.deals.deal import ErrorText
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Flags, Ints
from osama.game.rules import OPENING
from osama.solving.solver import Searcher

SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_CHUNKS = {10_000: 250, 20_000: 1000, 100_000: 5000, 500_000: 25_000, inf: 100_000}
"""The size of a chunk of random deals, up to so many games into the run. A run of a round number ends with one."""
_GAMES_BETWEEN_LOOKS = 250
_CHUNK_OF_GIVEN_DEALS = 500
_MOST_CHUNKS_IN_A_ROW, _MOST_GAMES_IN_A_ROW = 48, 200_000


@dataclass
class ChunkResults:
    """A chunk's deals, and how each player did on them."""

    deals: RandomDeals | Batch
    scorecards: dict[int, Scorecard] = field(default_factory=dict)  # by the player's place in the field
    winnable: Flags = field(default_factory=lambda: np.zeros(0, bool))  # of the games that were solved

    @property
    def size(self) -> int:
        return len(self.deals) if isinstance(self.deals, Batch) else self.deals.count

    @property
    def errors(self) -> list[ErrorText]:
        return [bad.as_text() for bad in self.deals.errors.values()] if isinstance(self.deals, Batch) else []

    @cached_property
    def games(self) -> Ints:
        """The numbers of the deals that were read."""
        rows = np.flatnonzero(self.deals.decks[:, 0]) if isinstance(self.deals, Batch) else np.arange(self.size)
        return self.deals.first + rows


class Waiting(NamedTuple):
    """A report of a comparison's progress, in the games of all its strategies together."""

    games: int  # so far, with those that a retired strategy is spared
    total: int | None  # None if the deals are not random ones
    share: float | None
    name: str  # of the strategy whose games the run is waiting for


class Schedule:
    def __init__(
        self,
        roster: Roster,
        deals: Deals,
        terms: Terms,
        ledger: Ledger | None,
        is_sequential: bool,
        waiting: Callable[[Waiting], None] | None,
    ) -> None:
        self._roster, self._deals, self._terms, self._ledger = roster, deals, terms, ledger
        self._is_sequential, self._waiting = is_sequential, waiting
        self._stopped: set[int] = set()  # results come in order, so work not yet done is for later games
        # A field is large if its players cannot all stay loaded.
        entries = sum(bool(player.plugin.entry) for player in roster.players)
        self._is_large = len(roster.players) > MOST_HOSTS or entries > ENTRIES_KEPT_LOADED

    def results(self, done: int, out: set[int], workers: Workers) -> Generator[ChunkResults, None, None]:
        """Of the chunks after the first `done` deals. A player that has stopped may have scorecards in later ones."""
        self._stopped |= out
        sent: deque[tuple[ChunkResults, int | None]] = deque()
        reached = [done] * len(self._roster.players)  # the deals that each has been through

        def work() -> Iterator[Callable[[], Any]]:
            for results, place, task in self._work(done):
                sent.append((results, place))
                if len(sent) == 1:
                    self._report(reached, place)
                yield task

        with closing(workers.map(call, work())) as answers:
            for answer in answers:
                results, place = sent.popleft()
                if place is None:  # the solving, which is the last of a chunk's work
                    results.winnable = answer
                    self._stopped |= {place for place, scorecard in results.scorecards.items() if scorecard.stopped}
                    yield results
                elif answer is not None:
                    self._keep(results, place, answer)
                    reached[place] += results.size
                if sent:
                    self._report(reached, sent[0][1])

    def _report(self, reached: list[int], awaited: int | None) -> None:
        """Results are taken in order, so the first that is still out is the one that holds the run up."""
        if self._waiting and awaited is not None:
            players, furthest = self._roster.players, max(reached)
            games = sum(furthest if place in self._stopped else deals for place, deals in enumerate(reached))
            total = self._deals.count * len(players) if isinstance(self._deals, RandomDeals) else None
            self._waiting(Waiting(games, total, self._deals.share_done(games // len(players)), players[awaited].name))

    def _work(self, done: int) -> Iterator[tuple[ChunkResults, int | None, Callable[[], Any]]]:
        for chunks in self._chunks_in_a_row(done):
            for place, player in enumerate(self._roster.players):
                for results in chunks:
                    if place in self._stopped or not len(results.games):
                        continue
                    if scorecard := self._kept(player, results):
                        yield results, place, partial(_as_it_is, scorecard)
                        if scorecard.stopped:
                            break
                        continue
                    yield results, place, partial(_play, player, self._terms, results.deals, self._stopped, place)
            for results in chunks:
                yield results, None, partial(_solve, self._terms, results.deals)

    def _chunks_in_a_row(self, done: int) -> Iterator[tuple[ChunkResults, ...]]:
        """The chunks that each player takes before the next does.

        A few let one slow player among quick ones keep every core busy. In a large field each takes many, so as to
        be loaded seldom.
        """
        count = _MOST_CHUNKS_IN_A_ROW if self._is_large else 1 + len(self._roster.players) // 4
        chunks = map(ChunkResults, self._chunks(done))
        return constrained_batches(chunks, _MOST_GAMES_IN_A_ROW, count, lambda results: results.size)

    def _kept(self, player: Player, results: ChunkResults) -> Scorecard | None:
        if self._ledger is None:
            return None
        return self._ledger.find(player, results.deals, results.games, _is_spot_checked(player))

    def _keep(self, results: ChunkResults, place: int, scorecard: Scorecard) -> None:
        player = self._roster.players[place]
        if scorecard.is_reused:
            self._roster.prints.note_reused(player.name, results.games[: len(scorecard.games)])
        elif self._ledger:
            self._ledger.add(player, results.deals, results.games, scorecard)
        if place not in self._stopped:
            results.scorecards[place] = self._roster.prints.take(player.name, scorecard)
        if scorecard.stopped:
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


def _is_spot_checked(player: Player) -> bool:
    return not player.plugin.is_built_in


def _as_it_is(scorecard: Scorecard) -> Scorecard:
    """One from the ledger still takes its turn, so that the logs stay in the order of the games."""
    return scorecard


def _play(player: Player, terms: Terms, deals: RandomDeals | Batch, stopped: set[int], place: int) -> Scorecard | None:
    """None if the player was stopped in an earlier chunk while this one waited. That only saves work."""
    if place in stopped:
        return None
    return play_and_rate(player, terms, terms.chunk(deals.load()), _is_spot_checked(player)).in_brief()


def _solve(terms: Terms, deals: RandomDeals | Batch) -> Flags:
    last = terms.first_game + SOLVED_GAMES - 1
    if deals.first > last:
        return np.zeros(0, bool)
    chunk = terms.chunk(deals.load())
    _, removals = Searcher(terms.rules).lines(chunk.decks[chunk.numbers <= last], OPENING)
    return np.asarray(removals == len(terms.rules.deck) // 3)
