"""The other ways to work through many deals, each against `solve` to JSON Lines on the same file."""

from pathlib import Path

from benchmarks.timing import Measures, best_of, seconds

import osama

DEALS, GRADED, NINES, CALLS, GAMES = 300_000, 30_000, 30_000, 20_000, 20_000
SEED = 2027  # which nothing was tuned on
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)"


def measures(folder: Path) -> Measures:
    deals, results, other = folder / "deals.txt", folder / "out.jsonl", folder / "other.jsonl"
    osama.write_deals(osama.RandomDeals(DEALS, SEED), deals)
    main = best_of(3, "solve", deals, "-j", 1, "-o", results, "--force")
    yield f"solve, {DEALS:,} deals to JSON Lines, one worker", f"{main:.2f} s"
    roads = {
        "The default table": ("solve", deals),
        "--steps": ("solve", deals, "--steps", "-o", other, "--force"),
        "verify": ("verify", results),
        "clock play": ("clock", "play", deals, "-o", other, "--force"),
    }
    for name, words in roads.items():
        yield f"{name}, against that", f"{best_of(2, *words, '-j', 1) / main:.1f}x the time"

    graded = "solve", "--random", GRADED, "--seed", SEED, "--grade", "-j", 1, "-o", other, "--force"
    yield "--grade --steps, against --grade", f"{best_of(2, *graded, '--steps') / best_of(2, *graded):.1f}x the time"

    nines = "solve", "--random", NINES, "--seed", SEED, "--targets", "9,19,29", "-j", 1, "-o", other, "--force"
    yield f"solve, {NINES:,} deals under 9, 19, 29", f"{best_of(2, *nines):.2f} s"
    texts = [str(deal) for deal in osama.RandomDeals(CALLS, SEED)]
    calls = {
        "solve(text) in a loop": map(osama.solve, texts),
        "solve_records": osama.solve_records(osama.read_deals(deals)),
    }
    osama.solve(texts[0]), next(osama.solve_records(texts[:1]))
    for (name, answers), count in zip(calls.items(), (CALLS, DEALS), strict=True):
        yield name, f"{1e6 * seconds(sum, (1 for _ in answers)) / count:.1f} µs a deal"

    (folder / "mine.py").write_text(SAFE)
    plugin, entry = (best_of(2, "compare", f"{folder}/{way}mine.py", "--games", GAMES, "-j", 1) for way in ("", ":"))
    yield "A plain entry, against the same plugin", f"{entry / plugin:.1f}x the time ({entry:.1f} s)"
