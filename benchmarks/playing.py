"""The arena on one core, against a straightforward simulator in pure Python."""

import random
from pathlib import Path

from benchmarks import plain_greedy
from benchmarks.timing import Measures, best_of, command, seconds

import osama

BASELINE_GAMES = 30_000
GAMES = {
    "greedy": 10_000_000,
    "safe": 10_000_000,
    f"{Path(__file__).parent.parent}/examples/mine.py:choose": 200_000,
    "lookahead": 50_000,
    "champion": 3000,
}


def measures(folder: Path) -> Measures:
    command("compare", "--games", 1)
    command("compare", "champion", "--games", 1)
    yield "osama compare, with no names", f"{command('compare').seconds:.1f} s"
    small, large = (command("compare", "greedy", "--games", count).megabytes for count in (3 * 10**6, 3 * 10**7))
    yield "Peak memory, three and thirty million games", f"{small:.0f} MB, {large:.0f} MB"

    yield "osama discover", f"{best_of(2, 'discover'):.1f} s"
    yield "osama clock simulate, ten million games", f"{best_of(2, 'clock', 'simulate', '--games', 10**7):.1f} s"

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
