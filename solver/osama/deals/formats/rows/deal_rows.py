"""Rows that hold a deal each, from a table or from records. Its cards are in one field, or in a field each."""

from collections.abc import Sequence
from operator import itemgetter

from osama.deals.deal import Token
from osama.deals.formats.rows.fields import Field, disagreement, equally_best, numbered_series
from osama.deals.formats.rows.row import Cells
from osama.deals.formats.text.printed import cards_in
from osama.deals.reading import Listed, Reading, Where
from osama.game.cards import DECK

Source = Sequence[int]
"""The fields that hold a deal's cards, in dealing order."""


class DealFields:
    """Where the rows under some headings have their cards."""

    def __init__(self, headings: Cells, sources: Sequence[Source]) -> None:
        """The sources are equally good, so they must agree."""
        self.headings, self.sources = headings, sources
        self._pick, self._is_spread = itemgetter(*sources[0]), len(sources[0]) > 1

    def entry(self, where: Where, cells: Cells, name: str | None, reading: Reading) -> Listed:
        """A row's deal."""
        if len(self.sources) > 1 and (conflict := disagreement([self.read(each, cells) for each in self.sources])):
            return reading.bad(where, conflict, name)
        return where, " ".join(self._pick(cells)) if self._is_spread else self._pick(cells), name

    def read(self, source: Source, cells: Cells) -> tuple[str, list[Token]]:
        """What messages call a source, and the cards that a row has there."""
        heading = self.headings[source[0]].strip() if source[0] < len(self.headings) else ""
        return heading or f"column {source[0] + 1}", cards_in(_text(cells, source))


def best_sources(sources: Sequence[Source], rows: Sequence[Cells], preferred: Sequence[int] = ()) -> list[Source]:
    """The best of some sources, judged on the first of these rows in which most of them have cards."""
    fields = [{at: Field.of(_text(cells, source)) for at, source in enumerate(sources)} for cells in rows]
    found = [{at: field for at, field in row.items() if field.is_half_a_deck} for row in fields]
    fullest = max(found, key=len, default={})
    if not fullest or (preferred and fullest.keys().isdisjoint(preferred)):
        return [sources[preferred[0] if preferred else 0]]
    return [sources[at] for at in equally_best(fullest, preferred)]


def numbered_sources(headings: Cells, fewest: int = len(DECK)) -> list[Source]:
    """Each series of at least so many headings like `card 1` to `card 52`, in the order of their numbers."""
    return [[*places.values()] for places in numbered_series(headings) if len(places) >= fewest]


def _text(cells: Cells, source: Source) -> str:
    return " ".join(cells[column] for column in source if column < len(cells))
