"""Play a file of deals as Clock."""

from collections import Counter
from typing import Any, NamedTuple, TypedDict, Unpack

from osama.batch.records import Format, Record, as_text, for_people, records_of
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate
from osama.clock.game import clock_cycle, narrate_clock, play_clock
from osama.deals.batches import Batch
from osama.deals.listed import DealsLike, as_deals
from osama.deals.reader import DealLike, as_deal
from osama.game.cards import DECK, Card, spell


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

    def header(self, format: Format) -> str:
        if format == "table":
            return f"{'Deal':<18} Won  Turned  Last card  Cycle of piles\n"
        return super().header(format)

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, _Tally]:
        records = records_of(batch, clock_record)
        if format in ("jsonl", "csv"):
            text = as_text(records, format, self.columns)
        else:
            text = for_people(records, format, _row, _steps) if format else ""
        return text.encode(), _Tally(Counter(record.get("turned", 0) for record in records))


def _row(record: Record) -> str:
    won = "yes" if record["won"] else "no"
    return f"{won:<3}  {record['turned']:>6}  {record['last_card']:<9}  {record['cycle'] or ''}".rstrip()


def _steps(record: Record) -> str:
    ending = "Won: every card is face up."
    if not record["won"]:
        circle = " to ".join([*record["cycle"].split(), record["cycle"][0]])
        ending = f"Lost with {record['turned']} cards turned up. The piles' bottom cards lead in a circle: {circle}."
    return "\n".join(["", *narrate_clock(play_clock(record["deal"])), ending])
