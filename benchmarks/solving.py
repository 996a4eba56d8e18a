"""`osama solve` against plain C, on more cores, and in memory."""

import csv
import json
import subprocess
from pathlib import Path

from benchmarks.timing import Measures, best_of, command, seconds

import osama
from osama.deals.codes import values_in
from osama.game.rules import OPENING
from osama.solving.solver import Searcher

HERE = Path(__file__).parent
RACED = 300_000
FIRST_RUNS = [
    ("solve", HERE.parent / "examples/deals.txt"),
    ("hint", "--lineup", "3 7 9 7 9 K", "--discarded", "5 K 5"),
    ("compare", "greedy", "lookahead", "champion", "-j", 1, "--games", 10),
]


def measures(folder: Path) -> Measures:
    # First, while this process is small: a child's peak memory starts from its parent's.
    out = ("-o", folder / "out.jsonl", "--force")
    for first_run in FIRST_RUNS:
        cold = command(*first_run, NUMBA_CACHE_DIR=str(folder / "cache"))
        yield f"First run of {first_run[0]}, compiling", f"{cold.seconds:.1f} s"
    yield "One deal, whole process", f"{best_of(5, 'solve', '--deal', 'ms:617'):.2f} s"
    yield "osama --help", f"{best_of(5, '--help'):.2f} s"

    command("solve", "--random", 10, *out)
    one, two = (best_of(2, "solve", "--random", 10**6, "-j", jobs, *out) for jobs in (1, 2))
    yield "Two workers against one, a million deals to a file", f"{one / two:.2f}x ({two:.1f} s against {one:.1f} s)"
    small, large = (command("solve", "--random", count, "--format", "jsonl").megabytes for count in (10**6, 10**7))
    yield "Peak memory, one and ten million deals written", f"{small:.0f} MB, {large:.0f} MB"

    yield (
        "Whole games, 100,000 to a file, one worker",
        f"{best_of(2, 'solve', '--random', 10**5, '--passes', 5, '-j', 1, *out):.1f} s",
    )
    graded = best_of(2, "solve", "--random", 10**5, "--grade", "-j", 1, *out)
    yield "Grading 100,000 deals to a file, one worker", f"{10**5 / graded:,.0f} a second"
    command("solve", "--random", 50_000, "--passes", 5, *out)
    one, two = (best_of(1, "verify", folder / "out.jsonl", "-j", jobs) for jobs in (1, 2))
    yield "verify, 50,000 whole games, two workers against one", f"{one / two:.2f}x ({two:.1f} s against {one:.1f} s)"

    yield _race(folder)
    with (HERE.parent / "tests/data/deals.csv").open() as file:
        hard = [osama.parse_deal(row["deal"]) for row in csv.DictReader(file) if row["kind"] == "hard"]
    for name, rules, count in (("Standard", osama.STANDARD, 100_000), ("Nines", osama.Rules.parse("9,19,29"), 10_000)):
        decks = values_in(osama.RandomDeals(count, rules=rules).load().decks)
        is_lost = Searcher(rules).lines(decks, OPENING)[1] < len(rules.deck) // 3
        for kind, some in (("deal", decks), ("unwinnable deal", decks[is_lost])):
            budget = osama.Budget()
            took = seconds(Searcher(rules, budget=budget).lines, some, OPENING)
            yield (
                f"{name}: the search of one {kind}",
                f"{1e6 * took / len(some):.1f} µs, {budget.spent // len(some):,} states",
            )
    yield "Slowest hard deal", f"{max(seconds(osama.solve, deal) for deal in hard):.2f} s"


def _race(folder: Path) -> tuple[str, str]:
    """Our whole process, reading and writing included, against the search alone in C."""
    deals = osama.RandomDeals(RACED)
    osama.write_deals(deals, folder / "deals.txt")
    values = "".join(" ".join(str(card.value) for card in deal.cards) + "\n" for deal in deals)
    subprocess.run(["cc", "-O3", "-march=native", "-o", folder / "baseline", HERE / "baseline.c"], check=True)
    baseline = subprocess.run([folder / "baseline"], input=values, capture_output=True, text=True, check=True)
    ours = best_of(3, "solve", folder / "deals.txt", "-j", 1, "-o", folder / "race.jsonl", "--force")
    with (folder / "race.jsonl").open() as records:
        if [json.loads(record)["winnable"] for record in records] != [word == "1" for word in baseline.stdout.split()]:
            raise SystemExit("osama and the baseline disagree")
    theirs = float(baseline.stderr)
    return (
        f"Against plain C, {RACED:,} deals, one worker",
        f"{theirs / ours:.1f}x ({ours:.2f} s against {theirs:.1f} s)",
    )
