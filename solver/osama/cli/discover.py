"""osama discover"""

import json
from pathlib import Path
from typing import Annotated

import osama
from osama.cli import options as opt
from osama.cli.terminal import say, say_table, say_wrapped
from osama.engine.files import write_whole
from osama.game import defaults
from osama.game.words import counted


def discover(
    rules: opt.Variant,
    games: Annotated[int, opt.count("Games to measure the rules on.", most=20_000_000)] = defaults.DISCOVERY_GAMES,
    seed: opt.Seed = defaults.SEED,
    most_rules: Annotated[int, opt.count("Keep only the first N rules.", "--rules", most=20)] = defaults.MOST_RULES,
    output: Annotated[Path | None, opt.file("Save the rule card as a .json file.", "--output", "-o")] = None,
    report: Annotated[Path | None, opt.file("Write the card as one HTML page, for printing.")] = None,
    format: opt.Report = "table",
    force: opt.Force = False,
    jobs: opt.Jobs = None,
) -> None:
    """Search for the game's secret rules.

    Finds rules that keep a player from fatal moves, and measures what each adds on games that it
    was not learned from.

    Example: osama discover --targets 9,19,29 -o nines.json
    """
    opt.check_writable(output, force, ".json")
    opt.check_writable(report, force, ".html", ".htm")
    card = osama.discover(rules, games, seed, most_rules=most_rules, jobs=jobs)
    if output:
        write_whole(output, json.dumps(card.as_json(), indent=1).encode() + b"\n")
    if report:
        write_whole(report, osama.card_page(card).encode())
    if format == "json":
        say(json.dumps(card.as_json()))
    else:
        _say_card(card)


def _say_card(card: "osama.RuleCard") -> None:
    say("Take the first triplet on offer, unless the cards that it would leave break a rule.")
    say(f"Win rates are over {counted(card.plain_wins.trials, 'game')}, with 95% intervals. Court cards are tens.\n")
    say(f"With no rules you win {card.plain_wins}.\n")
    for number, rule in enumerate(card.rules, 1):
        say_wrapped(f"{number}. {rule.text}", indent=3)
        say_wrapped(f"   Why: {rule.why}", indent=3)
        say_wrapped(f"   How: {rule.how}", indent=3)
        say_wrapped(f"   Example: {rule.example}", indent=3)
        say(f"   Alone it catches {rule.catches} of plain play's fatal moves.")
        say(f"   It takes {rule.effort:,.0f} steps a game. With the rules so far you win {rule.wins}.\n")
    say(f"With the exact test, that the cards left split into triplets, you win {card.exact_wins}.")
    say(f"No rule forbids a safe move: checked on all {card.compositions:,} compositions.\n")
    if card.never_counting:
        say("If you never count cards, follow these instead. The later ones apply once that stock is out.")
        for letter, rule in zip("abcd", card.never_counting.rules, strict=False):
            say_wrapped(f"({letter}) {rule.text}", indent=4)
        say(f"    With them you win {card.never_counting.rules[-1].wins}.\n")
    say("Partners")
    rows = ([value, "   ".join(pairs)] for value, pairs in card.partners.items())
    say_table([["Card", "Makes a triplet with any one of these pairs"], *rows], left=2)
