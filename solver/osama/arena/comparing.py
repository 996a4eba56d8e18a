"""Compare strategies on the same deals."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import combinations, permutations
from typing import Any, NamedTuple, Unpack

import numpy as np

from osama.arena import games as sheet
from osama.arena.entrant import Entrant, Scores, StrategyLike, name_of
from osama.arena.games import Round
from osama.arena.host import FAILURES_SHOWN
from osama.arena.standings import Comparison, Difference, Failure, Standing, rank_key
from osama.batch.output import Progress
from osama.batch.records import Format, Record, as_csv, as_jsonl
from osama.batch.runner import Output, RunOptions, Task, run
from osama.compositions import counts_of
from osama.deals.batches import Batch, Deals
from osama.deals.codes import VALUE
from osama.deals.shuffled import RandomDeals
from osama.errors import MalformedError
from osama.game.rules import OPENING, STANDARD, Rules
from osama.kernels import Ints
from osama.rulecard.card import RuleCard
from osama.search.solver import Searcher
from osama.seeds import check_seed
from osama.stats import Mean, Paired, Rate, holm

MAX_PASSES = 100
TIME_LIMIT = 10.0
SOLVED_GAMES = 100_000
"""Deals are solved, and fatal moves explained, in this many games at most: that takes longer than playing them."""

_MEASURES = ("wins", "first_pass_wins")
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
    if not strategies or isinstance(strategies, str) or max_passes < 1 or time_limit <= 0:
        raise MalformedError("a comparison needs a list of strategies, a pass or more, and some time for each game")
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
    numbers: Ints
    winnable: Any  # a flag for each of the first games, as far as they were solved
    scores: dict[int, Scores]  # by entrant
    names: Mapping[int, str]
    errors: Mapping[int, str]


class _Compare(Task[_Played]):
    default_format: Format = "json"

    def __init__(self, entrants: list[Entrant], deals: Deals, seed: int, max_passes: int, time_limit: float) -> None:
        self._entrants, self._rules, self._from = entrants, deals.rules, deals.as_options()
        self._seed, self._max_passes, self._time_limit = seed, max_passes, time_limit
        self._stopped_at: dict[int, int] = {}  # only to save work: `collect` decides retirement, in game order
        self.chunk_size = min(50_000, max(250, deals.count // 48)) if isinstance(deals, RandomDeals) else 500

    def options(self) -> dict[str, Any]:
        strategies = [[entrant.name, entrant.text, entrant.digest] for entrant in self._entrants]
        return {"command": "compare", "strategies": strategies, "seed": self._seed, "max passes": self._max_passes}

    def header(self, format: Format) -> str:
        return ",".join(_COLUMNS) + "\n" if format == "csv" else ""

    def work(self, batch: Batch, format: Format | None) -> _Played:
        rows = np.flatnonzero(batch.decks[:, 0])
        decks, numbers = VALUE.take(batch.decks[rows] if batch.errors else batch.decks), batch.first + rows
        round = Round(decks, numbers, self._rules, self._seed, self._max_passes, self._time_limit)
        scores = {}
        for place, entrant in enumerate(self._entrants):
            if len(rows) and self._stopped_at.get(place, batch.first) >= batch.first:
                scores[place] = entrant.play(round)
                if scores[place].stopped:
                    self._stopped_at[place] = batch.first
        _, removals = Searcher(self._rules).lines(decks[numbers <= SOLVED_GAMES], OPENING)
        return _Played(numbers, removals == decks.shape[1] // 3, scores, batch.names, batch.errors)

    def collect(self, result: _Played, progress: Progress, format: Format | None) -> bytes:
        retired = {place for place, kind, _, _ in progress.remarks if kind == "retired"}
        self._stopped_at.update(dict.fromkeys(retired, 0))
        scores = {place: score for place, score in result.scores.items() if place not in retired}
        played, won = {}, {}
        for place, score in scores.items():
            outcomes, passes = score.sheet[:, sheet.OUTCOME], score.sheet[:, sheet.PASSES]
            played[place] = count = int(np.count_nonzero(outcomes))
            won[place] = (wins := outcomes == sheet.WON), wins & (passes == 1)
            _count(progress.tally, f"{place} outcome", outcomes[:count])
            _count(progress.tally, f"{place} passes", passes[wins])
            progress.tally[f"{place} winnable"] += int(result.winnable[:count].sum())
            progress.tally[f"{place} converted"] += int(won[place][1][: len(result.winnable)].sum())
            dead = score.sheet[: len(result.winnable)][outcomes[: len(result.winnable)] == sheet.LOST, sheet.DEAD_KEY]
            causes = RuleCard.shipped(self._rules).objections(counts_of(dead)) if len(dead) else Counter()
            progress.tally.update({f"{place} left {cause}": games for cause, games in causes.items()})
            _remark(progress.remarks, place, score, result.numbers[:count])
        for one, other in permutations(scores, 2):
            both = min(played[one], played[other])
            progress.tally[f"{one} with {other}"] += both
            for measure, ours, theirs in zip(_MEASURES, won[one], won[other], strict=True):
                progress.tally[f"{one} over {other} {measure}"] += int(np.count_nonzero(ours[:both] > theirs[:both]))
        if format not in ("jsonl", "csv"):
            return b""
        records = sorted(self._records(result, scores), key=lambda record: record["index"])
        return (as_jsonl(records) if format == "jsonl" else as_csv(records, _COLUMNS)).encode()

    def footer(self, progress: Progress, format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress) -> Comparison:
        tally = progress.tally
        standings = [self._standing(place, progress) for place in range(len(self._entrants))]
        ranked = sorted(range(len(standings)), key=lambda place: rank_key(standings[place]))
        pairs = {
            (standings[a].name, standings[b].name, measure): Paired(
                tally[f"{a} with {b}"], tally[f"{a} over {b} {measure}"], tally[f"{b} over {a} {measure}"]
            )
            for a, b in combinations(ranked, 2)
            for measure in _MEASURES
        }
        corrected = holm([paired.p_value for paired in pairs.values()])
        differences = (Difference(*names, pairs[names], p) for names, p in zip(pairs, corrected, strict=True))
        run = tally["deals"], self._seed, self._rules, self._max_passes, tally["unread"]
        return Comparison(*run, tuple(standings), tuple(differences))

    def _standing(self, place: int, progress: Progress) -> Standing:
        tally, entrant = progress.tally, self._entrants[place]
        _, won, lost, stalled, errors = (tally[f"{place} outcome {code}"] for code in range(len(sheet.OUTCOMES)))
        played = won + lost + stalled + errors
        won_in = dict(sorted((int(passes), count) for passes, count in progress.counts(f"{place} passes ").items()))
        remarks = [(kind, game, text) for whose, kind, game, text in progress.remarks if whose == place]
        return Standing(
            name=entrant.name,
            sees=entrant.sees,
            wins=Rate(won, played),
            first_pass_wins=Rate(won_in.get(1, 0), played),
            passes=Mean(won, *(sum(count * passes**power for passes, count in won_in.items()) for power in (1, 2))),
            won_in=won_in,
            converted=Rate(tally[f"{place} converted"], tally[f"{place} winnable"]),
            lost=lost,
            fatal_causes=dict(sorted(progress.counts(f"{place} left ").items(), key=lambda item: (-item[1], item[0]))),
            stalled=stalled,
            errors=errors,
            failures=tuple(
                Failure(game, text, self._replay(entrant, game)) for kind, game, text in remarks if kind == "failure"
            ),
            retired=next((f"at game {game:,}: it {text}" for kind, game, text in remarks if kind == "retired"), None),
        )

    def _records(self, result: _Played, scores: dict[int, Scores]) -> Iterator[Record]:
        yield from ({"index": index, "error": error} for index, error in result.errors.items())
        for place, score in scores.items():
            for index, row in zip(result.numbers.tolist(), score.sheet.tolist(), strict=True):
                if row[sheet.OUTCOME]:
                    yield {
                        "index": index,
                        "strategy": self._entrants[place].name,
                        "outcome": sheet.OUTCOMES[row[sheet.OUTCOME]],
                        "passes": row[sheet.PASSES],
                        "cards_left": None if row[sheet.OUTCOME] == sheet.ERROR else row[sheet.FIRST_LEFT],
                        **({"name": result.names[index]} if index in result.names else {}),
                    }

    def _replay(self, entrant: Entrant, game: int) -> str:
        if entrant.text is None:
            return f"osama.replay({entrant.name}, game={game}, seed={self._seed})"
        text = entrant.text + f"#{entrant.copy}" * (entrant.copy > 1 and "#" not in entrant.text)
        words = ["osama", "replay", text, "--seed", str(self._seed), "--game", str(game), *self._from]
        words += ["--jokers"] * self._rules.jokers + ["--targets", self._rules.totals] * (self._rules.target != 10)
        words += ["--max-passes", str(self._max_passes)] * (self._max_passes != MAX_PASSES)
        return shlex.join(words + ["--time-limit", f"{self._time_limit:g}"] * (self._time_limit != TIME_LIMIT))


def _count(tally: Counter[str], prefix: str, numbers: Ints) -> None:
    tally.update({f"{prefix} {number}": count for number, count in enumerate(np.bincount(numbers).tolist()) if count})


def _remark(remarks: list[Any], place: int, score: Scores, numbers: Ints) -> None:
    """Keep a strategy's first few failures, the one that stopped it, and its retirement."""
    for row, text in score.failures.items():
        fatal = score.stopped and row == len(numbers) - 1
        if fatal or sum(remark[:2] == [place, "failure"] for remark in remarks) < FAILURES_SHOWN:
            remarks.append([place, "failure", int(numbers[row]), text])
    if score.stopped:
        remarks.append([place, "retired", int(numbers[-1]), score.stopped])
