"""Write the page and its plots. Every figure of ours on it comes from the data."""

from pathlib import Path
from typing import Any

import jinja2
from results.make import plots
from results.make.cards import VARIANTS

from osama import Mean, Rate, Reshuffling, RuleCard, card_page
from osama.batch.stats import Z
from osama.secret_rules.ladders import DOUBLE

PUBLISHED = {False: Rate(984_315, 10**6), True: Rate(980_945, 10**6)}
"""From solitairewinrates.com/TenTwentyThirty.html, without and with jokers."""


def write_page(home: Path, data: dict[str, Any]) -> None:
    greedy = data["plain"]["strategies"][0]
    figures = {
        "frontier": plots.frontier(data["frontier"]),
        "strategies": plots.strategies(data["leaderboard"], data["peeking"]),
        "losing": plots.losing(data["compositions"], greedy),
        "clock": plots.convergence(data["clock"]),
    }
    for name, figure in figures.items():
        figure.savefig(home / f"{name}.png", metadata={"Software": None})
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(home / "make"), undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters |= {"count": "{:,}".format, "split": str.split, "points": lambda share: f"{100 * share:.2f}"}
    page = pages.get_template("page.md.jinja").render(
        data,
        Rate=Rate,
        Mean=Mean,
        Z=Z,
        DOUBLE=DOUBLE,
        shipped=[RuleCard.shipped(rules) for rules in VARIANTS],
        greedy=greedy,
        players={each["name"]: each for each in data["leaderboard"]["strategies"]},
        surveys=[_survey(run) for run in data["winnability"]],
        judge=Reshuffling(**data["clock"]["judge"]),
    )
    (home / "README.md").write_text(page + "\n", encoding="utf-8")
    (home / "card.html").write_text(card_page(RuleCard.shipped()) + "\n", encoding="utf-8")


def _survey(run: Any) -> dict[str, Any]:
    ours, theirs = Rate(run["cards_left"]["0" if run["jokers"] else "1"], run["deals"]), PUBLISHED[run["jokers"]]
    error = sum(rate.value * (1 - rate.value) / rate.trials for rate in (ours, theirs)) ** 0.5
    return {
        "jokers": run["jokers"],
        "ours": ours,
        "theirs": theirs,
        "errors_apart": abs(ours.value - theirs.value) / error,
    }
