"""osama discover"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import osama
from osama.cli import options as opt
from osama.cli.terminal import say, say_table, say_wrapped
from osama.engine.files import write_whole
from osama.game import defaults

if TYPE_CHECKING:
    from osama.secret_rules.guide import Section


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
    from osama.secret_rules.guide import guide_to  # here, so that `--help` need not load the engine

    guide = guide_to(card)
    for section in guide.opening:
        _say_section(section)
    _say_section(guide.table)
    say_table([[value, "   ".join(pairs)] for value, pairs in guide.partners], left=2)
    say()
    for section in guide.ladders:
        _say_section(section)
    _say_section(guide.figures)


def _say_section(section: "Section") -> None:
    say(f"{section.heading}\n{'-' * len(section.heading)}")
    for paragraph in section.paragraphs:
        say_wrapped(paragraph)
        say()
    for rule in section.rules:
        say_wrapped(rule.heading, indent=3)
        say_wrapped(f"   Why: {rule.why}", indent=3)
        for number, step in enumerate(rule.steps, 1):
            say_wrapped(f"   {number}. {step}", indent=6)
        say_wrapped(f"   {rule.example[0]}", indent=6)
        for line in rule.example[1:]:
            say_wrapped(f"      {line}", indent=8)
        say_wrapped(f"   {rule.worth}", indent=3)
        say()
