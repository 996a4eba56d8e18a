"""Compare strategies on the same deals."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from osama.arena import counting
from osama.arena.comparison import Comparison
from osama.arena.counting import Tally
from osama.arena.hosting import rounds
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, name_of
from osama.arena.terms import Terms, deals_to_play, warn_of_failures
from osama.batch.build_id import build_id
from osama.batch.output import Progress
from osama.batch.records import Format, Record, as_text, record_of
from osama.batch.runner import Output, RunOptions, Task, check_options, run
from osama.deals.batches import Batch, Deals
from osama.deals.listed import DealsLike
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.errors import MalformedError
from osama.game.defaults import GAMES, MARGIN, MAX_PASSES, SEED, SEQUENTIAL_GAMES, TIME_LIMIT
from osama.game.rules import OPENING, Rules
from osama.game.words import printable
from osama.solving.solver import Searcher

SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_GAMES_BETWEEN_LOOKS = 250


def compare(
    strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike],
    games: int | None = None,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    sequential: bool = False,
    margin: float = MARGIN,
    output: Output = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play every strategy on the same random games, 10,000 by default, or on `deals`.

    Reshuffles depend only on the seed, the game, the pass and the end-state key, so results do not depend
    on the number of workers, unless a game runs over `time_limit` seconds. A strategy that fails in play costs
    only itself, and gives a StrategyWarning; one that cannot be loaded raises StrategyError. `output` takes a
    record of each game (.jsonl or .csv) or just the summary (.json), and makes the run resumable.

    A `sequential` comparison stops once each strategy is shown to be ahead of the next, or within `margin`
    points of it. `games` is then the most, and by default a million.
    """
    check_options(options)
    games = games if games is not None else SEQUENTIAL_GAMES if sequential else GAMES
    deals = deals_to_play(games, seed, rules, deals)
    if not isinstance(strategies, list | tuple | Mapping) or not strategies:
        raise MalformedError("give the strategies as a list, or as a dict by name")
    if sequential and len(strategies) < 2:
        raise MalformedError("a sequential comparison needs at least two strategies")
    terms = Terms.of(deals, seed, max_passes, time_limit)
    with ExitStack() as stack:
        players = [stack.enter_context(closing(player)) for player in _players(strategies, deals.rules)]
        result = compare_hosted(players, deals, terms, output, margin if sequential else None, **options)
    for each in result.standings:
        if each.errors:
            warn_of_failures(each.name, each.errors, str(each.failures[0]))
    return result


def compare_hosted(
    players: list[HostedStrategy],
    deals: Deals,
    terms: Terms,
    output: Output = None,
    margin: float | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """`compare`, for strategies that are loaded. With a `margin` it is sequential."""
    task = _Compare(players, deals, terms, margin)
    return task.comparison(run(task, deals, output, **options))


def _players(strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike], rules: Rules) -> Iterator[HostedStrategy]:
    seen: list[tuple[str, StrategyLike]] = []
    for name, strategy in strategies.items() if isinstance(strategies, Mapping) else map(labelled, strategies):
        seen.append((name, strategy))
        namesakes, copies = sum(name == other for other, _ in seen), sum(strategy == other for _, other in seen)
        yield HostedStrategy(strategy, rules, name if namesakes == 1 else f"{name}#{namesakes}", copies)


def labelled(strategy: StrategyLike) -> tuple[str, StrategyLike]:
    """A strategy's name in reports, and the strategy. `new=mine.py:choose` gives it a label."""
    match = re.fullmatch(r"([\w -]+)=(.+)", strategy) if isinstance(strategy, str) else None
    is_label = match and not Path(match[0].partition(":")[0]).is_file()
    return (match[1], match[2]) if match and is_label else (name_of(strategy), strategy)


class _Played(NamedTuple):
    tally: Tally
    records: list[tuple[int | None, str]]  # if they are wanted: the player, and the text


