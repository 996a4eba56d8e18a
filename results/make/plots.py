"""The page's plots, from its data."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from osama.batch.plot_style import BLUE, FAINT, GREEN, INK, RED, new_figure, tidy
from osama.batch.stats import Z


def ladder(card: Any) -> Figure:
    rungs = [card["plain"], *card["rules"], card["exact"]]
    names = ["No rules", *(f"+ rule {number}" for number in range(1, len(rungs) - 1)), "Exact test"]
    figure = new_figure(8, 2.8)
    axes = figure.add_subplot(ylim=(0, 1.12), yticks=[0, 0.5, 1])
    bars = axes.bar(names, [rung["win_rate"] for rung in rungs], color=[FAINT, *[GREEN] * (len(rungs) - 2), FAINT])
    axes.bar_label(bars, fmt="{:.2%}", padding=2)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(axes, "Games won by taking the first triplet that the rules allow")
    return figure


def strategies(leaderboard: Any, peeking: Any) -> Figure:
    figure = new_figure(9, 3.2)
    left, right = figure.subplots(1, 2)
    blind = sorted(
        (each for each in leaderboard["strategies"] if not each["sees"]), key=lambda each: each["first_pass_wins"]
    )
    bars = left.barh(
        [each["name"] for each in blind], [each["first_pass_wins"] / each["games"] for each in blind], color=BLUE
    )
    left.bar_label(bars, fmt="{:.1%}", padding=3)
    left.margins(x=0.15)
    left.xaxis.set_major_formatter(PercentFormatter(1, 0))
    tidy(left, "First-pass wins, stock face down")
    points = [(each["sees"], each["first_pass_wins"] / each["games"]) for each in peeking["strategies"]]
    right.plot(*zip(*points, strict=True), marker="o", color=BLUE)
    for point in points:
        right.annotate(f"{point[1]:.0%}", point, (0, 7), textcoords="offset points", ha="center")
    right.set(xlabel="Cards seen ahead", ylim=(0, 1.2 * points[-1][1]))
    right.yaxis.set_major_formatter(PercentFormatter(1, 0))
    tidy(right, "First-pass wins of peek")
    return figure


def losing(compositions: Any, greedy: Any) -> Figure:
    figure = new_figure(10, 3.4)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    sizes, safe, dead = ([row[key] for row in compositions] for key in ("cards", "safe", "dead"))
    left.bar(sizes, safe, 2.5, color=GREEN, label=f"safe ({sum(safe):,})")
    left.bar(sizes, dead, 2.5, bottom=safe, color=RED, label=f"dead ({sum(dead):,})")
    left.set(xlabel="Cards in play", xticks=sizes[::2], xlim=(54, -1))
    left.yaxis.set_major_formatter("{x:,.0f}")
    left.legend(frameon=False, loc="upper left")
    tidy(left, "Compositions")
    total = sum(greedy["fatal_causes"].values())
    causes = [*greedy["fatal_causes"].items()][:8][::-1]
    bars = right.barh([cause for cause, _ in causes], [count / total for _, count in causes], color=RED)
    right.bar_label(bars, fmt="{:.1%}", padding=3)
    right.margins(x=0.2)
    right.set_xticks([])
    tidy(right, "Greedy's fatal move leaves")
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
