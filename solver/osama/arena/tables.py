"""A comparison as rows of text, for the terminal and for pages alike."""

from collections.abc import Iterable

from osama.arena.standings import Comparison, Difference, Standing
from osama.batch.stats import Rate
from osama.game.words import percent, printable

TextRows = list[list[str]]
"""Headings, then rows."""

NOTES = (
    "± spans the 95% interval. Sees: cards seen ahead. Passes: the mean over won games. "
    "Converts: first-pass wins among winnable deals, those that can be won in one pass with the stock face up. "
    "Fatal: fatal moves, one to each lost game."
)


def standings_table(comparison: Comparison) -> TextRows:
    """The ranking. Stalls and errors have columns only if there were any."""
    extras = [name for name in ("stalled", "errors") if any(getattr(each, name) for each in comparison.standings)]
    headings = ["Strategy", "Sees", "Won", "First pass", "Passes", "Converts", "Fatal", *map(str.title, extras)]
    return [headings, *([*_row(each), *(f"{getattr(each, name):,}" for name in extras)] for each in comparison.ranking)]


def differences_table(comparison: Comparison, differences: Iterable[Difference] | None = None) -> TextRows:
    """Paired differences, by default all of them."""
    rows = [["Pair", "Measure", "Difference", "95% interval", "p (Holm)"]]
    for each in comparison.differences if differences is None else differences:
        low, high = (100 * end for end in each.paired.interval)
        measure = "won" if each.measure == "wins" else "first pass"
        p = "<0.0001" if each.p_holm < 1e-4 else f"{each.p_holm:.2g}"
        pair = printable(f"{each.first} - {each.second}")
        rows.append([pair, measure, f"{100 * each.paired.difference:+.2f}", f"{low:+.2f} to {high:+.2f}", p])
    return rows


def fatal_moves_table(comparison: Comparison, most: int = 5) -> TextRows:
    """The commonest ways in which each strategy lost."""
    rows = [["Strategy", "Its fatal move left", "Share of its fatal moves"]]
    for each in comparison.ranking:
        total = sum(each.fatal_causes.values())
        causes = [*each.fatal_causes.items()][:most]
        rows += [[printable(each.name), cause, _share(Rate(count, total))] for cause, count in causes]
    return rows


def settling(comparison: Comparison) -> list[str]:
    """A sentence on how a comparison stopped, if it was sequential."""
    if comparison.margin is None:
        return []
    ending = "is settled" if comparison.is_settled else "was not settled when the games ran out"
    return [f"The ranking {ending}, to within {comparison.margin:g} points."]


def troubles(comparison: Comparison) -> list[str]:
    """A paragraph for each failure that was kept, and for each retirement."""
    found = []
    for each in comparison.standings:
        found += [
            f"{each.name} failed in game {failure.game}:\n{failure.message}\nReplay it: {failure.replay}"
            for failure in each.failures
        ]
        if each.retired:
            found.append(f"{each.name} was retired {each.retired}. Its figures cover the games up to there.")
    return found


def _row(standing: Standing) -> list[str]:
    mean, interval = standing.passes.value, standing.passes.interval
    passes = "-" if mean is None else f"{mean:.2f}" + (f" ±{interval[1] - mean:.2f}" if interval else "")
    rates = _share(standing.wins), _share(standing.first_pass_wins)
    name = printable(standing.name) + (" (retired)" if standing.retired else "")
    return [name, str(standing.sees), *rates, passes, _share(standing.converted), f"{standing.lost:,}"]


def _share(rate: Rate) -> str:
    low, high = rate.interval
    return f"{percent(rate.value, 2)} ±{100 * max(rate.value - low, high - rate.value):.2f}" if rate.trials else "-"
