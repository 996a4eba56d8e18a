"""A comparison as plots, and as one self-contained page."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from osama.arena.standings import Comparison, Standing
from osama.arena.tables import NOTES, differences_table, fatal_moves_table, standings_table, troubles
from osama.arena.tuned import Tuning
from osama.batch.plot_style import BLUE, FAINT, GREEN, INK, RED, new_figure, tidy
from osama.batch.stats import Rate
from osama.game.words import percent, printable

_PASSES_SHOWN = 10


def comparison_plots(comparison: Comparison) -> dict[str, Figure]:
    """Figures by their titles: the win rates, the paired differences, and the passes that wins took."""
    plots = {"Win rates": _rates(comparison.ranking)}
    if comparison.differences:
        plots["Paired differences in first-pass wins"] = _differences(comparison)
    return plots | {"Games won by each pass": _passes(comparison.ranking)}


def comparison_page(comparison: Comparison) -> str:
    """An HTML report that loads nothing from anywhere."""
    return _page("Strategies compared", [], comparison, comparison_plots(comparison))


def tuning_plots(tuning: Tuning) -> dict[str, Figure]:
    """For each parameter, a figure of how the trials did at each of its values."""
    return {f"The effect of {name}": _effect(tuning, name) for name in tuning.best}


def tuning_page(tuning: Tuning) -> str:
    """An HTML report of a search, which loads nothing from anywhere."""
    sentences = [*tuning.sentences()[:2], f"The name to give compare: {tuning.name}"]
    return _page("A strategy tuned", sentences, tuning.held_out, tuning_plots(tuning))


def _effect(tuning: Tuning, name: str) -> Figure:
    most = max(trial.games for trial in tuning.trials)
    is_number = all(type(trial.settings[name]) in (int, float) for trial in tuning.trials)
    place = (lambda value: value) if is_number else (lambda value: printable(str(value)).replace("$", r"\$"))
    measures = {"wins": "Won", "first_pass_wins": "Won in the first pass"}
    if all(trial.wins == trial.games for trial in tuning.trials):
        del measures["wins"]
    figure = new_figure(5, 0.4 + 2.6 * len(measures))  # narrow, so that it can be read on a phone
    panels = figure.subplots(len(measures), squeeze=False)[:, 0]
    for axes, (measure, title) in zip(panels, measures.items(), strict=True):
        for is_whole, colour, label in ((False, FAINT, "dropped early"), (True, BLUE, "played every game")):
            trials = [trial for trial in tuning.trials if (trial.games == most) == is_whole]
            rates = [getattr(trial, measure) / trial.games for trial in trials]
            axes.scatter([place(trial.settings[name]) for trial in trials], rates, 18, colour, label=label)
        axes.axvline(place(tuning.best[name]), color=GREEN, linewidth=1, label="the best")
        axes.set_xlabel(name)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 1))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.002))
        tidy(axes, title)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _page(title: str, sentences: list[str], comparison: Comparison, plots: dict[str, Figure]) -> str:
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return pages.get_template("report.html").render(
        title=title,
        sentences=sentences,
        comparison=comparison,
        standings=standings_table(comparison),
        differences=differences_table(comparison),
        fatal_moves=fatal_moves_table(comparison),
        troubles=troubles(comparison),
        notes=NOTES,
        plots={title: _data_url(figure) for title, figure in plots.items()},
    )


def _rates(standings: Sequence[Standing]) -> Figure:
    figure = new_figure(9, 1 + 0.42 * len(standings))
    left, right = figure.subplots(1, 2, sharey=True)
    _bars(left, "Won", [standing.wins for standing in standings], GREEN)
    _bars(right, "Won in the first pass", [standing.first_pass_wins for standing in standings], BLUE)
    left.set_yticks(range(len(standings)), map(_label, standings), parse_math=False)
    left.invert_yaxis()
    return figure


def _bars(axes: Axes, title: str, rates: Sequence[Rate], colour: str) -> None:
    axes.barh(range(len(rates)), [rate.value for rate in rates], 0.65, color=colour)
    for row, rate in enumerate(rates):
        axes.plot(rate.interval, [row, row], color=INK, linewidth=1.5)
        axes.annotate(percent(rate.value), (rate.interval[1], row), (4, 0), textcoords="offset points", va="center")
    axes.set_xlim(0, 1.17 * max(rate.interval[1] for rate in rates))
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1, axes.get_xlim()[1])])
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    tidy(axes, title)


def _differences(comparison: Comparison) -> Figure:
    rows = [each for each in comparison.neighbours if each.measure == "first_pass_wins"]
    figure = new_figure(9, 1.3 + 0.42 * len(rows))
    axes = figure.add_subplot(xlabel="Percentage points, with 95% intervals. Grey: too close to tell.")
    axes.axvline(0, color=INK, linewidth=0.8)
    for row, each in enumerate(rows):
        colour = FAINT if not each.is_real else BLUE if each.paired.difference > 0 else RED
        points = 100 * each.paired.difference
        axes.plot([100 * end for end in each.paired.interval], [row, row], color=colour, linewidth=2)
        axes.plot(points, row, "o", color=colour, markersize=5)
        axes.annotate(f"{points:+.2f}", (points, row), (0, 6), textcoords="offset points", ha="center", fontsize=9)
    axes.set_yticks(
        range(len(rows)), [printable(f"{each.first} less {each.second}") for each in rows], parse_math=False
    )
    axes.set_ylim(len(rows) - 0.4, -0.8)
    tidy(axes, "Each strategy less the next, in first-pass wins")
    return figure


def _passes(standings: Sequence[Standing]) -> Figure:
    figure = new_figure(9, 3.6)
    axes = figure.add_subplot(xlabel="Passes", ylim=(0, 1.03))
    passes = range(1, _PASSES_SHOWN + 1)
    for standing in standings:
        won = [sum(count for taken, count in standing.won_in.items() if taken <= most) for most in passes]
        axes.plot(passes, [count / max(standing.wins.trials, 1) for count in won], marker=".")
    legend = figure.legend(axes.lines, map(_label, standings), loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(axes, "Games won within so many passes")
    return figure


def _label(standing: Standing) -> str:
    return f"{printable(standing.name)} (sees {standing.sees})"


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=150)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
