"""Solutions for people: a row of a table, or every step in words."""

from osama.batch.bulk import Cells, padded
from osama.batch.records import TITLE_WIDTH, Record
from osama.deals.notation import parse_cards
from osama.game.lines import Line
from osama.game.narrate import narrate
from osama.game.position import Position
from osama.game.rules import Rules
from osama.game.words import counted


def table_header(whole_game: bool, graded: bool) -> str:
    """The headings for `table_row`."""
    optional = "Detours  " * graded + "Passes  " * whole_game
    return f"{'Deal':<{TITLE_WIDTH}} Winnable  Left  {optional}Line\n"


def table_row(record: Record) -> Cells:
    """One line for a record, which may be the bulk writer's template."""
    cells = [f"{'yes' if record['winnable'] else 'no':<8}  ", padded(record["cards_left"], ">4")]
    if "detours" in record:
        cells += ["  ", padded(record["detours"] if record["winnable"] else "-", ">7")]
    if "passes" in record:
        cells += ["  ", padded(record["passes"] if record["won"] else "more", ">6")]
    return [*cells, "  ", record["game_line" if "passes" in record else "line"]]


def steps(record: Record, rules: Rules) -> str:
    """A record's line, or its whole game, as numbered steps."""
    left = record["cards_left"]
    is_graded = record.get("detours") is not None
    grade = f", with {counted(record['detours'], 'detour')}" if is_graded else ""
    text = [f" winnable{grade}." if record["winnable"] else f" not winnable; one pass can get down to {left} cards."]
    stocks = [record["deal"], *record.get("reshuffles", [])]
    lines = record["game_line" if "game_line" in record else "line"].split("|")
    for number, (stock, line) in enumerate(zip(stocks, lines, strict=True), 1):
        text.append(f"Deck, from the top: {stock}" if number == 1 else f"Pass {number}. The reshuffle gives: {stock}")
        text += narrate(Position.start(parse_cards(stock), rules), Line.parse(line), mark_detours=is_graded)
    return "\n".join(text)
