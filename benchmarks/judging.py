"""The time to a verdict with and without `--luck`, and a contest of a hundred entries."""

import subprocess
import time
from pathlib import Path

import psutil
from benchmarks.timing import OSAMA, Measures, command, seconds

import osama

GAMES = 4000
WIDTH = 0.25  # points, either way
ENTRIES = 100
ENTRY = """
def choose(view):
    safe = [move for move in view.moves if not view.is_fatal(move)]
    return None if not safe or view.rng.below(1000) < {number} else safe[0]
"""


def measures(folder: Path) -> Measures:
    yield from _contest(folder)
    yield from _luck()


def _luck() -> Measures:
    players = ["champion", "lookahead"]
    osama.compare(players, 10, luck=True)
    took, to_width = {}, {}
    for luck in (False, True):
        start = time.perf_counter()
        result = osama.compare(players, GAMES, luck=luck, jobs=1)
        took[luck] = time.perf_counter() - start
        lead = result.differences[1]
        variance = _variance(lead.adjusted) if lead.adjusted else _plain_variance(lead.paired)
        games = variance * (196 / WIDTH) ** 2
        to_width[luck] = games * took[luck] / GAMES
        yield f"champion less lookahead to ±{WIDTH}, luck={luck}", f"{games:,.0f} games, {to_width[luck]:.0f} s"
    yield "Time to that verdict, without against with", f"{to_width[False] / to_width[True]:.1f}x"
    for each in result.standings:
        rate = each.first_pass_wins.value
        yield f"Variance of {each.name}'s rate", f"{rate * (1 - rate) / _variance(each.first_pass_adjusted):.1f}x lower"
    yield "Variance of the difference", f"{_plain_variance(lead.paired) / variance:.1f}x lower"
    plain, rated = (seconds(osama.compare, ["safe"], GAMES, luck=luck, jobs=1) for luck in (False, True))
    yield "Rating one game's luck", f"{1000 * (rated - plain) / GAMES:.2f} ms"


def _variance(mean: osama.Mean) -> float:
    return mean.squares / mean.count - (mean.total / mean.count) ** 2


def _plain_variance(paired: osama.Paired) -> float:
    return (paired.only_first + paired.only_second) / paired.trials - paired.difference**2


def _contest(folder: Path) -> Measures:
    for number in range(ENTRIES):
        (folder / "class" / f"{number}").mkdir(parents=True)
        (folder / "class" / f"{number}" / "strategy.py").write_text(ENTRY.format(number=number))
    options = "--games", 2000, "--ledger", folder / "ledger"
    command("compare", folder / "class" / "0", "--games", 1)
    took, megabytes = _with_its_hosts("compare", folder / "class", *options)
    yield f"{ENTRIES} entries, 2,000 games each", f"{took:.0f} s, and {megabytes:,.0f} MB with all its processes"
    kept = sum(file.stat().st_size for file in (folder / "ledger").rglob("*.games"))
    yield "Its ledger", f"{kept / ENTRIES / 2000:.1f} bytes a game"
    (folder / "class" / "7" / "strategy.py").write_text(ENTRY.format(number=ENTRIES))
    again = command("compare", folder / "class", *options).seconds
    alone = command("compare", folder / "class" / "7", "--games", 2000).seconds
    yield (
        "Again with one changed, against that entry alone",
        f"{again / alone:.2f}x ({again:.1f} s against {alone:.1f} s)",
    )


def _with_its_hosts(*args: object) -> tuple[float, float]:
    """The seconds of a run, and the peak of its processes' resident memory. Pages that they share count each time."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([OSAMA, *map(str, args)], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.2)
    if run.returncode:
        raise SystemExit("the contest failed")
    return time.perf_counter() - start, peak / 1e6
