"""osama deal"""

from typing import Annotated

import osama
from osama.cli import options as opt
from osama.game import defaults


def deal(
    writing: opt.Writing,
    rules: opt.Variant,
    count: Annotated[int, opt.count("How many decks.")] = 1,
    seed: opt.Seed = defaults.SEED,
    first: Annotated[int, opt.count("The number of the first.", metavar="I")] = 1,
) -> None:
    """Write shuffled decks, one a line, to standard output or a .txt file; or as records.

    Deal I of seed S is the same on every machine and in every version.

    Example: osama deal --count 1000 --seed 7 -o deals.txt
    """
    with writing.running("deal", writing.printed()) as run:
        osama.write_deals(osama.RandomDeals(count, seed, rules, first), **run)
