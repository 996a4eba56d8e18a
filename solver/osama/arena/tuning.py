"""Search a strategy's parameters with Optuna, and judge the winner on games that the search never saw.

Trials are made one at a time, and each one's games are shared among the workers, so the search is the same for
any number of them. A resumed search makes the same trials again, and finds their scores already noted.
"""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from osama.arena.comparing import compare_hosted
from osama.arena.hosting import rounds
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike
from osama.arena.hosting.parameters import Between
from osama.arena.terms import Terms, warn_of_failures
from osama.arena.tuned import Trial, Tuning
from osama.batch.build_id import build_id
from osama.batch.cluster import on_cluster
from osama.batch.output import OutputFile, Progress, refuse_if_input
from osama.batch.runner import Advance
from osama.batch.workers import in_order
from osama.deals.batches import Chunk
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import WON
from osama.errors import MalformedError, OutputError, StrategyError
from osama.game.defaults import MAX_PASSES, SEED, TIME_LIMIT, TRIALS, TUNING_GAMES
from osama.game.rules import STANDARD, Rules

_STAGES = (16, 4, 1)  # a trial plays a sixteenth of the games, then a quarter, then all, unless it is dropped
_HELD_OUT_SHARE = 2


@dataclass
class _Scores:
    """By a setting and a stretch of games: the wins, the first-pass wins and the errors."""

    build: str
    known: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    failure: str = ""


def tune(
    strategy: StrategyLike,
    games: int = TUNING_GAMES,
    seed: int = SEED,
    *,
    trials: int = TRIALS,
    rules: Rules = STANDARD,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    output: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    resume: bool = False,
    watch: Callable[[Advance], None] | None = None,
) -> Tuning:
    """Find the setting of the parameters with ranges that wins most games, and then most first passes.

    A parameter that is given in the strategy's name stays fixed. Trials share the seed's first `games` games, and
    the winner then meets the defaults on twice as many after those. `output` (.json) makes the run resumable.
    """
    if games < 1 or trials < 1:
        raise MalformedError("a search needs at least one game and one trial")
    study = _new_study(seed)
    held_out = RandomDeals(_HELD_OUT_SHARE * games, seed, rules, first=games + 1)
    terms = Terms.of(held_out, seed, max_passes, time_limit)
    with ExitStack() as stack:
        player = stack.enter_context(closing(HostedStrategy(strategy, rules)))
        if not player.ranges:
            raise StrategyError(
                f"{player.name} has no parameter to tune; give one a range, as in Annotated[int, range(5)],"
                " Annotated[float, osama.Between(0, 1)], bool or Literal"
            )
        progress = Progress(_Scores(build_id() + player.sources.release_digest))
        file = None
        if output is not None:
            run = {"input": f"{games} games", "rules": str(rules), "strategy": [player.name, player.sources.digest]}
            file = stack.enter_context(
                closing(_open(Path(output), run | terms.options(), progress, player, force, resume))
            )
            file.progress = progress = file.progress if file.progress.tally.build == progress.tally.build else progress

        def score(settings: dict[str, Any], start: int, stop: int) -> tuple[int, int, int]:
            scores, key = progress.tally, repr([settings, start, stop])
            if key not in scores.known:
                chunks = RandomDeals(stop - start, seed, rules, start + 1).chunks(max(625, (stop - start) // 12))
                work = partial(_play, player.with_settings(settings), terms)
                found = list(on_cluster(work, chunks, scheduler) if scheduler else in_order(work, chunks, jobs))
                scores.known[key] = tuple(np.sum([counts for counts, _ in found], axis=0).tolist())
                scores.failure = scores.failure or next((text for _, text in found if text), "")
                progress.done += 1
                if file:
                    file.write(b"")
            return scores.known[key]

        study.enqueue_trial({name: value for name, value in player.settings.items() if value in player.ranges[name]})
        tried = []
        for number in range(1, trials + 1):
            tried.append(_try_one(study, player.ranges, games, score))
            if watch:
                watch(Advance(number, number / (trials + 1), ()))
        best = max(tried, key=lambda trial: trial[1:]).settings  # only a trial that played every game can be it
        winner = player.with_settings(best)
        players = [winner] if winner.settings == player.settings else [winner, player]
        result = Tuning(
            winner.name, best, tuple(tried), compare_hosted(players, held_out, terms, jobs=jobs, scheduler=scheduler)
        )
        in_trials = sum(errors for _, _, errors in progress.tally.known.values())
        if errors := in_trials + sum(standing.errors for standing in result.held_out.standings):
            warn_of_failures(player.name, errors, progress.tally.failure or "See the held-out comparison.")
        if file:
            file.finish(json.dumps(result.as_json(), default=repr).encode() + b"\n")
    return result


def _new_study(seed: int) -> Any:
    try:
        import optuna
    except ImportError:
        raise StrategyError("tuning needs Optuna: install osama-solver with its extra [tune]") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
    pruner = optuna.pruners.PercentilePruner(50, n_startup_trials=2)
    return optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)


def _try_one(study: Any, ranges: dict[str, Any], games: int, score: Callable[..., tuple[int, int, int]]) -> Trial:
    from optuna.trial import TrialState

    asked = study.ask()
    trial = Trial({name: _suggest(asked, name, allowed) for name, allowed in ranges.items()}, 0, 0, 0)
    for stage, stop in enumerate(sorted({-(-games // share) for share in _STAGES})):
        wins, first_pass_wins, _ = score(trial.settings, trial.games, stop)
        trial = Trial(trial.settings, stop, trial.wins + wins, trial.first_pass_wins + first_pass_wins)
        worth = (trial.wins + trial.first_pass_wins / (stop + 1)) / stop  # one win outweighs any first passes
        asked.report(worth, stage)
        if stop < games and asked.should_prune():
            study.tell(asked, state=TrialState.PRUNED)
            return trial
    study.tell(asked, worth)
    return trial


def _suggest(asked: Any, name: str, allowed: Any) -> Any:
    if isinstance(allowed, range):
        return asked.suggest_int(name, *sorted([allowed[0], allowed[-1]]), step=abs(allowed.step))
    if isinstance(allowed, Between):
        value = asked.suggest_float(name, allowed.low, allowed.high)
        short = float(f"{value:.4g}")  # so that the name to give `compare` is short, and is exactly what was played
        return short if short in allowed and abs(short - value) < (allowed.high - allowed.low) / 1000 else value
    return asked.suggest_categorical(name, allowed)


def _play(player: HostedStrategy, terms: Terms, chunk: Chunk) -> tuple[list[int], str]:
    scores = player.play(terms.round(chunk.load()))
    outcomes, passes = scores.sheet[:, [rounds.OUTCOME, rounds.PASSES]].T
    counts = outcomes == WON, (outcomes == WON) & (passes == 1), outcomes == rounds.ERROR
    failure = next((f"As {player.name}: {text}" for text in scores.failures.values()), "")
    return [int(each.sum()) for each in counts], failure


def _open(
    path: Path, run: dict[str, Any], progress: Progress[_Scores], player: HostedStrategy, force: bool, resume: bool
) -> OutputFile:
    if path.suffix.lower() != ".json":
        raise OutputError(f"{path}: the name of the output file ends in .json")
    refuse_if_input(path, None, player.sources.named)
    return OutputFile(path, {"command": "tune", **run}, progress, force=force, resume=resume)
