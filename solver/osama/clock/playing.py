"""Play a file of deals as Clock."""

from collections import Counter
from functools import cache
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np

from osama.batch.bulk import BULK_FORMATS, Blank, BulkWriter, Cells, padded
from osama.batch.records import TITLE_WIDTH, Format, Record, as_text, for_people, record_of
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate, histogram
from osama.clock.game import KING, clock_cycle, narrate_clock, play_clock
from osama.deals.batches import Batch
from osama.deals.codes import CARDS
from osama.deals.deal import BadDeal, Deal
from osama.deals.listed import DealsLike, as_deals
from osama.deals.reader import DealLike, as_deal
from osama.engine.kernels import Bytes, Ints, helper, kernel
from osama.game.cards import DECK, RANKS, SUITS, Card, spell

# The columns of the bulk writer's table. After the cycle's piles come zeros, and then the deck.
_TURNED, _LAST_CARD, _CYCLE = range(3)
_DECK = _CYCLE + KING
_RANK = np.array([0, *(card.rank for card in CARDS[1:])])
_PILE_SIZE, _SIZE = len(SUITS), len(DECK)


class ClockSummary(NamedTuple):
    """The counts from a batch of Clock deals."""

    won: Rate
    unread: int


class ClockRecord(TypedDict):
    """What `clock play` finds of a deal."""

    deal: str
    won: bool
    turned: int
    last_card: str
    cycle: str | None


def clock_record(deal: DealLike) -> ClockRecord:
    """What `clock play` writes of a deal. `cycle` lists the piles to blame for a loss, and is None after a win."""
    deal = as_deal(deal)
    game, cycle = play_clock(deal), clock_cycle(deal)
    return ClockRecord(
        deal=str(deal),
        won=game.won,
        turned=len(game.turned),
        last_card=str(game.turned[-1]),
        cycle=None if cycle is None else spell(map(Card, cycle)),
    )


def play_clocks(deals: DealsLike, output: Output = None, **options: Unpack[RunOptions]) -> ClockSummary:
    """Play every deal as Clock, writing a record for each. Read files with `read_deals(..., ranks=True)`."""
    progress = run(_Play(), as_deals(deals, ranks=True), output, **options)
    return ClockSummary(Rate(progress.tally.turned[len(DECK)], progress.read), progress.unread)


class _Tally(NamedTuple):
    turned: Counter[int]  # games by the cards turned up


class _Play(CountingTask[_Tally]):
    columns = ("index", "deal", "won", "turned", "last_card", "cycle", "name", "error")

    def new_tally(self) -> _Tally:
        return _Tally(Counter())

    def options(self) -> dict[str, Any]:
        return {"command": "clock play"}

    def chunk_size(self, remote: bool) -> int:
        return max(8192, super().chunk_size(remote))

    def header(self, format: Format) -> str:
        if format == "table":
            return f"{'Deal':<{TITLE_WIDTH}} Won  Turned  Last card  Cycle of piles\n"
        return super().header(format)

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, _Tally]:
        found = np.zeros((len(batch), _DECK), np.uint8)
        _play_rows(batch.decks, found, np.zeros(KING + 2, np.int64))
        turned = found[:, _TURNED]
        rows = np.flatnonzero(turned == 0).tolist() if format in (*BULK_FORMATS, None) else range(len(batch))
        texts = {row: self._text(batch.first + row, batch.deal(row), format) for row in rows}
        if format in BULK_FORMATS:
            text = _writer(format).text(batch, np.hstack([found, batch.decks]), turned == _SIZE, texts)
        else:
            text = "".join(texts.values()).encode() if format else b""
        return text, _Tally(histogram(turned))

    def _text(self, index: int, deal: Deal | BadDeal, format: Format | None) -> str:
        record = record_of(index, deal, clock_record(deal) if isinstance(deal, Deal) else {})
        if format in ("jsonl", "csv"):
            return as_text([record], format, self.columns)
        return for_people([record], format or "table", _row, _steps)


@cache
def _writer(format: Format) -> BulkWriter:
    deal, cycle = Blank.cards(range(_DECK, _DECK + _SIZE)), Blank.listing(range(_CYCLE, _DECK), RANKS)
    lost = {"deal": deal, "won": False, "turned": Blank.number(_TURNED), "last_card": Blank.cards([_LAST_CARD])}
    return BulkWriter([lost | {"cycle": cycle}, lost | {"won": True, "cycle": None}], format, _Play.columns, _row)


@kernel
def _play_rows(decks: Bytes, found: Bytes, counts: Ints) -> None:
    """What `clock_record` finds, for each row that has four cards of each rank. Any other is left as zeros."""
    for row in range(len(decks)):
        deck = decks[row]
        counts[:] = 0
        for code in deck:
            counts[_RANK[code]] += 1
        is_fit = len(deck) == _SIZE
        for rank in range(1, KING + 1):
            is_fit &= counts[rank] == _PILE_SIZE
        if is_fit:
            pile = KING
            while counts[pile]:  # which now counts the cards that are face down in it
                counts[pile] -= 1
                found[row, _LAST_CARD] = deck[KING * counts[pile] + pile - 1]
                found[row, _TURNED] += 1
                pile = _RANK[found[row, _LAST_CARD]]
            _find_cycle(deck, found[row, _CYCLE:])


@helper
def _find_cycle(deck: Bytes, cycle: Bytes) -> None:
    """Follow the bottom cards from each pile in turn. The first cycle met is listed from where it was entered."""
    for start in range(1, KING):
        pile, visited = start, 0
        while pile != KING and not visited >> pile & 1:
            pile, visited = _RANK[deck[pile - 1]], visited | 1 << pile
        if pile != KING:
            length = 0
            while length == 0 or pile != cycle[0]:
                cycle[length], length = pile, length + 1
                pile = _RANK[deck[pile - 1]]
            return


def _row(record: Record) -> Cells:
    """One line for a record, which may be the bulk writer's template."""
    cells = ["yes  " if record["won"] else "no   ", padded(record["turned"], ">6"), "  "]
    if record["won"]:
        return [*cells, record["last_card"]]
    return [*cells, padded(record["last_card"], "<9"), "  ", record["cycle"]]


def _steps(record: Record) -> str:
    ending = "Won: every card is face up."
    if not record["won"]:
        circle = " to ".join([*record["cycle"].split(), record["cycle"][0]])
        ending = f"Lost with {record['turned']} cards turned up. The piles' bottom cards lead in a circle: {circle}."
    return "\n".join(["", *narrate_clock(play_clock(record["deal"])), ending])
