"""Go over a pass that has been played: with the stock face up, and as it looked at the time."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from osama.blind.estimates import estimate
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
    chance: float  # estimated, of winning this pass with the stock face down
    why_fatal: str | None


@dataclass(frozen=True)
class PostMortem:
    """What a pass was worth at each moment, and where it went wrong."""

    moments: tuple[Moment, ...]  # one for each card dealt and each move, and then the end
    winnable: bool | None  # from its start, with the stock face up; None if the search for that gave up
    lost_at: int | None  # the moment whose choice threw that win away
    best: Line  # from the start; it goes as the pass did up to `lost_at`


def post_mortem(start: PositionLike, line: LineLike, dealt: int | None = None) -> PostMortem:
    """Review a pass that was played to its end, or only until so many cards were `dealt`."""
    start, line = Position.of(start), as_line(line)
    now = start.play(line)
    last_dealt = now.dealt if now.is_won else now.dealt + len(now.stock) if dealt is None else max(dealt, now.dealt)
    now.deal(last_dealt - now.dealt)  # which refuses more cards than there are
    turns = [(at, move) for at, move in start.turns(line) if at.dealt <= last_dealt]

    moments = tuple(Moment(at, move, _chance(at), why_fatal(at, move) if move else None) for at, move in turns)
    budget = Budget(FACE_UP_BUDGET)
    with suppress(LimitError):
        # A win that is gone stays gone, so the moments that can win come first.
        winning = bisect_left(moments, True, key=lambda moment: not can_win(moment.position, budget))
        is_lost = winning > 0 and (winning < len(moments) or (dealt is None and not now.is_won))
        kept = moments[: winning - 1] if is_lost else ()
        played = line[: sum(bool(each.move) for each in kept)]
        best = [*played, *(best_line(moments[len(kept)].position, budget=budget) or ())]
        return PostMortem(moments, winning > 0, len(kept) if is_lost else None, Line(best))
    return PostMortem(moments, None, None, Line())


def _chance(position: Position) -> float:
    return max((each.chance for each in estimate(View.of(position), budget=_ESTIMATE_BUDGET)), default=0.0)
