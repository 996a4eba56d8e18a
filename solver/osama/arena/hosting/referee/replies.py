"""The JSON that an entry in Python may send. Anything else raises ValueError."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.referee.messages import LONGEST_CELL_NOTE
from osama.arena.plugins.parameters import Between, Range
from osama.game.rules import Rules

_Value = bool | int | float | str | None
_Whole = Annotated[int, Field(gt=-(2**1000), lt=2**1000)]
_Span = (
    tuple[Literal["range"], _Whole, _Whole, _Whole]
    | tuple[Literal["between"], float, float]
    | tuple[Literal["values"], tuple[_Value, ...]]
)

status_in = TypeAdapter(Annotated[int, Field(ge=-255, le=255)]).validate_json
cell_in = TypeAdapter(Annotated[int, Field(ge=1, le=10**6)]).validate_json
message_in = TypeAdapter(str).validate_json


class _Loaded(BaseModel):
    model_config = ConfigDict(strict=True)

    sees: Annotated[int, Field(ge=0)]
    is_compiled: bool
    is_batched: bool
    parameters: dict[Annotated[str, Field(pattern=r"^\w+$")], tuple[_Value, _Span]]  # each one's default and range
    sees_by: str | None
    has_threads: bool
    failed_cells: tuple[Annotated[str, Field(max_length=LONGEST_CELL_NOTE)], ...]


def loaded_in(text: bytes, rules: Rules) -> Loaded:
    said = _Loaded.model_validate_json(text)
    ranges = {name: _range(span) for name, (_, span) in said.parameters.items()}
    settings = {name: default for name, (default, _) in said.parameters.items()}
    if said.sees_by is not None:
        cards = ranges.get(said.sees_by, ())
        values = [cards[0], cards[-1]] if isinstance(cards, range) else cards if isinstance(cards, tuple) else [None]
        if not all(type(value) is int and value >= 0 for value in [*values, settings.get(said.sees_by)]):
            raise ValueError("sees must be a number of cards")
    sees = min(said.sees, len(rules.deck))
    loaded = Loaded(sees, said.is_compiled, said.is_batched, ranges, settings, said.sees_by, said.has_threads)
    return loaded._replace(failed_cells=said.failed_cells)


def _range(span: _Span) -> Range:
    values: Range = range(*span[1:]) if span[0] == "range" else Between(*span[1:]) if span[0] == "between" else span[1]
    if not values:
        raise ValueError("a range needs a value")
    return values
