"""osama verify"""

from collections import Counter
from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say, warn
from osama.game.words import counted


def verify(
    rules: opt.Variant,
    files: Annotated[list[str], typer.Argument(metavar="RESULTS...", help="What solve wrote; - is standard input.")],
    jobs: opt.Jobs = None,
) -> None:
    """Replay results with the plain rules.

    Every step must be legal, and the cards left must be safe. A replay proves a win, but not that a
    deal is unwinnable.

    Example: osama verify results.jsonl
    """
    outcomes: Counter[str] = Counter()
    for file in files:
        for verdict in osama.verify_file(file, rules, jobs=jobs):
            outcomes[verdict.outcome] += 1
            if verdict.problem:
                warn(f"{verdict.place}: {verdict.problem}")
    say(f"Replayed {counted(outcomes.total() - outcomes['unread'], 'record')}: {outcomes['wrong']:,} wrong.")
    say(f"Wins proved: {outcomes['win']:,}. Other lines that are legal and leave safe cards: {outcomes['no win']:,}.")
    if outcomes["unread"]:
        say(f"Passed over: {counted(outcomes['unread'], 'deal')} that solve could not read.")
    say('A replay proves a win, but not an "unwinnable": that rests on the search.')
    raise typer.Exit(bool(outcomes["wrong"]))
