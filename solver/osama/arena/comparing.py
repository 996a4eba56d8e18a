"""Compare strategies on the same deals."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from osama.arena import counting
from osama.arena.counting import Tally
from osama.arena.hosting import rounds
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, name_of
from osama.arena.hosting.rounds import Round
from osama.arena.standings import Comparison
from osama.batch.build_id import build_id
from osama.batch.output import Progress
from osama.batch.records import Format, Record, as_text, header_for, record_of
from osama.batch.runner import Output, RunOptions, Task, run
from osama.deals.batches import Batch, Deals
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.engine.seeds import check_seed
from osama.errors import MalformedError
from osama.game.defaults import GAMES, MAX_PASSES, SEED, TIME_LIMIT
from osama.game.rules import OPENING, STANDARD, Rules
from osama.game.words import printable
from osama.solving.solver import Searcher

SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_COLUMNS = ("index", "strategy", "outcome", "passes", "cards_left", "name", "error")


def compare(
    strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike],
    games: int = GAMES,
    seed: int = SEED,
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
        players = [stack.enter_context(closing(player)) for player in _players(strategies, deals.rules)]
        task = _Compare(players, deals, check_seed(seed), max_passes, time_limit)
        return task.comparison(run(task, deals, output, **options))


def _players(strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike], rules: Rules) -> Iterator[HostedStrategy]:
    named = strategies.items() if isinstance(strategies, Mapping) else [(name_of(each), each) for each in strategies]
    seen: list[tuple[str, StrategyLike]] = []
    for name, strategy in named:
        seen.append((name, strategy))
        namesakes, copies = sum(name == other for other, _ in seen), sum(strategy == other for _, other in seen)
        yield HostedStrategy(strategy, rules, name if namesakes == 1 else f"{name}#{namesakes}", copies)


class _Played(NamedTuple):
    tally: Tally
    records: list[tuple[int | None, str]]  # if they are wanted: the player, and the text


class _Compare(Task[_Played, Tally]):
    default_format: Format = "json"

    def __init__(
        self, players: list[HostedStrategy], deals: Deals, seed: int, max_passes: int, time_limit: float
    ) -> None:
        self._players, self._rules, self._from = players, deals.rules, deals.as_options()
        self._seed, self._max_passes, self._time_limit = seed, max_passes, time_limit
        self._deals = deals
        self._build = " ".join([build_id(), *(player.sources.release_digest for player in players)])
        self._stopped_at: dict[int, int] = {}  # only to save work: `collect` decides retirement, in game order
        self._chunk_size = min(50_000, max(250, deals.count // 48)) if isinstance(deals, RandomDeals) else 500

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_deals": None}  # which workers do not need, and which may hold open files

    def chunk_size(self, remote: bool) -> int:
        return self._chunk_size  # the same everywhere, since a strategy's state lasts for a chunk

    def options(self) -> dict[str, Any]:
        strategies = [[player.name, player.text, player.sources.digest] for player in self._players]
        limits = {"max passes": self._max_passes, "time limit": float(self._time_limit)}
        return {"command": "compare", "strategies": strategies, "seed": self._seed, **limits}

    def inputs(self) -> list[Path]:
        return [path for player in self._players for path in player.sources.named]

    def new_tally(self) -> Tally:
        return Tally()

    def change_since(self, tally: Tally) -> str | None:
        """Another release or other weights may play alike, so the first chunk is played again to see."""
        if not tally.players or tally.build == self._build:
            return None
        skip = tally.first_game - (self._deals.first if isinstance(self._deals, RandomDeals) else 1)
        again = self.work(next(self._deals.chunks(self._chunk_size, skip)).load(), None).tally.players
        changed = (place for place in again.keys() - tally.retired if again[place].trace != tally.players[place].trace)
        return next((f"{printable(self._players[place].name)} now plays differently" for place in changed), None)

    def header(self, format: Format) -> str:
        return header_for(format, _COLUMNS)

    def work(self, batch: Batch, format: Format | None) -> _Played:
        rows = np.flatnonzero(batch.decks[:, 0])
        decks, numbers = values_in(batch.decks[rows] if batch.errors else batch.decks), batch.first + rows
        round = Round(decks, numbers, self._rules, self._seed, self._max_passes, self._time_limit)
        scores = {}
        for place, player in enumerate(self._players):
            if len(rows) and self._stopped_at.get(place, batch.first) >= batch.first:
                scores[place] = player.play(round)
                if scores[place].stopped:
                    self._stopped_at = self._stopped_at | {place: batch.first}
        _, removals = Searcher(self._rules).lines(decks[numbers <= SOLVED_GAMES], OPENING)
        players = counting.count(scores, numbers, removals == decks.shape[1] // 3, self._rules)
        records = self._records(batch, numbers, scores) if format in ("jsonl", "csv") else ()
        texts = [(place, as_text([record], format or "csv", _COLUMNS)) for place, record in sorted(records, key=_index)]
        return _Played(Tally(players, batch.first, self._build), texts)

    def collect(self, result: _Played, tally: Tally) -> bytes:
        gone = tally.retired
        tally.add(result.tally)
        self._stopped_at = self._stopped_at | dict.fromkeys(tally.retired, 0)
        return "".join(text for place, text in result.records if place not in gone).encode()

    def footer(self, progress: Progress[Tally], format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress[Tally]) -> Comparison:
        tallies = progress.tally.players or counting.no_games(len(self._players), self._rules)
        standings = tuple(
            counting.standing(tallies[place], player, partial(self._replay, player))
            for place, player in enumerate(self._players)
        )
        run = progress.read, self._seed, self._rules, self._max_passes, progress.unread
        return Comparison(*run, standings, counting.differences(tallies, standings))

    def _records(self, batch: Batch, numbers: Ints, scores: dict[int, Scores]) -> Iterator[tuple[int | None, Record]]:
        yield from ((None, record_of(batch.first + row, batch.deal(row), {})) for row in batch.errors)
        for place, score in scores.items():
            for index, row in zip(numbers.tolist(), score.sheet.tolist(), strict=True):
                if row[rounds.OUTCOME]:
                    record = {
                        "index": index,
                        "strategy": self._players[place].name,
                        "outcome": rounds.OUTCOMES[row[rounds.OUTCOME]],
                        "passes": row[rounds.PASSES],
                        "cards_left": None if row[rounds.OUTCOME] == rounds.ERROR else row[rounds.FIRST_LEFT],
                    }
                    name = batch.name(index - batch.first)
                    yield place, record | ({"name": name} if name else {})

    def _replay(self, player: HostedStrategy, game: int) -> str:
        rules = self._rules
        if player.text is None:
            words = [player.name, f"game={game}", f"seed={self._seed}"]
            words += [f"rules=osama.{rules!r}"] if rules != STANDARD else []
            words += ["deals=deals"] if self._from else []
            words += [f"max_passes={self._max_passes}"] if self._max_passes != MAX_PASSES else []
            return f"osama.replay({', '.join(words)})"
        text = f"{player.text}#{player.copy}" if player.copy > 1 and "#" not in player.text else player.text
        words = ["osama", "replay", text, "--seed", str(self._seed), "--game", str(game), *self._from]
        words += ["--jokers"] if rules.jokers else []
        words += ["--targets", rules.totals] if rules.target != STANDARD.target else []
        words += ["--max-passes", str(self._max_passes)] if self._max_passes != MAX_PASSES else []
        words += ["--time-limit", f"{self._time_limit:g}"] if self._time_limit != TIME_LIMIT else []
        return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _index(pair: tuple[int | None, Record]) -> int:
    return int(pair[1]["index"])
