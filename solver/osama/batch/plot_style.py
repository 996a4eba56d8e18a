"""The look that all plots share."""

import io
import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, FAINT, PAPER = "#22272e", "#8b949e", "#ffffff"
GREEN, RED, BLUE, GOLD = "#1a7f4b", "#c0392b", "#2563a8", "#f6d365"


def new_figure(width: float, height: float) -> Figure:
    """A figure, in inches, that needs no screen and leaves pyplot's state alone."""
    return Figure(figsize=(width, height), dpi=110, layout="constrained", facecolor=PAPER)


def as_png(figure: Figure) -> bytes:
    """For a page. A letter that the font lacks is drawn as a box, and the page's tables have the whole name."""
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(image, format="png", dpi=200)
    return image.getvalue()


def tidy(axes: Axes, title: str) -> None:
    """Title a plot and take away the box round it."""
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
