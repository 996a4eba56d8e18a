"""What the search found of a batch, as the bulk writer's table and templates."""

import json
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from osama.batch.bulk import Blank, BulkWriter, Pick
from osama.batch.records import Format
from osama.deals.batches import Batch
from osama.deals.codes import CARDS, values_in
from osama.engine.kernels import Bytes, Ints, kernel, lowest_bit
from osama.solving import readable
from osama.solving.fields import Asked, StepRecord
from osama.solving.grading import passed_over
from osama.solving.offers import all_cards, dealt_at, move_at, taken_by
from osama.solving.solver import steps_by_code
from osama.solving.workspace import MOST_REMOVALS

# The table's columns. After the deck come the cards that the steps take, and then the moves that they pass over.
_CARDS_LEFT, _DETOURS, _LINE = range(3)
_DECK = _LINE + MOST_REMOVALS

MOST_PASSED_OVER = 4
"""By one step of a template. A deal with more detours than this may not fit, and they are rare."""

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
    if asked.steps and asked.grade:
        moves = passed_over(values_in(batch.decks), found.lines, found.lengths, batch.rules, MOST_PASSED_OVER)
        columns.append(moves.reshape(len(batch), size // 3 * MOST_PASSED_OVER))
    return _writer(asked, format, file).text(batch, np.hstack(columns), found.lengths == size // 3, given)


@lru_cache(maxsize=8)
def _writer(asked: Asked, format: Format, file: str | None) -> BulkWriter:
    size = len(asked.rules.deck)
    deal, line = Blank.cards(range(_DECK, _DECK + size)), Blank.listing(range(_LINE, _LINE + size // 3), _STEPS)
    left, detours = Blank.number(_CARDS_LEFT), Blank.number(_DETOURS)
    kinds = [asked.first_pass(deal, winnable, left, line, detours) for winnable in (False, True)]
    if asked.steps:
        plain = _steps(size, marks_detours=False)
        game_steps = {"game_steps": Blank(("[", *plain.parts, "]"), "json")} if asked.passes else {}
        steps = plain, _steps(size, marks_detours=asked.grade)
        kinds = [findings | {"steps": each} | game_steps for findings, each in zip(kinds, steps, strict=True)]
    return BulkWriter(kinds, format, asked.columns, readable.table_row, file)


def _steps(size: int, marks_detours: bool) -> Blank:
    """Each step's record is cut where its cards go. A step that was not made is 0 throughout, and so is nothing."""
    records = [json.dumps(StepRecord(dealt=dealt, move=move.name, cards="|")).split("|") for dealt, move in _STEPS]
    first, later = (("", *(comma + before for before, _ in records)) for comma in ("", ", "))
    ending = '"' if marks_detours else '"}'
    closing = ("", *(f" {card}{ending}" for card in CARDS[1:]))
    parts: list[str | Pick] = []
    for step in range(size // 3):
        taken = _DECK + size + 3 * step
        parts += [Pick(_LINE + step, later if step else first), *Blank.cards([taken, taken + 1]).parts]
        parts.append(Pick(taken + 2, closing))
        if marks_detours:
            parts += _detour_fields(_DECK + size + 3 * MOST_REMOVALS + MOST_PASSED_OVER * step)
    return Blank(("[", *parts, "]"), "json")


def _detour_fields(column: int) -> list[str | Pick]:
    """The end of a step's record. Only a win has them, and a win makes every step."""
    is_detour = Pick(column, ("false", *["true"] * len(_STEPS)))
    moves = Blank.listing(range(column, column + MOST_PASSED_OVER), _STEPS)
    return [', "detour": ', is_detour, ', "passed_over": "', *moves.parts, '"}']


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
