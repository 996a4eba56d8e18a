"""Find a text's structure: a document, a table with a row for each deal or for each card, or else none."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from osama.deals.formats.documents import Records, document_values, has_value_a_line, is_code, is_document, value_lines
from osama.deals.formats.headings import POINTS, says
from osama.deals.formats.rows import Field
from osama.deals.formats.tables import find_card_table, find_deal_table
from osama.deals.formats.text.plain import plain_entries
from osama.deals.formats.text.printed import lines_with_decks
from osama.deals.notation import tokens_in
from osama.deals.reading import Listed, Reading
from osama.deals.sources import LONGEST_LINE, each_line, whole_lines

_SHARE_OF_CODE = 1 / 8  # of the lines, in a dump that gives each card up to eight and opens just one with a bracket
_CODE = re.compile(r"[{<=]|\w\(|^\s*[\[(]|\);|^[ -]+\w+: ")
_FIRST_WORD = re.compile(r'"?([A-Za-z]+)\b')


def structured_entries(head: str, lines: list[str], blocks: Iterator[str], reading: Reading) -> Iterator[Listed]:
    """The deals in blocks of text, which begin with `head` and these lines."""
    if is_document(head) and not (is_code(head) and _prints_a_deck(head)):
        if has_value_a_line(head):
            return Records(reading).in_lines(value_lines(head, blocks))
        values = document_values(blocks)
        return Records(reading).in_value(values[0] if len(values) == 1 else values)
    if any(_is_points(line, above, reading.size) for above, line in pairwise(lines)):
        blocks = _without_points(whole_lines(blocks), reading.size)
    by_deal = find_deal_table(lines, reading.rules)
    share_of_decks = by_deal.share_of_decks(lines, reading.rules) if by_deal else 0
    if by_deal and share_of_decks > 1 / 2:
        return by_deal.entries(each_line(blocks), reading)
    by_card = find_card_table(lines, reading)
    table = by_card or by_deal
    # The parts of a dump line up as a table's would, but have no headings over its cards.
    is_dump = sum(bool(_CODE.search(line)) for line in lines) > _SHARE_OF_CODE * sum(map(bool, lines))
    is_doubtful = by_card.is_doubtful(is_dump, lines, reading) if by_card else is_dump and not share_of_decks
    if table is None or (is_doubtful and _prints_a_deck(head)):
        return plain_entries(whole_lines(blocks), reading)
    return table.entries(each_line(blocks), reading)


def _prints_a_deck(head: str) -> bool:
    return bool(lines_with_decks(head[:LONGEST_LINE]))


def _is_points(line: str, above: str, size: int) -> bool:
    """Is this line headed like `points`, and does it give just the worth of each card on the line above?"""
    if len(line) <= size or not ((word := _FIRST_WORD.match(line)) and says(word[1], POINTS)):
        return False
    return Field(tokens_in(line)[-size:], "").describes(Field(tokens_in(above)[-size:], above))


def _without_points(blocks: Iterable[str], size: int) -> Iterator[str]:
    above = ""
    for block in blocks:
        lines = []
        for line in io.StringIO(block):
            lines.append("\n" if _is_points(line, above, size) else line)
            above = line
        yield "".join(lines)
