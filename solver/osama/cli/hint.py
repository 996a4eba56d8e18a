"""osama hint"""

import json
from typing import Annotated

import typer

import osama
from osama.cli import options as opt
from osama.cli.terminal import say
from osama.game.narrate import from_now
from osama.game.words import counted, percent


def hint(
    context: typer.Context,
    rules: opt.Variant,
    text: Annotated[str | None, typer.Argument(metavar="[POSITION]", help="As review or a failure prints it.")] = None,
    lineup: Annotated[str | None, opt.text("The lineup, from left to right, in place of a position.")] = None,
    discarded: Annotated[str | None, opt.text("All cards discarded in this game.")] = None,
    stock: Annotated[str | None, opt.text("The stock from the top, if you know it.")] = None,
    unseen: Annotated[str | None, opt.text("The stock's cards in any order, in place of the discards.")] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Do not use the stock's order.")] = False,
    show: opt.Show = False,
    format: opt.Report = "table",
    bottom_first: opt.BottomFirst = False,
) -> None:
    """Weigh the choices in a game under way.

    Says which moves are fatal. If you know the stock's order, says which choices still win this pass,
    and how. If you do not and it has at most ten cards, gives each choice's exact chance;
    otherwise an estimate. A star marks the best choice.

    Example: osama hint --lineup "3 7 9 7 9 K" --discarded "5 K 5"
    """
    if (text is None) == (lineup is None):
        raise typer.BadParameter("give a position, or else --lineup")
    if show and (blind or (stock is None and text is None)):
        raise typer.BadParameter("--show needs --stock: there is no line to show while its order is unknown")
    cards = None if stock is None else osama.parse_cards(stock)[:: -1 if bottom_first else 1]
    is_given = rules != osama.STANDARD or getattr(context.get_parameter_source("targets"), "name", "") != "DEFAULT"
    variant = rules if is_given else None  # or else a position's own
    given = osama.Position.parse(text, variant) if text is not None else str(lineup)
    advice = osama.hint(given, discarded, cards, variant, unseen=unseen, blind=blind)
    if format == "json":
        say(json.dumps(advice.as_json()))
        return
    position = advice.position
    say(f"Lineup: {osama.spell(position.lineup) or 'empty'}. The stock has {counted(len(position.stock), 'card')}.")
    if position.rules != osama.STANDARD:
        say(f"The rules are {position.rules}.")
    if position.is_won:
        say("The game is won.")
    elif not position.is_safe:
        say("The game is already lost: the cards left can never be played out.")
    for option in advice.options:
        action = f"{option.move}  {osama.spell(option.cards)}" if option.cards else None
        mark = "*" if option.best and len(advice.options) > 1 else " "
        say(f"{mark} {action or ('deal on' if position.stock else 'end the pass'):<14} {_verdict(option, position)}")
    lines = [option.line for option in advice.options if option.line is not None]
    if show and lines:
        say("\n".join(["", *osama.narrate(position, max(lines, key=len))]))
    if any(option.fatal for option in advice.options):
        say("After a fatal move the cards can never be played out, however often you reshuffle.")


def _verdict(option: "osama.Option", position: "osama.Position") -> str:
    if option.fatal or not position.is_safe:
        return f"fatal: {option.why_fatal}" if option.fatal else "lost"
    if option.wins:
        return f"safe, wins this pass: {from_now(position, option.line or osama.Line())}"
    if option.line is not None:
        return f"safe, cannot win this pass; leaves {len(position.cards) - 3 * len(option.line)} cards at best"
    if option.chance is not None:
        return f"safe, wins this pass with chance {percent(float(option.chance))} (exactly {option.chance})"
    return f"safe, wins this pass with chance about {percent(option.estimate or 0)} (an estimate)"
