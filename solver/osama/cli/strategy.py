"""osama strategies, osama check and osama replay"""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

import osama
from osama.arena.hosting.starter import with_a_starter
from osama.cli import options as opt
from osama.cli.terminal import say, say_table
from osama.game import defaults
from osama.game.words import counted, printable

Strategy = Annotated[str, typer.Argument(metavar="STRATEGY", help=opt.STRATEGY_HELP)]


def strategies(format: opt.Report = "table") -> None:
    """List the installed strategies.

    Example: osama strategies
    """
    installed = osama.installed_strategies()
    if format == "json":
        defaults = [{name: parameter.default for name, parameter in each.parameters.items()} for each in installed]
        listed = [each._asdict() | {"parameters": values} for each, values in zip(installed, defaults, strict=True)]
        say(json.dumps({"strategies": listed}, default=repr))
        return
    rows = [["Strategy", "Sees", "Parameters", "Plays"]]
    for each in installed:
        parameters = ",".join(f"{name}={parameter.default!r}" for name, parameter in each.parameters.items())
        sees = "?" if each.sees is None else "all" if each.sees >= osama.WHOLE_STOCK else str(each.sees)
        rows.append([printable(cell) for cell in (each.name, sees, parameters, each.summary)])
    say_table(rows, left=4)
    say("\nSet parameters like this: osama compare peek:k=5,depth=2 lookahead")


@with_a_starter()
def check(
    *,
    strategy: Annotated[str | None, typer.Argument(metavar="[STRATEGY]", help=opt.STRATEGY_HELP)] = None,
    submission: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A file, notebook, folder or zip to try as a contest would.")
    ] = None,
    rules: opt.Variant,
    confining: opt.Confining,
    seed: opt.Seed = defaults.SEED,
    time_limit: opt.TimeLimit = defaults.TIME_LIMIT,
    format: opt.Report = "table",
    jobs: opt.Jobs = None,
) -> None:
    """Test a strategy in a few seconds, or every entry in a folder or a zip.

    Checks that it plays legally, repeats itself, keeps no state between games and does not peek, and
    measures its speed. With --submission, it also says what a contest would play, and how well that does.

    Example: osama check mine.py:choose
    """
    from osama.arena.check import NOTE, check_entries, terms_of_a_check
    from osama.arena.entries.folder import Folders
    from osama.arena.plugins.plugin import is_folder

    if (strategy is None) == (submission is None):
        raise typer.BadParameter("give a strategy, or else --submission PATH")
    if strategy is None or not is_folder(strategy):
        keywords = {"rules": rules, "time_limit": time_limit, **confining._asdict()}
        if submission:
            findings = osama.check_submission(submission, seed, **keywords)
        else:
            findings = osama.check(str(strategy), seed, **keywords)
        say(json.dumps(_as_json(findings)) if format == "json" else _in_lines(findings))
        raise typer.Exit(not all(finding.passed for finding in findings))
    folder, entries, failed = Folders(*confining).open(strategy), [], 0
    for name, findings in check_entries(folder, terms_of_a_check(seed, rules, time_limit), jobs):
        entries.append({"name": name, **_as_json(findings)})
        faults = [finding for finding in findings if not finding.passed]
        failed += bool(faults)
        if format != "json":
            say(f"FAIL  {name}" if faults else f"ok    {name}: {findings[-1].detail}")
            if details := [each for each in findings if each.check == NOTE or not each.passed]:
                say(indent(_in_lines(details), "      "))
    not_entered = folder.not_entered()
    if format == "json":
        paths, reasons = [each.path for each in not_entered], [each._asdict() for each in not_entered]
        say(json.dumps({"entries": entries, "passed_over": paths, "not_entered": reasons}))
    else:
        for each in not_entered:
            say(f"--    {printable(each.path)} was not entered: {each.reason}.")
        others = f" Not entered: {len(not_entered)} more." if not_entered else ""
        say(f"\n{len(entries) - failed} of {len(entries)} passed.{others}")
    raise typer.Exit(bool(failed))


def _as_json(findings: "list[osama.Finding]") -> dict[str, Any]:
    return {"findings": [each._asdict() for each in findings]}


def _in_lines(findings: "list[osama.Finding]") -> str:
    from osama.arena.check import NOTE

    return "\n".join(
        f"{NOTE}  {detail}" if check == NOTE else f"{'ok  ' if passed else 'FAIL'}  {check}: {detail}"
        for check, passed, detail in findings
    )


def replay(
    strategy: Strategy,
    given: opt.Games,
    game: Annotated[int, opt.count("The game's number.", most=defaults.MAX_SEED - 1, metavar="I")] = 1,
    deck: Annotated[str | None, opt.text("Play this deck as that game, with its reshuffles.")] = None,
    max_passes: opt.MaxPasses = defaults.MAX_PASSES,
    isolated: Annotated[
        bool, typer.Option("--isolated", help="Run it in another process, within the time limit.")
    ] = False,
) -> None:
    """Show one game of a comparison, turn by turn.

    Marks the choice that lost the first-pass win, and any fatal move. The strategy runs in this
    process, so breakpoint() works, unless it is an entry of a folder.

    Example: osama replay greedy --seed 1 --game 7
    """
    warnings.simplefilter("ignore", osama.StrategyWarning)  # the failure is shown below
    keywords = given.keywords()
    if deck is not None:
        if given.files or given.texts:
            raise typer.BadParameter("--deck cannot go with --deals or --deal")
        keywords |= {"deals": None, "deck": osama.parse_deal(deck, given.rules, bottom_first=given.bottom_first)}
    played = osama.replay(strategy, game, max_passes=max_passes, isolated=isolated, **keywords)
    say(f"Game {game} of seed {given.seed}, played by {played.name} (sees {played.sees}).")
    say("\n".join(_story(played)))
    if played.error:
        say(played.error, aside=True)
        raise typer.Exit(1)


def _story(played: "osama.Replay") -> Iterator[str]:
    yield f"Deck, from the top: {played.deal}"
    yield f"With the stock face up, the first pass {'can' if played.winnable else 'cannot'} be won."
    current = 0
    for turn in played.turns:
        position, move = turn.position, turn.choice
        if turn.pass_number != current:
            current = turn.pass_number
            yield f"\nPass {current}, {len(position.cards)} cards"
        action = "declines" if move is None else f"{move} takes {osama.spell(move.split(position.lineup)[0])}"
        yield f"{position.dealt:>4} dealt  {action:<19} from {osama.spell(position.lineup)}"
        if turn.lost_first_pass:
            yield "            ^ This lost the first-pass win."
        if turn.why_fatal:
            yield f"            ^ Fatal: {turn.why_fatal}."
        if len(turn.estimates) > 1:
            yield f"            Blind chances: {turn.chances()}"
        yield from (f"            | {line}" for line in turn.printed.splitlines())
    yield from (f"            | {line}" for line in played.printed.splitlines())
    if played.error:
        yield f"\nThe strategy failed in pass {played.passes}, on the lineup {osama.spell(played.end.lineup)}."
        yield f"Position: {played.end}"
    else:
        left = osama.spell(played.end.cards) or "no cards"
        yield f"\n{played.outcome.title()} after {counted(played.passes, 'pass')}, leaving {left}."
