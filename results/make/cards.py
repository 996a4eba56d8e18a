"""The rule cards, and the ladders that lost to the standard one."""

import json
from typing import Any

import osama
from osama import Rules
from osama.game.defaults import SEED
from osama.secret_rules.card import shipped_path
from osama.secret_rules.discovery import Student
from osama.secret_rules.ladders import GOAL, Ladder, reaches, unbeaten
from osama.secret_rules.wording import rule_text

VARIANTS = [Rules(targets=(low, low + 10, low + 20)) for low in range(10, 0, -1)]
VARIANTS += [Rules(jokers=True), Rules(jokers=True, targets=(5, 15, 25))]


def cards() -> Any:
    """The rule card of every variant. These ship in the package, and the standard one is kept here too."""
    for rules in VARIANTS:
        shipped_path(rules).write_text(json.dumps(osama.discover(rules).as_json(), indent=1) + "\n")
    return json.loads(shipped_path(osama.STANDARD).read_text())


def frontier() -> Any:
    """For each budget of words, the ladders tried that win more than any of less effort."""

    def fields(ladder: Ladder) -> Any:
        return {"wins": ladder.wins.hits, "effort": round(ladder.effort, 1), "words": ladder.words}

    search = Student(osama.STANDARD, SEED, None).search()
    best, tried = search.best(), search.tried.values()
    cheapest = min((each for each in tried if reaches(each.wins, GOAL)), key=lambda each: each.cost)
    within = {most: [each for each in tried if each.words <= most] for most in (20, 25, 90)}
    return {
        "games": best.wins.trials,
        "tried": len(tried),
        "by_words": {most: [*map(fields, unbeaten(some, lambda each: each.effort))] for most, some in within.items()},
        "card": [fields(search.tried[best.rules[: count + 1]]) for count in range(len(best.rules))],
        "cheapest": fields(cheapest) | {"text": " ".join(map(rule_text, cheapest.rules))},
    }
