"""A page for each submission, fit to send to its author: it names no other student, no path of ours, and no seed."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.standings import Standing
from osama.arena.compare.tables import fatal_moves_table
from osama.arena.failures import gist
from osama.arena.hosting.tracebacks import ADVICE
from osama.arena.reports.marks import Mark, marks_of, refuse_to_overwrite
from osama.arena.reports.templates import rendered
from osama.engine.files import write_whole
from osama.game.position import Position
from osama.game.words import printable

_MOST_REPEATED = 200  # characters of an entry's own words
_LONGEST_FILE_NAME = 60  # characters of up to four bytes each
_UNFIT_FOR_A_FILE_NAME = re.compile(r"[^\w .,()'-]")


class _Spread(NamedTuple):
    """Of one rate, over the ranked entries."""

    title: str
    own: float
    rates: list[float]  # in order

    @property
    def middle(self) -> float:
        return median(self.rates)

    def place(self, rate: float) -> float:
        """How far along its line a rate is, from 0 to 100."""
        low, high = min(self.own, self.rates[0]), max(self.own, self.rates[-1])
        return round(100 * (rate - low) / (high - low), 1) if high > low else 50


def write_feedback(contest: Comparison, folder: str | os.PathLike[str], *, force: bool = False) -> list[Path]:
    """Write a page for every submission, entered or not, and return their paths.

    Raises OutputError, before it writes any, if one of them exists, unless you `force` it.
    """
    marks = marks_of(contest)
    paths = [Path(folder, f"{name}.html") for name in _file_names(marks)]
    for path in paths:
        refuse_to_overwrite(path, force)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for mark, path in zip(marks, paths, strict=True):
        write_whole(path, _page(contest, mark).encode(errors="backslashreplace"))
    return paths


def _page(contest: Comparison, mark: Mark) -> str:
    facts = {"contest": contest, "mark": mark, "name": printable(mark.name), "excerpt": _excerpt}
    facts["notes"] = [*map(_without_paths, mark.notes)]
    if not (standing := mark.standing):
        return rendered("feedback.html", **facts)
    return rendered(
        "feedback.html",
        **facts,
        why_not_ranked=contest.why_not_ranked(standing),
        sharing_rank=[*contest.ranks.values()].count(mark.rank or 0) - 1,
        spreads=list(_spreads(contest, standing)),
        built_ins=[each for each in contest.standings if each.name in contest.built_ins],
        how_it_lost=[row[1:] for row in fatal_moves_table([standing])],
        positions=[_with_stock_sorted(each.position, standing.sees) for each in standing.failures],
    )


def _spreads(contest: Comparison, own: Standing) -> Iterator[_Spread]:
    if ranked := [each for each in contest.standings if each.name in contest.ranks]:
        yield _Spread("Won", own.wins.value, sorted(each.wins.value for each in ranked))
        yield _Spread("Won in the first pass", own.first_pass_rate, sorted(each.first_pass_rate for each in ranked))


def _with_stock_sorted(text: str, sees: int) -> str:
    """The author sees what the entry saw, and learns no more of a deal that a late entry may meet."""
    position = Position.parse(text)
    return str(position._replace(stock=(*position.stock[:sees], *sorted(position.stock[sees:], key=str))))


def _excerpt(message: str) -> str:
    """Where and how an entry failed. It has seen the deals, so a page repeats too little of its words to carry them."""
    advice = [sentence for sentence in ADVICE if sentence in message]
    for sentence in advice:
        message = message.replace(sentence, "")
    message = _without_paths(re.sub(r" \( ?\)$", "", message, flags=re.MULTILINE))
    what = gist(message)[:_MOST_REPEATED]
    frames = re.findall(r'^  (File ".*)$', message, re.MULTILINE)
    where = [frame for frame in frames[-1:] if len(frame + what) <= _MOST_REPEATED]
    return "\n".join([*where, what, *advice])


def _without_paths(message: str) -> str:
    folders = {*sys.path, sys.prefix, sys.base_prefix, os.getcwd(), str(Path.home()), tempfile.gettempdir()}
    for folder in sorted({*folders, *map(os.path.realpath, folders)}, key=len, reverse=True):
        if os.path.isabs(folder) and Path(folder).name:
            message = message.replace(os.path.join(folder, ""), "").replace(folder, "...")
    return "\n".join(map(printable, message.splitlines()))


def _file_names(marks: Sequence[Mark]) -> Iterator[str]:
    taken: set[str] = set()
    for mark in marks:
        name = _UNFIT_FOR_A_FILE_NAME.sub("_", mark.name)[:_LONGEST_FILE_NAME].strip(". ") or "_"
        name += f"_{mark.number}" if mark.number else ""
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        yield name
