"""Write deals out in the clean notation."""

from typing import Any, Unpack

import numpy as np

from osama.batch.records import Format, as_text, records_of
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.deals.batches import Batch
from osama.deals.codes import SPELLING
from osama.deals.listed import DealsLike, as_deals
from osama.game.rules import Rules


def write_deals(deals: DealsLike, output: Output, *, rules: Rules | None = None, **options: Unpack[RunOptions]) -> None:
    """Write a deck a line, or records if the format is JSON Lines or CSV."""
    run(_Write(), as_deals(deals, rules), output, **options)


class _Write(CountingTask[tuple[()]]):
    default_format: Format = "text"
    columns = ("index", "deal", "name", "error")

    def options(self) -> dict[str, Any]:
        return {"command": "deal"}

    def new_tally(self) -> tuple[()]:
        return ()

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, tuple[()]]:
        if format in ("jsonl", "csv"):
            return as_text(records_of(batch, lambda deal: {"deal": str(deal)}), format, self.columns).encode(), ()
        decks = batch.decks[batch.decks[:, 0] > 0]
        text = np.full((*decks.shape, 3), ord(" "), np.uint8)
        text[:, :, :2], text[:, -1, 2] = SPELLING[decks], ord("\n")
        return text.tobytes().replace(b"\0", b""), ()
