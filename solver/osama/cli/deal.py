"""osama deal"""

from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.game import defaults


def deal(
    writing: opt.Writing,
    rules: opt.Variant,
    count: Annotated[int, opt.count("How many decks.")] = 1,
    seed: opt.Seed = defaults.SEED,
    first: Annotated[int, opt.count("The number of the first.", metavar="I")] = 1,
    winnable: Annotated[bool | None, typer.Option("--winnable/--unwinnable", help="Only such deals.")] = None,
    detours: Annotated[str | None, typer.Option(metavar="N[-M]", help="Only deals that need so many detours.")] = None,
) -> None:
    """Write shuffled decks, one a line, to standard output or a .txt file; or as records.

    Deal I of seed S, which is named seed:S:I, is the same on every machine and in every version.

    Example: osama deal --count 1000 --seed 7 -o deals.txt
    """
    from osama.solving.ordering import parse_detours

    deals: osama.Deals = osama.RandomDeals(count, seed, rules, first)
    if winnable is not None or detours is not None:
        grades = None if detours is None else parse_detours(detours)
        deals = osama.DealsToOrder(count, seed, rules, first, winnable is not False, grades, writing.jobs)
    with writing.running("deal", writing.printed()) as run:
        osama.write_deals(deals, **run)
