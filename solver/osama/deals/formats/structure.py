"""Find a text's structure: a document, a table with a row for each deal or for each card, or else plain text."""

import re
from collections.abc import Iterator

from osama.deals.formats.card_tables import find_card_table
from osama.deals.formats.documents import document_values, has_value_a_line, is_document, value_lines
from osama.deals.formats.plain import plain_entries
from osama.deals.formats.records import Records
from osama.deals.formats.tables import find_deal_table
from osama.deals.reading import Entry, Reading
from osama.deals.sources import each_line, whole_lines

_POINTS = r"^\"?(?:points|values?|strengths?)\b.{52,}"
_CARDS_OVER_POINTS = r"^\"?(?:cards?|deck|deal)\b.{52,}\n" + _POINTS


def structured_entries(head: str, lines: list[str], blocks: Iterator[str], reading: Reading) -> Iterator[Entry]:
    """The deals in blocks of text, which begin with `head` and these lines."""
    if is_document(head):
        if has_value_a_line(head):
            return Records(reading).in_lines(value_lines(head, blocks))
        values = document_values(blocks)
        return Records(reading).in_value(values[0] if len(values) == 1 else values)
    if re.search("(?im)" + _CARDS_OVER_POINTS, "\n".join(lines)):
        blocks = (re.sub("(?im)" + _POINTS, "", block) for block in whole_lines(blocks))
    by_deal = find_deal_table(lines, reading.rules)
    by_card = None if by_deal and by_deal.holds_decks(lines, reading.rules) else find_card_table(lines, reading)
    table = by_card or by_deal
    return table.entries(each_line(blocks), reading) if table else plain_entries(whole_lines(blocks), reading)
