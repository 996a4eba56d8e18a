"""A contest's marks, as a spreadsheet."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.standings import Standing
from osama.arena.failures import gist
from osama.batch.records import Record, as_text
from osama.batch.stats import Mean, Rate, as_share
from osama.engine.files import write_whole
from osama.errors import MalformedError, OutputError
from osama.game.words import counted, printable

_SCORE = "score", "score_low", "score_high"
_RATES = "won", "first_pass", "adjusted"
_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_PART_OF_A_VALUE = rf"[\W\d]|(?:{_MONTH})[a-z]*+|[ap]m?\b|[et](?=[-+\d])"
_TAKEN_FOR_A_VALUE = re.compile(rf"(?=.*\d)(?:{_PART_OF_A_VALUE})+|true|false|#.*", re.I)
"""What a spreadsheet would make a number, a date, a time, a truth or an error of."""


@dataclass(frozen=True)
class Mark:
    """One submission's result."""

    name: str
    number: str | None
    standing: Standing | None = None  # if it played
    rank: int | None = None
    played: str | None = None  # the file and the name
    notes: tuple[str, ...] = ()
    reason: str = ""  # why it did not play, with any traceback


def marks_of(contest: Comparison) -> list[Mark]:
    """In the order of its table, and then those that did not play. Raises MalformedError if it had no entries."""
    if not contest.is_contest:
        raise MalformedError("marks and feedback are for a contest; give compare a folder or a zip of submissions")
    marks = {
        name: Mark(author.name, author.number, rank=contest.ranks.get(name), played=author.played, notes=author.notes)
        for name, author in contest.authors.items()
    }
    return [
        *(replace(marks[each.name], standing=each) for each in contest.in_order if each.name in marks),
        *(replace(marks[name], reason=reason) for name, reason in contest.absentees if name in marks),
        *(Mark(each.name, None, reason=each.reason) for each in contest.not_entered),
    ]


def write_marks(contest: Comparison, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write a CSV file with a row for every submission, entered or not. Scores and rates have 95% intervals.

    Raises OutputError if the file exists, unless you `force` it.
    """
    rates = [f"{rate}{part}" for rate in _RATES[: 2 + contest.luck] for part in ("", "_low", "_high")]
    columns = [
        "name",
        "number",
        "rank",
        *_SCORE,
        "sees",
        "games",
        *rates,
        "errors",
        "ms_per_game",
        "seconds_compiling",
        "played",
        "note",
    ]
    rows = as_text((_row(contest, mark) for mark in marks_of(contest)), "csv", columns)
    refuse_to_overwrite(Path(path), force)
    write_whole(Path(path), codecs.BOM_UTF8 + f"{','.join(columns)}\n{rows}".encode())  # which tells Excel it is UTF-8


def refuse_to_overwrite(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise OutputError(f"{printable(str(path))}: it already exists; use --force to overwrite it")


def _row(contest: Comparison, mark: Mark) -> Record:
    row: Record = {"name": _kept_as_text(mark.name), "number": _kept_as_text(mark.number or ""), "rank": mark.rank}
    if not (standing := mark.standing):
        return row | {"note": " ".join([f"Did not play: {gist(mark.reason).removesuffix('.')}.", *mark.notes])}
    if standing.score is not None and standing.score_interval:
        row |= zip(_SCORE, (f"{each:.3f}" for each in (standing.score, *standing.score_interval)), strict=True)
    rates = standing.wins, standing.first_pass_wins, standing.first_pass_adjusted
    for name, rate in zip(_RATES, rates, strict=True):
        row |= zip((name, f"{name}_low", f"{name}_high"), _in_percent(rate), strict=False)
    return row | {
        "sees": standing.sees,
        "games": standing.wins.trials,
        "errors": standing.errors,
        "ms_per_game": f"{1000 * standing.seconds_per_game:.3f}",
        "seconds_compiling": f"{standing.seconds_compiling:.1f}",
        "played": mark.played,
        "note": " ".join([*mark.notes, *_notes(contest, standing)]),
    }


def _notes(contest: Comparison, standing: Standing) -> Iterator[str]:
    if why := contest.why_not_ranked(standing):
        yield f"Not ranked: {why}."
    if standing.errors:
        yield f"Failed in {counted(standing.errors, 'game')}: {gist(standing.failures[-1].message)}"


def _in_percent(rate: Rate | Mean | None) -> list[str]:
    if rate is None or rate.value is None or rate.interval is None:
        return []
    return [f"{100 * as_share(share):.3f}" for share in (rate.value, *rate.interval)]


def _kept_as_text(text: str) -> str:
    return f"'{text}" if _TAKEN_FOR_A_VALUE.fullmatch(text.strip()) and not _PLAIN_NUMBER.fullmatch(text) else text
