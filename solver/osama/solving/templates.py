"""What the search found of a batch, as the bulk writer's table and templates."""

import json
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from osama.batch.bulk import Blank, BulkWriter, Pick
from osama.batch.records import Format
from osama.deals.batches import Batch
from osama.deals.codes import CARDS
from osama.engine.kernels import Bytes, Ints, kernel, lowest_bit
from osama.solving import readable
from osama.solving.fields import Asked, StepRecord
from osama.solving.offers import all_cards, dealt_at, move_at, taken_by
from osama.solving.solver import steps_by_code
from osama.solving.workspace import MOST_REMOVALS

# The table's columns. The cards that the steps take come after the deck, if they are asked for.
_CARDS_LEFT, _DETOURS, _LINE = range(3)
_DECK = _LINE + MOST_REMOVALS

_STEPS = steps_by_code()[1:]


class Found(NamedTuple):
    """For each deal of a batch: its encoded line, the number of steps in that, and its detours if it was graded."""

    lines: Bytes
    lengths: Ints
    detours: Ints

    def part(self, start: int, stop: int) -> "Found":
        return Found(self.lines[start:stop], self.lengths[start:stop], self.detours[start:stop])


def bulk_text(
    batch: Batch, found: Found, asked: Asked, format: Format, given: dict[int, str], file: str | None
) -> bytes:
    """The text of a batch's records, of which some rows' is `given`."""
    size = len(batch.rules.deck)
    counts = np.column_stack([size - 3 * found.lengths, found.detours]).astype(np.uint8)
    columns = [counts, found.lines, batch.decks]
    if asked.steps:
        columns.append(np.zeros((len(batch), 3 * MOST_REMOVALS), np.uint8))
        _list_cards_taken(batch.decks, found.lines, found.lengths, columns[-1])
    return _writer(asked, format, file).text(batch, np.hstack(columns), found.lengths == size // 3, given)


@lru_cache(maxsize=8)
def _writer(asked: Asked, format: Format, file: str | None) -> BulkWriter:
    size = len(asked.rules.deck)
    deal, line = Blank.cards(range(_DECK, _DECK + size)), Blank.listing(range(_LINE, _LINE + size // 3), _STEPS)
    left, detours = Blank.number(_CARDS_LEFT), Blank.number(_DETOURS)
    kinds = [asked.first_pass(deal, winnable, left, line, detours) for winnable in (False, True)]
    if asked.steps:
        steps = _steps(size)
        game_steps = {"game_steps": Blank(("[", *steps.parts, "]"), "json")} if asked.passes else {}
        kinds = [findings | {"steps": steps} | game_steps for findings in kinds]
    return BulkWriter(kinds, format, asked.columns, readable.table_row, file)


def _steps(size: int) -> Blank:
    """Each step's record is cut where its cards go. A step that was not made is 0 throughout, and so is nothing."""
    records = [json.dumps(StepRecord(dealt=dealt, move=move.name, cards="|")).split("|") for dealt, move in _STEPS]
    first, later = (("", *(comma + before for before, _ in records)) for comma in ("", ", "))
    closing = ("", *(f" {card}{records[0][1]}" for card in CARDS[1:]))
    parts: list[str | Pick] = []
    for step in range(size // 3):
        taken = _DECK + size + 3 * step
        parts += [Pick(_LINE + step, later if step else first), *Blank.cards([taken, taken + 1]).parts]
        parts.append(Pick(taken + 2, closing))
    return Blank(("[", *parts, "]"), "json")


@kernel
def _list_cards_taken(decks: Bytes, lines: Bytes, lengths: Ints, taken: Bytes) -> None:
    for row in range(len(decks)):
        cards = all_cards(decks.shape[1])
        for step in range(lengths[row]):
            code = np.int64(lines[row, step])
            three = taken_by(move_at(code), cards, dealt_at(code))  # type: ignore[arg-type]
            cards ^= three
            for place in range(3):
                taken[row, 3 * step + place] = decks[row, lowest_bit(three) - 1]
                three &= three - 1
