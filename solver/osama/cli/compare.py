"""osama compare"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say, say_table, say_wrapped
from osama.engine.files import write_whole
from osama.game import defaults
from osama.game.words import counted

QUICK = ["random", "greedy", "secret-rules", "safe", "lookahead", "peek", "exhaustive"]


def compare(
    *,
    strategies: Annotated[list[str] | None, typer.Argument(metavar="[STRATEGY]...", help=opt.STRATEGY_HELP)] = None,
    games: Annotated[int | None, opt.count(f"Random games to play.  [default: {defaults.GAMES}]")] = None,
    given: opt.Games,
    report: Annotated[Path | None, opt.file("Write an HTML report with plots.")] = None,
    output: Annotated[
        Path | None, opt.file("Each game to .jsonl or .csv, or the summary to .json.", "--output", "-o")
    ] = None,
    format: Annotated[
        Literal["table", "json", "jsonl", "csv"], typer.Option(help="The summary, or each game.")
    ] = "table",
    writing: opt.Writing,
    scheduler: opt.Scheduler = None,
) -> None:
    """Compare strategies on the same deals.

    With no names, compares the quick built-ins. The exit status is 1 if any strategy failed.

    Example: osama compare mine.py:choose greedy --games 100000 --seed 1
    """
    from osama.arena import tables
    from osama.arena.hosting.loading import Spec
    from osama.deals.sources import is_same_file

    if games and (given.files or given.texts):
        raise typer.BadParameter("--games is for random deals; all the deals that you give are played")
    keywords = given.keywords(games or defaults.GAMES)
    opt.check_writable(report, writing.force or bool(writing.resume and output and output.exists()), ".html", ".htm")
    named = [Path(value) for text in strategies or () for value in Spec.parse(text).settings.values()]
    if report and (keywords["deals"].come_from(report) or any(is_same_file(path, report) for path in named)):
        raise osama.OutputError(f"{report}: this is an input file, and will not be overwritten")
    records = writing.printed() if format in ("jsonl", "csv") else None
    with writing.running("game", records) as run:
        result = osama.compare(strategies or QUICK, scheduler=scheduler, **keywords, **run)
    if format == "json":
        say(json.dumps(result.as_json()))
    else:
        _say_summary(result, aside=records is not None)
    for trouble in tables.troubles(result):
        say(f"\n{trouble}", aside=True)
    if report and result.games:
        write_whole(report, osama.comparison_page(result).encode(errors="backslashreplace"))
    raise typer.Exit(bool(result.unread) or any(standing.errors for standing in result.standings))


def _say_summary(result: "osama.Comparison", aside: bool) -> None:
    from osama.arena import tables

    variant = f", {result.rules}" if result.rules != osama.STANDARD else ""
    unread = f" {counted(result.unread, 'deal')} could not be read." if result.unread else ""
    say(f"{counted(result.games, 'game')}, seed {result.seed}{variant}.{unread}\n", aside=aside)
    say_table(tables.standings_table(result), aside=aside)
    if result.neighbours:
        say(aside=aside)
        say_table(tables.differences_table(result, result.neighbours), left=2, aside=aside)
        say(aside=aside)
    for verdict in result.verdicts:
        say_wrapped(verdict, aside=aside)
    if len(fatal_moves := tables.fatal_moves_table(result, most=2)) > 1:
        say(aside=aside)
        say_table(fatal_moves, left=2, aside=aside)
    say(aside=aside)
    say_wrapped(tables.NOTES, aside=aside)
