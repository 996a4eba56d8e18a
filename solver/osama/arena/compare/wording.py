"""Standings and differences as tables and sentences, which are all read off the same intervals."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil, floor, inf
from typing import Literal

from osama.arena.compare.standings import Absentee, Difference, Matchup, Measure, Standing
from osama.batch.stats import Mean, Rate, as_share
from osama.game.words import counted, listed, percent, points, printable, span

TextRows = list[list[str]]
"""Headings, then rows."""

BY_WINS = "The rows are sorted by games won, and only then by first passes won."
BY_SCORE = "The rows are sorted by score."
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


Claim = Literal["better", "no-worse"]
"""What a gate asks to be shown."""


def verdict(first: Standing, second: Standing, matchup: Matchup, is_by_score: bool) -> str:
    """A few sentences on a strategy and the next in the ranking."""
    sentences = [_beats(each) for each in matchup if each.is_real]
    for each in matchup:
        if not (each.is_real or each.is_nil):
            sentences.append(_left_open(each) if matchup.wins.is_real and not is_by_score else _too_close(each))
    if not sentences:
        sentences.append(f"{first.name} and {second.name} won the same games, and the same first passes.")
    if first.sees != second.sees:
        sentences.append("They do not see the same number of cards.")
    for player in (first, second):
        if player.errors:
            sentences.append(f"{player.name} failed in {counted(player.errors, 'game')}, which count as not won.")
    return " ".join(sentences)


def luck_remarks(standings: Sequence[Standing]) -> list[str]:
    """What was done about luck, in a comparison that was asked to take it out."""
    remarks = []
    if any(each.first_pass_adjusted for each in standings):
        remarks.append(
            "Adjusted is the first-pass rate with the luck taken out: each game counts for less if its cards fell well,"
            " and for more if they fell badly. It measures the same thing more steadily, so the ranking and the"
            " verdicts use it."
        )
    if seeing := [each.name for each in standings if each.sees]:
        remarks.append(f"The plain rate is kept for {listed(seeing)}: luck averages zero only for a blind player.")
    if any(each.wins.trials and not (each.sees or each.luck.count) for each in standings):
        remarks.append("The plain rates are kept: luck averages zero only over random deals, and these were chosen.")
    return remarks


def ledger_remarks(standings: Sequence[Standing], not_kept: Sequence[str]) -> list[str]:
    """What a ledger saved, and whose games it cannot keep."""
    reused, games = sum(each.reused for each in standings), sum(each.wins.trials for each in standings)
    played = [each.name for each in standings if each.reused < each.wins.trials]
    rest = f"The rest were played now, by {listed(played)}." if played else "None had to be played."
    remarks = [f"The ledger had {reused:,} of these {counted(games, 'game')}. {rest}"]
    if not_kept:
        remarks.append(
            f"Played afresh every time: {listed(not_kept)}. The ledger keeps only built-ins, and confined entries of"
            " a folder, such as bots/:old.py."
        )
    return remarks


def alike_remarks(groups: Sequence[Sequence[str]]) -> list[str]:
    """On those that made the same choices. It is a fact, and no accusation."""
    remarks = [f"{listed(group, most=len(group))} made the same choices in every game." for group in groups]
    return [" ".join([*remarks, "Short strategies that were written apart may well agree."])] if remarks else []


def close_ranks_sentence(runs: Sequence[Sequence[int]]) -> list[str]:
    """On a contest's ranks, in runs within which none is told apart from the next. A lone entry gets no sentence."""
    if close := [span(run) if run[0] < run[-1] else f"the {len(run)} at {run[0]}" for run in runs if len(run) > 1]:
        return [f"Ranks in which the games cannot tell each entry from the next: {'; '.join(close)}."]
    return ["The games tell each rank from the next."] if len(runs) > 1 else []


def leaders_sentence(group: Sequence[Standing], ranks: Mapping[str, int]) -> str:
    """On those that have the first rank, among strategies that see as many cards."""
    cards = counted(group[0].sees, "card") if group[0].sees else "no cards"
    best = min(ranks[each.name] for each in group)
    leaders = [each.name for each in group if ranks[each.name] == best]
    if len(group) == 1:
        return f"{group[0].name} is the only one that sees {cards}."
    if len(leaders) == 1:
        return f"Among those that see {cards}, {leaders[0]} is first."
    return f"Among those that see {cards}, {listed(leaders)} share first place: these games cannot tell them apart."


def is_decided(matchup: Matchup, margin: float) -> bool:
    """Are the two told apart, in wins or else in first-pass wins, or within the margin in both?"""
    for difference in matchup:
        if difference.is_real:
            return True
        if difference.lead_of(difference.first).furthest > margin:
            return False
    return True


def shortfall(claim: Claim, ours: str, theirs: str, matchup: Matchup, margin: float) -> str | None:
    """What the games do not show of a claim, or None if they show it all."""
    for difference in matchup:
        lead, measure = difference.lead_of(ours), difference.measure.in_words
        if lead.least > 0:
            return None
        if lead.most < 0:
            return _beats(difference)
        if claim == "better" and difference is matchup.first_pass_wins:
            return (
                f"{ours} is not shown to be ahead of {theirs}. In {measure} its lead is between"
                f" {points(lead.least, '+')} and {points(lead.most, '+')} points."
            )
        if lead.least < -margin:
            return (
                f"In {measure}, {ours} could still be {_rounded_up(-lead.least)} points behind {theirs}, and the"
                f" margin is {margin:g}. More games would narrow that."
            )
    return None


def _beats(difference: Difference) -> str:
    ahead, behind = difference.first, difference.second
    if difference.value < 0:
        ahead, behind = behind, ahead
    lead, measure = difference.lead_of(ahead), difference.measure.in_words
    ends = f"{points(lead.least)} to {points(lead.most)}"
    return f"{ahead} beats {behind} in {measure} by {points(lead.points)} points ({ends})."


def _too_close(difference: Difference) -> str:
    pair, measure = f"{difference.first} and {difference.second}", difference.measure.in_words
    most = _rounded_up(difference.lead_of(difference.first).furthest)
    return f"{pair} are too close to tell in {measure}; any difference is under {most} points."


def _left_open(difference: Difference) -> str:
    lead = difference.lead_of(difference.first)
    ends = f"{points(lead.least, '+')} to {points(lead.most, '+')} points"
    return f"That decides their order; the games leave open which wins more first passes ({ends})."


def _rounded_up(bound: float) -> str:
    return f"{ceil(100 * bound) / 100:.2f}"
