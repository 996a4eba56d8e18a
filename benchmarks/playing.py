"""The arena on one core, against a straightforward simulator in pure Python."""

import random
from pathlib import Path

from benchmarks import plain_greedy
from benchmarks.timing import Measures, command, seconds

import osama

BASELINE_GAMES = 30_000
GAMES = {
    "greedy": 10_000_000,
    "safe": 10_000_000,
    f"{Path(__file__).parent.parent}/examples/mine.py:choose": 200_000,
    "lookahead": 50_000,
}


def measures(folder: Path) -> Measures:
    command("compare", "--games", 1)
    yield "osama compare, with no names", f"{command('compare').seconds:.1f} s"
    small, large = (command("compare", "greedy", "--games", count).megabytes for count in (3 * 10**6, 3 * 10**7))
    yield "Peak memory, three and thirty million games", f"{small:.0f} MB, {large:.0f} MB"

    def simulate() -> None:
        rng = random.Random(1)
        for _ in range(BASELINE_GAMES):
            plain_greedy.wins(rng)

    simulate()  # the same games twice, so that the baseline's memo is full and costs it nothing
    baseline = BASELINE_GAMES / seconds(simulate)
    yield "Pure-Python greedy", f"{baseline:,.0f} games a second"
    for strategy, games in GAMES.items():
        pace = games / seconds(osama.compare, [strategy], games, jobs=1)
        yield Path(strategy).name, f"{pace / baseline:.3g}x ({pace:,.0f} games a second)"
