"""Go over a pass that has been played: with the stock face up, and as it looked at the time."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from osama.blind.estimates import estimate
from osama.blind.hints import exact_chances
from osama.engine.view import View
from osama.errors import LimitError
from osama.game.lines import Line, LineLike, as_line
from osama.game.position import Choice, Position, PositionLike
from osama.secret_rules.reasons import why_fatal
from osama.solving.budget import Budget
from osama.solving.solver import best_line, can_win

FACE_UP_BUDGET = 100_000_000  # states in all
_ESTIMATE_BUDGET = 400_000  # states for each estimate, since a pass has up to seventy


class Moment(NamedTuple):
    """A position that a pass went through, and what was done next."""

    position: Position
    move: Choice  # None deals a card, or at the last moment does nothing
    chance: float  # of winning this pass with the stock face down; `PostMortem.exact` tells if it is an estimate
    why_fatal: str | None


@dataclass(frozen=True)
class PostMortem:
    """What a pass was worth at each moment, and where it went wrong."""

    moments: tuple[Moment, ...]  # one for each card dealt and each move, and then the end
    winnable: bool | None  # from its start, with the stock face up; None if the search for that gave up
    lost_at: int | None  # the moment whose choice threw that win away
    best: Line  # from the start; it goes as the pass did up to `lost_at`
    exact: tuple[bool, ...] = ()  # for each moment: is its chance exact? It is wherever a hint's is


def post_mortem(start: PositionLike, line: LineLike, dealt: int | None = None) -> PostMortem:
    """Review a pass that was played to its end, or only until so many cards were `dealt`."""
    start, line = Position.of(start), as_line(line)
    now = start.play(line)
    last_dealt = now.dealt if now.is_won else now.dealt + len(now.stock) if dealt is None else max(dealt, now.dealt)
    now.deal(last_dealt - now.dealt)  # which refuses more cards than there are
    turns = [(at, move) for at, move in start.turns(line) if at.dealt <= last_dealt]

    chances, exact = zip(*(_chance(at) for at, _ in turns), strict=True)
    moments = tuple(
        Moment(at, move, chance, why_fatal(at, move) if move else None)
        for (at, move), chance in zip(turns, chances, strict=True)
    )
    budget = Budget(FACE_UP_BUDGET)
    with suppress(LimitError):
        # A win that is gone stays gone, so the moments that can win come first.
        winning = bisect_left(moments, True, key=lambda moment: not can_win(moment.position, budget))
        is_lost = winning > 0 and (winning < len(moments) or (dealt is None and not now.is_won))
        kept = moments[: winning - 1] if is_lost else ()
        played = line[: sum(bool(each.move) for each in kept)]
        best = [*played, *(best_line(moments[len(kept)].position, budget=budget) or ())]
        return PostMortem(moments, winning > 0, len(kept) if is_lost else None, Line(best), exact)
    return PostMortem(moments, None, None, Line(), exact)


def _chance(position: Position) -> tuple[float, bool]:
    """The chance of the best choice, and whether that figure is exact."""
    if position.is_won:
        return 1.0, True
    if not position.is_safe:
        return 0.0, True
    if (chances := exact_chances(position)) is not None:
        return float(max(chances)), True
    estimates = estimate(View.of(position), budget=_ESTIMATE_BUDGET)
    return max((each.chance for each in estimates), default=0.0), False