class _Compare(Task[_Played, Tally]):
    default_format: Format = "json"
    columns = ("index", "strategy", "outcome", "passes", "cards_left", "name", "error")

    def __init__(self, players: list[HostedStrategy], deals: Deals, terms: Terms, margin: float | None) -> None:
        self._players, self._rules, self._terms, self._margin = players, deals.rules, terms, margin
        self._deals, self._last_solved = deals, deals.first_index + SOLVED_GAMES - 1
        self._build = " ".join([build_id(), *(player.sources.release_digest for player in players)])
        self._stopped_at: dict[int, int] = {}  # only to save work: `collect` decides retirement, in game order
        self._chunk_size = min(50_000, max(250, deals.count // 48)) if isinstance(deals, RandomDeals) else 500
        self._chunk_size = self._chunk_size if margin is None else _GAMES_BETWEEN_LOOKS

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_deals": None}  # which workers do not need, and which may hold open files

    def chunk_size(self, remote: bool) -> int:
        return self._chunk_size  # the same everywhere, since a strategy's state lasts for a chunk

    def options(self) -> dict[str, Any]:
        strategies = [[player.name, player.text, player.sources.digest] for player in self._players]
        sequential = {} if self._margin is None else {"margin": self._margin}
        return {"command": "compare", "strategies": strategies, **self._terms.options(), **sequential}

    def inputs(self) -> list[Path]:
        return [path for player in self._players for path in player.sources.named]

    def new_tally(self) -> Tally:
        return Tally()

    def change_since(self, tally: Tally) -> str | None:
        """Another release or other weights may play alike, so the first chunk is played again to see."""
        if not tally.players or tally.build == self._build:
            return None
        skip = tally.first_game - self._deals.first_index
        again = self.work(next(self._deals.chunks(self._chunk_size, skip)).load(), None).tally.players
        changed = (place for place in again.keys() - tally.retired if again[place].trace != tally.players[place].trace)
        return next((f"{printable(self._players[place].name)} now plays differently" for place in changed), None)

    def work(self, batch: Batch, format: Format | None) -> _Played:
        round = self._terms.round(batch)
        decks, numbers = round.decks, round.numbers
        scores = {}
        for place, player in enumerate(self._players):
            if len(decks) and self._stopped_at.get(place, batch.first) >= batch.first:
                scores[place] = player.play(round)
                if scores[place].stopped:
                    self._stopped_at = self._stopped_at | {place: batch.first}
        _, removals = Searcher(self._rules).lines(decks[numbers <= self._last_solved], OPENING)
        failures = {place: self._terms.failures(self._players[place], batch, each) for place, each in scores.items()}
        players = counting.count(scores, failures, numbers, removals == decks.shape[1] // 3, self._rules)
        records = self._records(batch, numbers, scores) if format in ("jsonl", "csv") else ()
        by_game = sorted(records, key=lambda pair: pair[1]["index"])
        texts = [(place, as_text([record], format or "csv", self.columns)) for place, record in by_game]
        return _Played(Tally(players, batch.first, self._build), texts)

    def collect(self, result: _Played, tally: Tally) -> bytes:
        gone = tally.retired
        tally.add(result.tally)
        self._stopped_at = self._stopped_at | dict.fromkeys(tally.retired, 0)
        return "".join(text for place, text in result.records if place not in gone).encode()

    def has_seen_enough(self, progress: Progress[Tally]) -> bool:
        return self._margin is not None and progress.read > 0 and not self.comparison(progress).needs_more_games

    def footer(self, progress: Progress[Tally], format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress[Tally]) -> Comparison:
        tallies = progress.tally.players or counting.no_games(len(self._players), self._rules)
        seed, max_passes, anytime = self._terms.seed, self._terms.max_passes, self._margin is not None
        standings = tuple(
            counting.standing(tallies[place], player, max_passes, anytime) for place, player in enumerate(self._players)
        )
        differences = counting.differences(tallies, standings, anytime)
        return Comparison(
            progress.read, seed, self._rules, max_passes, progress.unread, standings, differences, self._margin
        )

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
