"""A comparison, or a search of parameters, as one self-contained page."""

import base64

from matplotlib.figure import Figure

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.wording import differences_table, fatal_moves_table
from osama.arena.reports.plots import comparison_plots, tuning_plots
from osama.arena.reports.templates import rendered
from osama.arena.tune.tuning import Tuning
from osama.batch.plot_style import as_png


def comparison_page(comparison: Comparison) -> str:
    """An HTML report that loads nothing from anywhere."""
    return _page("Strategies compared", [], comparison, comparison_plots(comparison))


def tuning_page(tuning: Tuning) -> str:
    """An HTML report of a search, which loads nothing from anywhere."""
    sentences = [*tuning.sentences()[:2], f"The name to give compare: {tuning.name}"]
    return _page("A strategy tuned", sentences, tuning.held_out, tuning_plots(tuning))


def _page(title: str, sentences: list[str], comparison: Comparison, plots: dict[str, Figure]) -> str:
    return rendered(
        "comparison.html",
        title=title,
        sentences=sentences,
        comparison=comparison,
        standings=comparison.table(),
        differences=differences_table(comparison.differences),
        fatal_moves=fatal_moves_table(comparison.ranking),
        troubles=comparison.troubles(),
        notes=" ".join(comparison.legend()),
        how_it_lost=lambda standing: [row[1:] for row in fatal_moves_table([standing])],
        plots={title: _data_url(figure) for title, figure in plots.items()},
    )


def _data_url(figure: Figure) -> str:
    return "data:image/png;base64," + base64.b64encode(as_png(figure)).decode()
