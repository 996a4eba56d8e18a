"""Compare strategies on the same deals."""

import json
import shlex
import subprocess
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from osama.arena import counting
from osama.arena import games as sheet
from osama.arena.entrant import Entrant, StrategyLike, name_of
from osama.arena.games import Round
from osama.arena.host_process import Scores
from osama.arena.standings import Comparison
from osama.batch.output import Progress
from osama.batch.records import Format, Record, as_text, header_for, record_of
from osama.batch.runner import Output, RunOptions, Task, run
from osama.deals.batches import Batch, Deals
from osama.deals.codes import VALUE
from osama.deals.shuffled import RandomDeals
from osama.edition import edition
from osama.errors import MalformedError
from osama.game.rules import OPENING, STANDARD, Rules
from osama.kernels import Ints
from osama.search.solver import Searcher
from osama.seeds import check_seed
from osama.words import printable

MAX_PASSES = 100
TIME_LIMIT = 10.0
SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_COLUMNS = ("index", "strategy", "outcome", "passes", "cards_left", "name", "error")


def compare(
    strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike],
    games: int = 10_000,
    seed: int = 1,
    *,
    rules: Rules = STANDARD,
    deals: Deals | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    output: Output = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play every strategy on the same random games, or on `deals` under their own rules.

    Reshuffles depend only on the seed, the game, the pass and the end-state key, so results do not depend
    on the number of workers, unless a game runs over `time_limit` seconds. A strategy that fails in play
    costs only itself; one that cannot be loaded raises StrategyError. `output` takes a record of each game
    (.jsonl or .csv) or just the summary (.json), and makes the run resumable.
    """
    deals = RandomDeals(games, seed, rules) if deals is None else deals
    if not isinstance(strategies, list | tuple | Mapping) or not strategies:
        raise MalformedError("give the strategies as a list, or as a dict by name")
    with ExitStack() as stack:
        entrants = [stack.enter_context(closing(entrant)) for entrant in _entrants(strategies, deals.rules)]
        task = _Compare(entrants, deals, check_seed(seed), max_passes, time_limit)
        return task.comparison(run(task, deals, output, **options))


def _entrants(strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike], rules: Rules) -> Iterator[Entrant]:
    named = strategies.items() if isinstance(strategies, Mapping) else [(name_of(each), each) for each in strategies]
    seen: list[tuple[str, StrategyLike]] = []
    for name, strategy in named:
        seen.append((name, strategy))
        namesakes, copies = sum(name == other for other, _ in seen), sum(strategy == other for _, other in seen)
        yield Entrant(strategy, rules, name if namesakes == 1 else f"{name}#{namesakes}", copies)


class _Played(NamedTuple):
    counts: counting.Counts
    records: list[tuple[int | None, str]]  # if they are wanted: the entrant, and the text
    first: int  # game
    traces: dict[int, int]  # for each entrant, a hash of all its choices


class _Compare(Task[_Played]):
    default_format: Format = "json"

    def __init__(self, entrants: list[Entrant], deals: Deals, seed: int, max_passes: int, time_limit: float) -> None:
        self._entrants, self._rules, self._from = entrants, deals.rules, deals.as_options()
        self._seed, self._max_passes, self._time_limit = seed, max_passes, time_limit
        self._deals, self._first = deals, deals.first if isinstance(deals, RandomDeals) else 1
        self._build = [edition(), *(entrant.sources.release_digest for entrant in entrants)]
        self._stopped_at: dict[int, int] = {}  # only to save work: `collect` decides retirement, in game order
        self._chunk_size = min(50_000, max(250, deals.count // 48)) if isinstance(deals, RandomDeals) else 500

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_deals": None}  # which workers do not need, and which may hold open files

    def chunk_size(self, remote: bool) -> int:
        return self._chunk_size  # the same everywhere, since a strategy's state lasts for a chunk

    def options(self) -> dict[str, Any]:
        strategies = [[entrant.name, entrant.text, entrant.sources.digest] for entrant in self._entrants]
        limits = {"max passes": self._max_passes, "time limit": float(self._time_limit)}
        return {"command": "compare", "strategies": strategies, "seed": self._seed, **limits}

    def inputs(self) -> list[Path]:
        return [path for entrant in self._entrants for path in entrant.sources.named]

    def change_since(self, progress: Progress) -> str | None:
        """Another release or other weights may play alike, so the first chunk is played again to see."""
        if progress.marks.get("build", self._build) == self._build:
            return None
        chunk = next(self._deals.chunks(self._chunk_size, progress.marks["from"]))
        for place, trace in self.work(chunk.load(), None).traces.items():
            if trace != progress.marks["traces"].get(str(place)) and place not in counting.retired(progress):
                return f"{printable(self._entrants[place].name)} now plays differently"
        return None

    def header(self, format: Format) -> str:
        return header_for(format, _COLUMNS)

    def work(self, batch: Batch, format: Format | None) -> _Played:
        rows = np.flatnonzero(batch.decks[:, 0])
        decks, numbers = VALUE.take(batch.decks[rows] if batch.errors else batch.decks), batch.first + rows
        round = Round(decks, numbers, self._rules, self._seed, self._max_passes, self._time_limit)
        scores = {}
        for place, entrant in enumerate(self._entrants):
            if len(rows) and self._stopped_at.get(place, batch.first) >= batch.first:
                scores[place] = entrant.play(round)
                if scores[place].stopped:
                    self._stopped_at = self._stopped_at | {place: batch.first}
        _, removals = Searcher(self._rules).lines(decks[numbers <= SOLVED_GAMES], OPENING)
        counts = counting.count(scores, numbers, removals == decks.shape[1] // 3, self._rules)
        traces = {place: zlib.crc32(score.sheet.data) for place, score in scores.items()}
        if format not in ("jsonl", "csv"):
            return _Played(counts, [], batch.first, traces)
        records = sorted(self._records(batch, numbers, scores), key=lambda pair: pair[1]["index"])
        return _Played(
            counts, [(place, as_text([record], format, _COLUMNS)) for place, record in records], batch.first, traces
        )

    def collect(self, result: _Played, progress: Progress, format: Format | None) -> bytes:
        if result.traces and not progress.marks:
            traces = {str(place): trace for place, trace in result.traces.items()}
            progress.marks = {"build": self._build, "from": result.first - self._first, "traces": traces}
        gone = counting.retired(progress)
        result.counts.add_to(progress)
        self._stopped_at = self._stopped_at | dict.fromkeys(counting.retired(progress), 0)
        return "".join(text for place, text in result.records if place not in gone).encode()

    def footer(self, progress: Progress, format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress) -> Comparison:
        standings = tuple(
            counting.standing(progress, place, entrant, partial(self._replay, entrant))
            for place, entrant in enumerate(self._entrants)
        )
        run = progress.tally["deals"], self._seed, self._rules, self._max_passes, progress.tally["unread"]
        return Comparison(*run, standings, counting.differences(progress.tally, standings))

    def _records(self, batch: Batch, numbers: Ints, scores: dict[int, Scores]) -> Iterator[tuple[int | None, Record]]:
        yield from ((None, record_of(batch.first + row, batch.deal(row), {})) for row in batch.errors)
        for place, score in scores.items():
            for index, row in zip(numbers.tolist(), score.sheet.tolist(), strict=True):
                if row[sheet.OUTCOME]:
                    record = {
                        "index": index,
                        "strategy": self._entrants[place].name,
                        "outcome": sheet.OUTCOMES[row[sheet.OUTCOME]],
                        "passes": row[sheet.PASSES],
                        "cards_left": None if row[sheet.OUTCOME] == sheet.ERROR else row[sheet.FIRST_LEFT],
                    }
                    name = batch.name(index - batch.first)
                    yield place, record | ({"name": name} if name else {})

    def _replay(self, entrant: Entrant, game: int) -> str:
        if entrant.text is None:
            options = [f"rules=osama.{self._rules!r}"] * (self._rules != STANDARD) + ["deals=deals"] * bool(self._from)
            options += [f"max_passes={self._max_passes}"] * (self._max_passes != MAX_PASSES)
            return f"osama.replay({', '.join([entrant.name, f'game={game}', f'seed={self._seed}', *options])})"
        text = entrant.text + f"#{entrant.copy}" * (entrant.copy > 1 and "#" not in entrant.text)
        words = ["osama", "replay", text, "--seed", str(self._seed), "--game", str(game), *self._from]
        words += ["--jokers"] * self._rules.jokers + ["--targets", self._rules.totals] * (self._rules.target != 10)
        words += ["--max-passes", str(self._max_passes)] * (self._max_passes != MAX_PASSES)
        words += ["--time-limit", f"{self._time_limit:g}"] * (self._time_limit != TIME_LIMIT)
        return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
