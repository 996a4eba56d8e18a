"""Read a text in whatever layout it has. What has no deals that we can read is refused as a whole."""

from collections.abc import Iterable, Iterator
from itertools import chain

from osama.deals.batches import Batch, Part
from osama.deals.deal import BadDeal
from osama.deals.formats.text.plain import plain_entries
from osama.deals.reading import SAMPLE_ROWS, Listed, Reading, parts_of
from osama.deals.sources import LONGEST_LINE, whole_lines
from osama.deals.tokenizer import whole_decks
from osama.errors import ErrorKind, LimitError, MalformedError

_MOST_ERRORS_HELD = 1000


def parts_in(blocks: Iterable[str], reading: Reading) -> Iterator[Part]:
    """The deals in blocks of text. Raises MalformedError or LimitError on what ends the reading.

    Errors at the start are held back until a deal is read, in case they all have one cause.
    """
    head, blocks = _with_head(iter(blocks))
    parts = parts_of(_entries(head, blocks, reading), reading)
    held: list[Batch] = []
    errors: list[BadDeal] = []
    stop = None
    try:
        for part in parts:
            batch = part.part(0, _MOST_ERRORS_HELD).load()
            held.append(batch)
            errors += batch.errors.values()
            if len(part) > len(batch):
                parts = chain([part.part(len(batch), len(part))], parts)
            if len(batch.errors) < len(batch):
                yield from chain(held, parts)
                return
            if len(errors) >= _MOST_ERRORS_HELD:
                break
    except (MalformedError, LimitError) as error:
        if len(errors) < sum(map(len, held)):
            raise
        stop = error
    from osama.deals.formats.diagnosis import one_cause

    cause = one_cause(head, errors)
    if cause and not (stop and cause.kind == ErrorKind.NO_DEAL):  # whatever stopped the reading says more than that
        raise cause
    if len(errors) >= _MOST_ERRORS_HELD and all(deal.kind == ErrorKind.NO_DEAL for deal in errors):
        raise MalformedError(f"there are no deals in its first {_MOST_ERRORS_HELD:,} items", kind=ErrorKind.NO_DEAL)
    yield from held
    if stop:
        raise stop
    yield from parts


def _with_head(blocks: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Enough of the text to tell its structure by, and all of it."""
    head = next(blocks)
    while LONGEST_LINE < len(head) < SAMPLE_ROWS * LONGEST_LINE and 0 < head.count("\n") < SAMPLE_ROWS:
        if (block := next(blocks, None)) is None:
            break
        head += block
    return head, chain([head], blocks)


def _entries(head: str, blocks: Iterator[str], reading: Reading) -> Iterator[Listed]:
    lines = [line[:LONGEST_LINE] for line in head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]]
    if whole_decks([line for line in lines if line] or [""], reading.size)[:, 0].all() and not head.startswith("["):
        yield from plain_entries(whole_lines(blocks), reading)
    else:
        from osama.deals.formats.structure import structured_entries  # a tenth of the start-up of a plain run

        yield from structured_entries(head, lines, blocks, reading)
