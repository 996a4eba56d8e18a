"""Run the Clock programs over many games."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from osama.batch.runner import Advance
from osama.batch.stats import Paired, Rate
from osama.batch.workers import in_order
from osama.clock import programs
from osama.engine.kernels import Ints
from osama.engine.seeds import check_seed
from osama.errors import MalformedError
from osama.game.defaults import GAMES, SEED

PROGRAMS = ("arrays", "queues", "lazy counters", "one draw")
_CHUNK = 100_000

Watch = Callable[[Advance], None] | None


class ClockRun(NamedTuple):
    """One program's result. Arrays and queues play the same deals, those of `RandomDeals`."""

    program: str
    won: Rate
    seconds_per_game: float  # of one core


class Reshuffling(NamedTuple):
    """Games by their outcome as dealt, and with the face-down cards reshuffled in mid-game."""

    won_both: int
    won_only_as_dealt: int
    won_only_reshuffled: int
    lost_both: int

    @property
    def as_dealt(self) -> Rate:
        return Rate(self.won_both + self.won_only_as_dealt, sum(self))

    @property
    def reshuffled(self) -> Rate:
        return Rate(self.won_both + self.won_only_reshuffled, sum(self))

    @property
    def paired(self) -> Paired:
        """The win rate when reshuffled, minus the win rate as dealt."""
        return Paired(sum(self), self.won_only_reshuffled, self.won_only_as_dealt)


def simulate_clock(
    games: int = GAMES, seed: int = SEED, *, jobs: int | None = None, watch: Watch = None
) -> list[ClockRun]:
    """Play so many games with each of the four programs. Only the times depend on the machine or on `jobs`."""
    kernels = [partial(programs.play, program) for program in range(len(PROGRAMS))]
    counts, seconds = _tally(kernels, games, seed, jobs, watch)
    return [
        ClockRun(name, Rate(won, games), spent / games)
        for name, (_lost, won, *_), spent in zip(PROGRAMS, counts, seconds, strict=True)
    ]


def judge_clock(
    after: int, games: int = GAMES, seed: int = SEED, *, jobs: int | None = None, watch: Watch = None
) -> Reshuffling:
    """Play each deal twice: straight through, and with a judge who reshuffles after so many cards are turned."""
    if not 0 <= after <= programs.CARDS:
        raise MalformedError(f"the judge can reshuffle after 0 to {programs.CARDS} cards, not {after}")
    (counts,), _ = _tally([partial(programs.judge, after)], games, seed, jobs, watch)
    lost_both, only_reshuffled, only_as_dealt, won_both = counts
    return Reshuffling(won_both, only_as_dealt, only_reshuffled, lost_both)


def _tally(
    kernels: list["partial[None]"], games: int, seed: int, jobs: int | None, watch: Watch
) -> tuple[list[list[int]], list[float]]:
    """For each kernel, how often it gave each outcome, and the time it took."""
    if games < 1:
        raise MalformedError("a simulation needs at least one game")

    def play(numbers: range) -> Iterator[tuple[Ints, float]]:
        outcomes, memory = np.zeros(len(numbers), np.int64), np.zeros(programs.MEMORY, np.int64)
        for kernel in kernels:
            start = time.perf_counter()
            kernel(seed, numbers.start, memory, outcomes)
            spent = time.perf_counter() - start
            yield np.bincount(outcomes, minlength=4), spent

    check_seed(seed)
    list(play(range(0)))  # so that compiling is not timed
    counts, seconds = np.zeros((len(kernels), 4), np.int64), np.zeros(len(kernels))
    chunks = (range(first, min(first + _CHUNK, games + 1)) for first in range(1, games + 1, _CHUNK))
    for results in in_order(lambda numbers: list(play(numbers)), chunks, jobs):
        counts += [count for count, _ in results]
        seconds += [spent for _, spent in results]
        if watch:
            done = int(counts[0].sum())
            watch(Advance(done, done / games, ()))
    return counts.tolist(), seconds.tolist()
