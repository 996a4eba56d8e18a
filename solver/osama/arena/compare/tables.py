"""Standings and differences as rows of text, for the terminal and for pages alike."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil, floor, inf

from osama.arena.compare.differences import Difference, Measure
from osama.arena.compare.standings import Absentee, Standing
from osama.batch.stats import Mean, Rate, as_share
from osama.game.words import percent, points, printable

TextRows = list[list[str]]
"""Headings, then rows."""

NOTES = (
    "± or brackets span the 95% interval. Sees: cards seen ahead. Passes: the mean over won games. "
    "Converts: first-pass wins among winnable deals, those that can be won in one pass with the stock face up. "
    "Fatal: fatal moves, one to each lost game."
)
CONTEST_NOTES = (
    "Score: the points in 100 games, at 2 for a win in the first pass and 1 for a later win. Rank: the place by score. "
    "Time: processor time for a game, apart from any that an entry said went on compiling."
)

_SECONDS_WORTH_SHOWING = 1.0


def standings_table(ranking: Sequence[Standing]) -> TextRows:
    """A row for each strategy. A column of nothing is left out."""
    columns = {
        "Strategy": [_name(each) for each in ranking],
        "Sees": [str(each.sees) for each in ranking],
        "Won": [_share(each.wins) for each in ranking],
        "First pass": [_share(each.first_pass_wins) for each in ranking],
        "Adjusted": [_share(each.first_pass_adjusted) for each in ranking],
        "Passes": [_passes(each.passes) for each in ranking],
        "Converts": [_share(each.converted) for each in ranking],
        "Fatal": [f"{each.lost:,}" for each in ranking],
    }
    if not any(each.first_pass_adjusted for each in ranking):
        del columns["Adjusted"]
    if any(each.stalled for each in ranking):
        columns["Stalled"] = [f"{each.stalled:,}" for each in ranking]
    if any(each.errors for each in ranking):
        columns["Errors"] = [f"{each.errors:,}" for each in ranking]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def contest_table(
    ranking: Sequence[Standing], ranks: Mapping[str, int], entries: Collection[str], absentees: Sequence[Absentee]
) -> TextRows:
    """With ranks, scores and times, and at the end a row for each entry that could not be loaded."""
    headings, *rows = standings_table(ranking)
    table = [[headings[0], "Rank", "Score", *headings[1:], "Time", "Compiling"]]
    for each, (name, *cells) in zip(ranking, rows, strict=True):
        if each.name not in ranks and not (each.retired or each.peeks):
            name += " (sees cards)" if each.name in entries else " (reference)"
        times = _time(each.seconds_per_game), _time(each.seconds_compiling)
        table.append([name, str(ranks.get(each.name, "-")), score_in_words(each), *cells, *times])
    if all(each.seconds_compiling < _SECONDS_WORTH_SHOWING for each in ranking):
        table = [row[:-1] for row in table]
    return table + [[f"{printable(each.name)} (not loaded)", *["-"] * (len(table[0]) - 1)] for each in absentees]


def score_in_words(standing: Standing) -> str:
    """`118.20 ±0.55`, or `-` if it has none."""
    if standing.score is None or standing.score_interval is None:
        return "-"
    return f"{standing.score:.2f} {_spread(standing.score, *standing.score_interval, 0, 200)}"


def differences_table(differences: Iterable[Difference]) -> TextRows:
    """A row for each paired difference."""
    rows = [["Pair", "Measure", "Difference", "Interval", "p (Holm)"]]
    for each in differences:
        lead = each.lead_of(each.first)
        rows.append(
            [
                printable(f"{each.first} - {each.second}"),
                ("won" if each.measure is Measure.WINS else "first pass") + (", adjusted" if each.adjusted else ""),
                points(lead.points, "+"),
                f"{points(lead.least, '+')} to {points(lead.most, '+')}",
                _p_value(each.p_holm),
            ]
        )
    return rows


def fatal_moves_table(ranking: Iterable[Standing], most: int = 5) -> TextRows:
    """The commonest ways in which each strategy lost."""
    rows = [["Strategy", "Its fatal move left", "Share of its fatal moves"]]
    for each in ranking:
        total = sum(each.fatal_causes.values())
        causes = [*each.fatal_causes.items()][:most]
        rows += [[printable(each.name), cause, _share(Rate(count, total))] for cause, count in causes]
    return rows


def _p_value(p: float) -> str:
    """Rounded down, so that one just under 0.05 never reads as 0.05."""
    return "<0.0001" if p < 1e-4 else f"{floor(10_000 * p) / 10_000:g}"


def _time(seconds: float) -> str:
    if not seconds:
        return "-"
    unit, name = next((each for each in ((1, "s"), (1e-3, "ms")) if seconds >= each[0]), (1e-6, "µs"))
    return f"{float(f'{seconds / unit:.2g}'):g} {name}"


def _name(standing: Standing) -> str:
    return printable(standing.name) + (" (peeks)" if standing.peeks else " (retired)" if standing.retired else "")


def _share(rate: Rate | Mean | None) -> str:
    if rate is None or rate.value is None or rate.interval is None or (isinstance(rate, Rate) and not rate.trials):
        return "-"
    low, high = rate.interval
    value = as_share(rate.value)
    return f"{percent(value, 2)} {_spread(100 * value, 100 * low, 100 * high, 0, 100)}"


def _passes(mean: Mean) -> str:
    if mean.value is None:
        return "-"
    if mean.interval is None:
        return f"{mean.value:.2f}"
    return f"{mean.value:.2f} {_spread(mean.value, *mean.interval, 1, inf)}"


def _spread(value: float, low: float, high: float, lowest: float, highest: float) -> str:
    """`±0.24`, or the interval's ends where ± would take in what cannot be."""
    half = max(value - low, high - value)
    if lowest <= value - half and value + half <= highest:
        return f"±{points(half)}"
    return f"({floor(100 * max(low, lowest)) / 100:g} to {ceil(100 * min(high, highest)) / 100:g})"
