"""osama solve"""

from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say
from osama.game import defaults


def solve(
    files: opt.Files = None,
    texts: opt.Texts = None,
    random: opt.Random = None,
    seed: opt.Seed = defaults.SEED,
    passes: Annotated[
        int | None, typer.Option(metavar="K", min=1, max=100, help="Also play the whole game, in at most K passes.")
    ] = None,
    show: opt.Show = False,
    output: opt.Output = None,
    format: opt.Records = None,
    force: opt.Force = False,
    resume: opt.Resume = False,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    bottom_first: opt.BottomFirst = False,
    jokers: opt.Jokers = False,
    targets: opt.Targets = defaults.TARGETS,
) -> None:
    """Solve deals exactly.

    Each deal gets a line that wins the first pass, the stock's order being known, or else one that
    leaves the fewest cards from which the game can still be won.

    Example: osama solve deals.txt -o results.jsonl
    """
    deals = opt.deals_from(files, texts, random, seed, osama.Rules.parse(targets, jokers), bottom_first)
    printed = opt.records_format(output, format, show, bool(random))
    with opt.running("deal", output, printed, jobs, force, resume, scheduler) as run:
        summary = osama.solve_all(deals, passes=passes, seed=seed, **run)
    say(("\n" if printed == "table" else "") + "\n".join(summary.sentences()), aside=printed in ("jsonl", "csv"))
    raise typer.Exit(bool(summary.unread))
