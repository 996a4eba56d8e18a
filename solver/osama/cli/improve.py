"""osama tune and osama review"""

import json
import textwrap
import warnings
from pathlib import Path
from typing import Annotated

import typer

import osama
from osama.arena.hosting.starter import with_a_starter
from osama.cli import options as opt
from osama.cli.strategy import Strategy
from osama.cli.terminal import say, say_table, say_wrapped, watching
from osama.engine.files import write_whole
from osama.game import defaults


@with_a_starter()
def tune(
    *,
    strategy: Strategy,
    trials: Annotated[int, opt.count("Settings to try.", most=100_000)] = defaults.TRIALS,
    games: Annotated[
        int, opt.count("Games for a trial that is not dropped early.", most=10**12)
    ] = defaults.TUNING_GAMES,
    seed: opt.Seed = defaults.SEED,
    luck: opt.Luck = False,
    report: Annotated[Path | None, opt.file("Write an HTML report that plots each parameter's effect.")] = None,
    output: Annotated[Path | None, opt.file("Write the result to a .json file, resumably.", "--output", "-o")] = None,
    format: opt.Report = "table",
    writing: opt.Writing,
    scheduler: opt.Scheduler = None,
    max_passes: opt.MaxPasses = defaults.MAX_PASSES,
    time_limit: opt.TimeLimit = defaults.TIME_LIMIT,
    rules: opt.Variant,
    confining: opt.Confining,
) -> None:
    """Search a strategy's parameters.

    Tries those that declare a range, and then compares the best setting with the defaults on games
    that no trial saw.

    Example: osama tune mine.py:choose --report tuning.html
    """

    writing.check_report(report, [strategy])
    warnings.simplefilter("ignore", osama.StrategyWarning)  # the failures are listed in full below
    with writing.running("trial", None) as run:
        del run["format"]
        run |= {"max_passes": max_passes, "time_limit": time_limit, "luck": luck, **confining._asdict()}
        found = osama.tune(strategy, games, seed, trials=trials, rules=rules, scheduler=scheduler, **run)
    if report:
        write_whole(report, osama.tuning_page(found).encode(errors="backslashreplace"))
    if format == "json":
        say(json.dumps(found.as_json(), default=repr))
    else:
        for sentence in found.sentences():
            say_wrapped(sentence)
        say()
        say_table(found.held_out.table())
        say(f"\nThe name to give compare:\n{found.name}")
    for trouble in found.troubles():
        say(f"\n{trouble}", aside=True)
    raise typer.Exit(bool(found.errors) or not found.held_out.is_clean)


@with_a_starter()
def review(
    *,
    strategy: Strategy,
    games: Annotated[int | None, opt.count(f"Random games to judge.  [default: {defaults.REVIEW_GAMES}]")] = None,
    given: opt.Games,
    format: opt.Report = "table",
    jobs: opt.Jobs = None,
) -> None:
    """Show where a strategy gives away first-pass chances.

    Each choice is judged with only the cards that the strategy sees, and so not by hindsight.

    Example: osama review safe --games 2000
    """
    with watching("game") as watch:
        found = osama.review(strategy, games or defaults.REVIEW_GAMES, jobs=jobs, watch=watch, **given.keywords(games))
    if format == "json":
        say(json.dumps(found.as_json()))
    else:
        say_wrapped(found.sentence())
        say_wrapped(found.strength())
        say()
        say_table(found.table())
        say("\nThe worst choices:" if found.worst else "")
        for slip in found.worst:
            points = f"{slip.points:5.1f} points ({'exact' if slip.exact else 'estimated'})"
            say(f"{points} at card {slip.dealt}: it chose {slip.choice} over {slip.better}, on {slip.lineup}")
            if not slip.is_mistake:
                say("      That is within the judge's own error, so it may be no mistake.")
            say(f"      {slip.choice:>7} leaves {slip.leaves or 'no lineup'}")
            say(f"      {slip.better:>7} leaves {slip.better_leaves or 'no lineup'}")
            for fact in slip.facts:
                say(textwrap.fill(fact, 100, initial_indent=6 * " ", subsequent_indent=6 * " "))
            say(f"      {slip.replay}")
            say(f'      osama hint {"" if found.judge == "the whole stock" else "--blind "}"{slip.position}"')
    raise typer.Exit(bool(found.errors or found.unread))
