"""osama solve"""

from typing import Annotated, Literal

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say


def solve(
    source: opt.Input,
    writing: opt.Writing,
    rules: opt.Variant,
    passes: Annotated[
        int | None, opt.count("Also play the whole game, in at most K passes.", most=100, metavar="K")
    ] = None,
    grade: Annotated[
        bool, typer.Option("--grade", help="Also find the fewest detours from the obvious moves.")
    ] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Add to each record the cards that each move takes.")] = False,
    only: Annotated[Literal["winnable", "unwinnable", "errors"] | None, typer.Option(help="Write just these.")] = None,
    show: opt.Show = False,
    scheduler: opt.Scheduler = None,
) -> None:
    """Solve deals exactly.

    Each deal gets a line that wins the first pass, the stock's order being known, or else one that
    leaves the fewest cards from which the game can still be won.

    Example: osama solve deals.txt -o results.jsonl
    """
    if steps and (show or writing.format == "table"):
        raise typer.BadParameter("--steps adds to the records of JSON Lines or CSV; --show prints steps for people")
    deals, printed = source.deals(rules), writing.printed(show, quiet=bool(source.random) and not only)
    if steps and not writing.output:
        printed = writing.format or "jsonl"
    with writing.running("deal", printed) as run:
        summary = osama.solve_all(
            deals, passes=passes, seed=source.seed, grade=grade, steps=steps, only=only, scheduler=scheduler, **run
        )
    say(("\n" if printed == "table" else "") + "\n".join(summary.sentences()), aside=printed in ("jsonl", "csv"))
    raise typer.Exit(bool(summary.unread))
