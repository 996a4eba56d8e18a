"""osama compare"""

import json
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer

import osama
from osama.arena.hosting.starter import with_a_starter
from osama.cli import options as opt
from osama.cli.terminal import say, say_table, say_wrapped
from osama.engine.files import write_whole
from osama.game import defaults
from osama.game.words import counted

QUICK = ["random", "greedy", "secret-rules", "safe", "lookahead", "peek", "exhaustive"]
SECTIONS = {
    "Games": "games seed deals deal bottom-first jokers targets max-passes",
    "Judging": "luck sequential margin gate",
    "Contests": "shared marks feedback ledger logs sees",
    "Limits": "time-limit memory trust",
    "Output": "format output report force resume",
    "Running": "jobs scheduler help",
}
"""Of its help, with the options in each."""

_SLOW_PAIR = 0.001  # seconds a game
_TRY_LUCK = "These games are slow, and left a pair undecided. With --luck, a thirteenth as many could tell as much."


@with_a_starter()
def compare(
    *,
    strategies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STRATEGY]...",
            help=f"{opt.STRATEGY_HELP} LABEL= may come before it. A folder or zip is its entries.",
        ),
    ] = None,
    games: Annotated[
        int | None, opt.count(f"Random games.  [default: {defaults.GAMES}; if sequential, a million]")
    ] = None,
    sequential: Annotated[bool, typer.Option("--sequential", help="Stop when sure; --games is the most.")] = False,
    margin: Annotated[
        float, typer.Option(metavar="POINTS", min=0, max=100, help="Too little to matter.")
    ] = defaults.MARGIN,
    gate: Annotated[
        Literal["better", "no-worse"] | None, typer.Option(help="Fail unless the first is shown so.")
    ] = None,
    luck: opt.Luck = False,
    seed: Annotated[
        int | None, opt.seed(f"The seed of all that is random.  [default: {defaults.SEED}; in a contest, a secret one]")
    ] = None,
    given: opt.Games,
    max_passes: opt.MaxPasses = defaults.MAX_PASSES,
    sees: Annotated[int, typer.Option(metavar="N", min=0, help="Rank the entries that see up to N cards.")] = 0,
    marks: Annotated[Path | None, opt.file("Write a contest's marks to a .csv file.")] = None,
    feedback: Annotated[Path | None, opt.folder("Write a page for each submission, to send to its author.")] = None,
    ledger: Annotated[Path | None, opt.folder("Keep each strategy's games, and play only those missing.")] = None,
    logs: Annotated[Path | None, opt.folder("Keep what each strategy prints.")] = None,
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

    With no names, compares the quick built-ins. The exit status is 1 if any strategy failed, or peeks.

    Example: osama compare mine.py:choose greedy --games 100000 --seed 1
    """
    from osama.arena.entries.folder import with_its_files
    from osama.arena.plugins.plugin import is_folder

    is_contest = any(map(is_folder, strategies or ()))
    if (marks or feedback or sees) and not is_contest:
        raise typer.BadParameter("--marks, --feedback and --sees are for a folder or a zip of submissions")
    if gate and len(strategies or ()) < 2 and not is_contest:
        raise typer.BadParameter("--gate needs the strategy to judge, and then at least one other")
    keywords = given.keywords(games)
    writing.check_report(report, strategies or [], keywords["deals"])
    writing.check_marks(marks, feedback, keywords["deals"])
    warnings.simplefilter("ignore", osama.StrategyWarning)  # the failures are listed in full below
    records = writing.printed() if format in ("jsonl", "csv") else None
    with writing.running("game", records) as run:
        run |= {"max_passes": max_passes, "sequential": sequential, "margin": margin, "luck": luck, "sees": sees}
        run["waiting"] = run["watch"].waiting if is_contest else None
        run["leave_out"] = [*filter(None, [marks, report]), *with_its_files(feedback, ".html")]
        result = osama.compare(
            strategies or QUICK, games, ledger=ledger, logs=logs, scheduler=scheduler, **keywords, **run
        )
    if format == "json":
        say(json.dumps(result.as_json()))
    else:
        _say_summary(result, aside=records is not None)
    for trouble in result.brief_troubles() if result.is_large else result.troubles():
        say(f"\n{trouble}", aside=True)
    if result.not_entered:
        say("\n".join(["", *result.omissions()]), aside=format != "table")
    if notes := result.notes():
        say("\nSubmissions to look at:", aside=format != "table")
        for note in notes:
            say_wrapped(f"- {note}", indent=2, aside=format != "table")
    if not (luck or given.files or given.texts) and _would_gain_by_luck(result):
        say(aside=True)
        say_wrapped(_TRY_LUCK, aside=True)
    if report and result.games:
        write_whole(report, osama.comparison_page(result).encode(errors="backslashreplace"))
    if marks:
        osama.write_marks(result, marks, force=True)
    if feedback:
        osama.write_feedback(result, feedback, force=True)
    shortfalls = result.shortfalls(gate, margin) if gate else []
    if gate:
        claim = f"{'is not' if shortfalls else 'is'} shown to be {gate.replace('-', ' ')} than the others"
        say(f"\nGate: {result.standings[0].name} {claim}.", aside=format != "table")
        for shortfall in shortfalls:
            say_wrapped(shortfall, aside=format != "table")
    raise typer.Exit(bool(shortfalls) or not result.is_clean)


def _say_summary(result: "osama.Comparison", aside: bool) -> None:
    from osama.arena.compare import wording

    variant = f", {result.rules}" if result.rules != osama.STANDARD else ""
    unread = f" {counted(result.unread, 'deal')} could not be read." if result.unread else ""
    say(f"{counted(result.games, 'game')}, seed {result.seed}{variant}.{unread}\n", aside=aside)
    for sentence in result.remarks():
        say_wrapped(sentence, aside=aside)
        say(aside=aside)
    say_table(result.table(), aside=aside)
    say(aside=aside)
    if result.neighbours and not result.is_large:
        say_table(wording.differences_table(result.neighbours), left=2, aside=aside)
        say(aside=aside)
    for sentence in result.headlines():
        say_wrapped(sentence, aside=aside)
    if result.is_large:
        say("Every pair, and how each strategy lost, are in --report and --format json.", aside=aside)
    elif len(fatal_moves := wording.fatal_moves_table(result.ranking, most=2)) > 1:
        say(aside=aside)
        say_table(fatal_moves, left=2, aside=aside)
    say(aside=aside)
    say_wrapped(" ".join(result.legend()), aside=aside)


def _would_gain_by_luck(result: "osama.Comparison") -> bool:
    """Are two blind neighbours left undecided, whose games take longer than rating their luck would?"""
    for wins, first_passes in zip(result.neighbours[::2], result.neighbours[1::2], strict=True):
        pair = result[wins.first], result[wins.second]
        is_slow = sum(each.seconds_per_game for each in pair) > _SLOW_PAIR
        is_decided = first_passes.is_real or first_passes.is_nil or wins.is_real
        if is_slow and not is_decided and not any(each.sees for each in pair):
            return not (result.margin is not None and result.is_settled)
    return False
