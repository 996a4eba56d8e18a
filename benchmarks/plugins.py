"""What an author waits for. With BESIDE=folder, each is also timed with the `osama` and `python` in that folder."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Measures, seconds

PLAIN = Path(__file__).with_name("plain")
COMPARISONS = {
    "40,000 games of the first safe move": [PLAIN / "first_safe.py", "--games", 40_000, "-j", 1],
    "4,000 games of a plain search, one card deep": [PLAIN / "one_card_deep.py", "--games", 4000, "-j", 1],
    "3 million games of greedy": ["greedy", "--games", 3_000_000, "-j", 1],
    "A plugin and greedy, 100 games, two cores": [PLAIN / "first_safe.py", "greedy", "--games", 100],
    "No names, two cores": [],
}
CALLS = ["view.is_fatal(move)", "view.after(move)", "view.dealing(10)", "osama.network_chance(view)"]
SETUP = "import osama; view = osama.View.of(osama.Position.start('ms:617').deal(2)); move = view.moves[0]"


def measures(folder: Path) -> Measures:
    homes = [Path(sys.executable).parent, *map(Path, filter(None, [os.environ.get("BESIDE")]))]
    for call in CALLS:
        yield call, _in_words([_microseconds(home, call) for home in homes], "µs")
    for title, arguments in COMPARISONS.items():
        commands = [[home / "osama", "compare", *map(str, arguments)] for home in homes]
        rounds = [[seconds(_run, command) for command in commands] for _ in range(3)]
        yield title, _in_words([min(times) for times in zip(*rounds, strict=True)], "s")


def _microseconds(home: Path, call: str) -> float:
    timing = f"import timeit; print(10 * min(timeit.repeat({call!r}, {f'{SETUP}; {call}'!r}, number=100_000)))"
    return float(_run([home / "python", "-c", timing]))


def _run(command: list[str | Path]) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def _in_words(times: list[float], unit: str) -> str:
    ours, *others = times
    return f"{ours:.2f} {unit}" + "".join(f", against {other:.2f} ({other / ours:.2f}x)" for other in others)
