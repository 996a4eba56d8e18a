"""A comparison, or a search of parameters, as plots."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.standings import Difference, Measure, Standing
from osama.arena.tune.tuning import Trial, Tuning
from osama.batch.plot_style import BLUE, FAINT, GREEN, INK, RED, new_figure, tidy
from osama.batch.stats import Mean, Rate, as_share
from osama.game.words import percent, printable

_PASSES_SHOWN = _MOST_PLOTTED = 10
_WIDTH = 4.4  # inches: so narrow that the words can be read on a phone
_LONGEST_NAME = 52
_HUGE = 1e300  # Matplotlib's own arithmetic overflows a little beyond this


def comparison_plots(comparison: Comparison) -> dict[str, Figure]:
    """Figures by their titles: the win rates, the paired differences, and the passes that wins took.

    They show the first ten strategies in the table.
    """
    shown = comparison.in_order[:_MOST_PLOTTED]
    names = {each.name for each in shown}
    pairs = [each for each in comparison.neighbours if {each.first, each.second} <= names]
    plots = {"Win rates": _rates(shown)}
    if pairs:
        plots["Paired differences in first-pass wins"] = _differences(pairs)
    plots["Games won by each pass"] = _passes(shown)
    if len(shown) < len(comparison.in_order):
        for figure in plots.values():
            figure.suptitle(f"The first {len(shown)} of {len(comparison.in_order)} in the table", color=INK, size=10)
    return plots


def tuning_plots(tuning: Tuning) -> dict[str, Figure]:
    """For each parameter, a figure of how the trials did at each of its values."""
    return {f"The effect of {name}": _effect(tuning, name) for name in tuning.best}


def _effect(tuning: Tuning, name: str) -> Figure:
    played = [trial for trial in tuning.trials if not trial.retired]
    most = max(trial.games for trial in played)
    place, label = _axis_for(name, [trial.settings[name] for trial in played])
    measures = {"wins": "Won", "first_pass_wins": "Won in the first pass"}
    if all(trial.wins == trial.games for trial in played):
        del measures["wins"]
    figure = new_figure(_WIDTH, 0.4 + 2.6 * len(measures))
    panels = figure.subplots(len(measures), squeeze=False)[:, 0]
    for axes, (measure, title) in zip(panels, measures.items(), strict=True):
        for is_whole, colour, kind in ((False, FAINT, "dropped early"), (True, BLUE, "played every game")):
            trials = [trial for trial in played if (trial.games == most) == is_whole]
            rates = [_rate_of(trial, measure) for trial in trials]
            axes.scatter([place(trial.settings[name]) for trial in trials], rates, 18, colour, label=kind)
        axes.axvline(place(tuning.best[name]), color=GREEN, linewidth=1, label="the best")
        axes.set_xlabel(label)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 1))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.002))
        tidy(axes, title)
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
        columnspacing=0.5,
        handletextpad=0.3,
    )
    return figure


def _rate_of(trial: Trial, measure: str) -> float:
    if measure == Measure.WINS:
        return trial.wins / trial.games
    return trial.first_pass_wins / trial.games if trial.first_pass_adjusted is None else trial.first_pass_adjusted


def _axis_for(name: str, values: list[Any]) -> tuple[Callable[[Any], Any], str]:
    """Where each value of a parameter goes along an axis, and the axis's label."""
    if all(type(value) in (int, float) for value in values):
        unit = _HUGE if max(map(abs, values)) > _HUGE else 1
        return (lambda value: value / unit), name if unit == 1 else f"{name} / {unit:g}"
    return (lambda value: printable(str(value)).replace("$", r"\$")), name


def _rates(standings: Sequence[Standing]) -> Figure:
    figure = new_figure(_WIDTH, 1.3 + 0.84 * len(standings))
    upper, lower = figure.subplots(2)
    _bars(upper, "Won", {_label(each): each.wins for each in standings}, GREEN)
    is_adjusted = any(each.first_pass_adjusted for each in standings)
    first_passes: dict[str, Rate | Mean] = {}
    for each in standings:
        mark = ": plain rate, luck left in" if is_adjusted and not each.first_pass_adjusted else ""
        first_passes[_label(each) + mark] = each.first_pass_adjusted or each.first_pass_wins
    _bars(lower, "Won in the first pass" + (", luck taken out" if is_adjusted else ""), first_passes, BLUE)
    return figure


def _bars(axes: Axes, title: str, rates: Mapping[str, Rate | Mean], colour: str) -> None:
    values = [as_share(rate.value or 0) for rate in rates.values()]
    intervals = [[as_share(end) for end in rate.interval or (0, 1)] for rate in rates.values()]
    axes.barh(range(len(rates)), values, 0.4, color=colour)
    for row, (value, (low, high)) in enumerate(zip(values, intervals, strict=True)):
        axes.plot([low, high], [row, row], color=INK, linewidth=1.5)
        axes.annotate(percent(value), (high, row), (4, 0), textcoords="offset points", va="center")
    axes.set_xlim(0, 1.25 * max(high for _, high in intervals) or 1)
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, axes.get_xlim()[1])])
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    _name_rows(axes, rates)
    tidy(axes, title)


def _differences(differences: Sequence[Difference]) -> Figure:
    rows = [each for each in differences if each.measure is Measure.FIRST_PASS_WINS]
    figure = new_figure(_WIDTH, 1.3 + 0.5 * len(rows))
    axes = figure.add_subplot(xlabel="Points, with intervals. Grey: too close to tell.")
    for row, each in enumerate(rows):
        axes.plot([0, 0], [row - 0.16, row + 0.3], color=FAINT, linewidth=0.8)  # zero, clear of the names
        colour = FAINT if not each.is_real else BLUE if each.value > 0 else RED
        axes.plot([100 * end for end in each.interval], [row, row], color=colour, linewidth=2)
        axes.plot(100 * each.value, row, "o", color=colour, markersize=5)
    _name_rows(axes, [f"{each.first} less {each.second}: {100 * each.value:+.2f}" for each in rows])
    tidy(axes, "Each less the next, in first-pass wins")
    return figure


def _name_rows(axes: Axes, names: Collection[str]) -> None:
    """Write each name above its row, where it takes no width from the plot."""
    axes.set(yticks=[], ylim=(len(names) - 0.55, -0.85))
    for row, name in enumerate(names):
        axes.text(0.01, row - 0.26, _short(name), transform=axes.get_yaxis_transform(), parse_math=False)


def _passes(standings: Sequence[Standing]) -> Figure:
    figure = new_figure(_WIDTH, 3 + 0.22 * len(standings))
    axes = figure.add_subplot(xlabel="Passes", ylim=(0, 1.03))
    passes = range(1, _PASSES_SHOWN + 1)
    for standing in standings:
        won = [sum(count for taken, count in standing.won_in.items() if taken <= most) for most in passes]
        axes.plot(passes, [count / max(standing.wins.trials, 1) for count in won], marker=".")
    legend = figure.legend(
        axes.lines, [_short(_label(each)) for each in standings], loc="outside lower left", frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(axes, "Games won within so many passes")
    return figure


def _label(standing: Standing) -> str:
    return f"{standing.name} ({'peeks' if standing.peeks else f'sees {standing.sees}'})"


def _short(text: str) -> str:
    text, half = printable(text), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"
