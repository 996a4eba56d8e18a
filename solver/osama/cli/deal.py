"""osama deal"""

from pathlib import Path
from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.game import defaults


def deal(
    count: Annotated[int, typer.Option(metavar="N", min=1, max=10**15, help="How many decks.")] = 1,
    seed: opt.Seed = defaults.SEED,
    first: Annotated[int, typer.Option(metavar="I", min=1, max=10**15, help="The number of the first.")] = 1,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to a .txt, .jsonl or .csv file, or one with .gz."),
    ] = None,
    format: opt.Records = None,
    force: opt.Force = False,
    resume: opt.Resume = False,
    jobs: opt.Jobs = None,
    jokers: opt.Jokers = False,
    targets: opt.Targets = defaults.TARGETS,
) -> None:
    """Write shuffled decks, one a line.

    Deal I of seed S is the same on every machine and in every version.

    Example: osama deal --count 1000 --seed 7 -o deals.txt
    """
    deals = osama.RandomDeals(count, seed, osama.Rules.parse(targets, jokers), first)
    with opt.running("deal", output, opt.records_format(output, format, False, False), jobs, force, resume) as run:
        osama.write_deals(deals, **run)
