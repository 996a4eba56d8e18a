"""The page's plots, from its data."""

from textwrap import fill
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from osama.batch.plot_style import BLUE, FAINT, GREEN, INK, RED, new_figure, tidy
from osama.batch.stats import Z

_LABEL = {"color": GREEN, "bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1}}


def frontier(frontier: Any) -> Figure:
    def points(ladders: Any) -> tuple[list[float], list[float]]:
        losses = [max(1 - each["wins"] / frontier["games"], 1e-5) for each in ladders]
        return [each["effort"] for each in ladders], losses

    figure = new_figure(6, 4.4)
    axes = figure.add_subplot(xlabel="Effort, in actions a game", yscale="log", xlim=(-10, 580), ylim=(1e-4, 1))
    styles = {"20": (FAINT, "-"), "25": (BLUE, "-"), "90": (INK, ":")}
    for words, (colour, style) in styles.items():
        efforts, losses = points(frontier["by_words"][words])
        label = f"the best in {words} words or fewer"
        axes.step([*efforts, 1e4], [*losses, losses[-1]], style, where="post", color=colour, label=label)
    axes.plot(*points(frontier["card"]), "o", color=GREEN, label="the card, rule by rule")
    for number, (rung, *point) in enumerate(zip(frontier["card"], *points(frontier["card"]), strict=True), 1):
        axes.annotate(f"{number}: {rung['words']} words", point, (10, 8), textcoords="offset points", **_LABEL)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.legend(frameon=False, loc="lower left")
    tidy(axes, "Games lost, against effort and words to remember")
    return figure


def strategies(leaderboard: Any, peeking: Any) -> Figure:
    figure = new_figure(6, 5.6)
    upper, lower = (part.add_subplot() for part in figure.subfigures(2))
    blind = sorted(
        (each for each in leaderboard["strategies"] if not each["sees"] and ":" not in each["name"]),
        key=lambda each: each["first_pass_wins"],
    )
    bars = upper.barh(
        [each["name"] for each in blind], [each["first_pass_wins"] / each["games"] for each in blind], color=BLUE
    )
    upper.bar_label(bars, fmt="{:.1%}", padding=3)
    upper.margins(x=0.15)
    upper.xaxis.set_major_formatter(PercentFormatter(1, 0))
    tidy(upper, "First-pass wins, stock face down")
    points = [(int(k), wins / peeking["games"]) for k, wins in peeking["first_pass_wins"].items()]
    lower.plot(*zip(*points, strict=True), marker="o", color=BLUE)
    for point in points:
        lower.annotate(f"{point[1]:.0%}", point, (0, 7), textcoords="offset points", ha="center")
    lower.set(xlabel="Cards seen ahead", ylim=(0, 1.2 * points[-1][1]))
    lower.yaxis.set_major_formatter(PercentFormatter(1, 0))
    tidy(lower, "First-pass wins of champion:k=N")
    return figure


def losing(compositions: Any, greedy: Any) -> Figure:
    figure = new_figure(6.4, 7)
    upper, lower = (part.add_subplot() for part in figure.subfigures(2))
    sizes, safe, dead = ([row[key] for row in compositions] for key in ("cards", "safe", "dead"))
    upper.bar(sizes, safe, 2.5, color=GREEN, label=f"safe ({sum(safe):,})")
    upper.bar(sizes, dead, 2.5, bottom=safe, color=RED, label=f"dead ({sum(dead):,})")
    upper.set(xlabel="Cards in play", xticks=sizes[::2], xlim=(54, -1))
    upper.yaxis.set_major_formatter("{x:,.0f}")
    upper.legend(frameon=False, loc="upper left")
    tidy(upper, "Compositions")
    total = sum(greedy["fatal_causes"].values())
    causes = [*greedy["fatal_causes"].items()][:8][::-1]
    bars = lower.barh([fill(cause, 36) for cause, _ in causes], [count / total for _, count in causes], color=RED)
    lower.bar_label(bars, fmt="{:.1%}", padding=3)
    lower.margins(x=0.2)
    lower.set_xticks([])
    tidy(lower, "Greedy's fatal move leaves")
    return figure


def convergence(clock: Any) -> Figure:
    figure = new_figure(8, 3.2)
    axes = figure.add_subplot(xscale="log", xlabel="Games", xlim=(100, clock["games"][-1]), ylim=(0.02, 0.14))
    spread = [Z * (12 / 13**2 / games) ** 0.5 for games in clock["games"]]
    low, high = ([1 / 13 + sign * each for each in spread] for sign in (-1, 1))
    axes.fill_between(clock["games"], low, high, color=FAINT, alpha=0.2, linewidth=0, label="95% range")
    axes.axhline(1 / 13, color=INK, linewidth=0.8, label="1/13")
    for program, style in zip(clock["wins"][0], ("-", ":", "-", "-"), strict=True):
        rates = [wins[program] / games for wins, games in zip(clock["wins"], clock["games"], strict=True)]
        axes.plot(clock["games"], rates, style, label=program, linewidth=3 if style == ":" else 1.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(frameon=False, ncols=3)
    tidy(axes, "Clock: the share of games won so far")
    return figure
