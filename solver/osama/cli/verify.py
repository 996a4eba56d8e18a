"""osama verify"""

import json
from collections import Counter
from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say, warn, watching
from osama.game.words import counted


def verify(
    rules: opt.Variant,
    files: Annotated[list[str], typer.Argument(metavar="RESULTS...", help="What solve wrote; - is standard input.")],
    prove: Annotated[bool, typer.Option("--prove", help="Prove each loss with the plain rules alone, slowly.")] = False,
    format: opt.Report = "table",
    jobs: opt.Jobs = None,
) -> None:
    """Check results with the plain rules.

    Every step must be legal, and the cards left must be safe. A replay proves a win. Each loss is searched
    again for a better line, and --prove tries every line without relying on that search.

    Example: osama verify results.jsonl
    """
    kinds, outcomes = osama.VerdictKind, Counter[osama.VerdictKind]()
    problems = []
    with watching("record") as watch:
        for file in files:
            for verdict in osama.verify_file(file, rules, prove=prove, jobs=jobs, watch=watch):
                outcomes[verdict.outcome] += 1
                if verdict.problem and format == "json":
                    problems.append({"place": verdict.place, "problem": verdict.problem})
                elif verdict.problem:
                    warn(f"{verdict.place}: {verdict.problem}")
    if format == "json":
        counts = {
            "wins": outcomes[kinds.WIN],
            "no_wins": outcomes[kinds.NO_WIN],
            "losses_proved": outcomes[kinds.NO_WIN] if prove else 0,
        }
        counts |= {"wrong": outcomes[kinds.WRONG], "unread": outcomes[kinds.UNREAD]}
        say(json.dumps({"records": outcomes.total(), **counts, "problems": problems}))
        raise typer.Exit(bool(problems))
    say(f"Replayed {counted(outcomes.total() - outcomes[kinds.UNREAD], 'record')}: {outcomes[kinds.WRONG]:,} wrong.")
    others = "Losses proved, with the fewest cards" if prove else "Losses that a new search confirms"
    say(f"Wins proved: {outcomes[kinds.WIN]:,}. {others}: {outcomes[kinds.NO_WIN]:,}.")
    if outcomes[kinds.UNREAD]:
        say(f"Passed over: {counted(outcomes[kinds.UNREAD], 'deal')} that solve could not read.")
    if outcomes[kinds.NO_WIN] and not prove:
        say("To prove the losses without relying on the solver's search, add --prove.")
    raise typer.Exit(bool(outcomes[kinds.WRONG]))
