"""osama positions"""

from pathlib import Path
from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.cli.strategy import Strategy
from osama.cli.terminal import say, watching
from osama.game import defaults
from osama.game.words import counted


def positions(
    *,
    strategy: Strategy,
    output: Annotated[Path, opt.file("The .npz file to write.", "--output", "-o")],
    games: Annotated[int, opt.count("Games to play.")] = defaults.GAMES,
    depth: Annotated[int, typer.Option(metavar="D", min=0, max=4, help="How many cards deep the labels look.")] = 1,
    seed: opt.Seed = defaults.SEED,
    max_passes: opt.MaxPasses = defaults.MAX_PASSES,
    time_limit: opt.TimeLimit = defaults.TIME_LIMIT,
    rules: opt.Variant,
    confining: opt.Confining,
    force: opt.Force = False,
    jobs: opt.Jobs = None,
) -> None:
    """Write the positions that a strategy meets, as data to learn from.

    Each comes with the strategy's action, the estimated chance after every action, and how its pass
    ended. The games are not those that compare plays.

    Example: osama positions safe --games 50000 -o data.npz
    """
    opt.check_writable(output, force, ".npz")
    with watching("game") as watch:
        found = osama.positions(
            strategy,
            games,
            seed,
            rules=rules,
            depth=depth,
            jobs=jobs,
            watch=watch,
            max_passes=max_passes,
            time_limit=time_limit,
            **confining._asdict(),
        )
    found.save(output)
    say(f"Wrote {counted(len(found), 'position')} from {counted(games, 'game')} to {output}.")
