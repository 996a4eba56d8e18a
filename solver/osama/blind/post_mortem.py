"""Go over a pass that has been played: as it looked at the time, and with the stock face up."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from osama.blind.contrast import Contrast, contrast
from osama.blind.judge import Judgement, judge
from osama.engine.view import View
from osama.errors import LimitError
from osama.game.lines import Line, LineLike, Step, as_line
from osama.game.position import Choice, Position, PositionLike
from osama.secret_rules.reasons import why_fatal
from osama.solving.budget import Budget
from osama.solving.solver import best_line, can_win

FACE_UP_BUDGET = 100_000_000  # states in all


class Moment(NamedTuple):
    """A position that a pass went through, and what was done next."""

    position: Position
    move: Choice  # None deals a card, or at the last moment ends the pass or does nothing
    chance: float  # of winning this pass with the stock face down; `PostMortem.exact` tells if it is an estimate
    why_fatal: str | None


class Mistake(NamedTuple):
    """A fatal move, or a choice that lowered the chance of winning the pass with the stock face down beyond doubt."""

    dealt: int
    moment: int  # its place in `PostMortem.moments`
    move: Choice
    chance: float
    better: Choice
    better_chance: float
    exact: bool  # are both chances?
    why: Contrast


@dataclass(frozen=True)
class PostMortem:
    """What a pass was worth at each moment, and where it went wrong."""

    moments: tuple[Moment, ...]  # one for each card dealt and each move, and then the end
    winnable: bool | None  # from its start, with the stock face up; None if the search for that gave up
    lost_at: int | None  # the moment whose choice threw that win away
    best: Line  # from the start; it goes as the pass did for as long as that could win
    exact: tuple[bool, ...] = ()  # for each moment: is its chance exact?
    mistakes: tuple[Mistake, ...] = ()  # any fatal move, and then the others, worst first
    losses: tuple[float, ...] = ()  # for each moment: the chance that its choice gave away, however little
    gamble: Mistake | None = None  # the choice that `best` makes at `lost_at`, if every win there needs a mistake

    @property
    def given_away(self) -> float:
        """The chance that all its choices gave away."""
        return sum(self.losses)

    @property
    def final_chance(self) -> float:
        """What was left after the last choice, which may have been to end the pass."""
        return self.moments[-1].chance - self.losses[-1]

    @property
    def luck(self) -> float:
        """What the cards did to the chance: all of its change from first to last that the choices do not explain."""
        return self.final_chance - self.moments[0].chance + self.given_away


def post_mortem(start: PositionLike, line: LineLike, dealt: int | None = None) -> PostMortem:
    """Review a pass that was played to its end, or only until so many cards were `dealt`."""
    start, line = Position.of(start), as_line(line)
    now = start.play(line)
    last_dealt = now.dealt if now.is_won else now.dealt + len(now.stock) if dealt is None else max(dealt, now.dealt)
    now.deal(last_dealt - now.dealt)  # which refuses more cards than there are
    turns = [(at, move) for at, move in start.turns(line) if at.dealt <= last_dealt]
    has_stopped = dealt is not None or now.is_won  # or else its last choice was to end the pass
    choices_made = len(turns) - has_stopped

    judged = [judge(View.of(at)) for at, _ in turns]
    moments = tuple(
        Moment(at, move, each.chance, why_fatal(at, move) if move else None)
        for (at, move), each in zip(turns, judged, strict=True)
    )
    losses = [
        judged[place].loss_by(moments[place].move) if place < choices_made else 0.0 for place in range(len(turns))
    ]
    mistakes = [
        _mistake(moments, place, moments[place].move, judged[place])
        for place in sorted(range(choices_made), key=lambda place: (not moments[place].why_fatal, -losses[place]))
        if judged[place].is_mistake(moments[place].move)
    ]
    blind = PostMortem(moments, None, None, Line(), tuple(j.exact for j in judged), tuple(mistakes), tuple(losses))
    with suppress(LimitError):
        return _with_stock_face_up(blind, judged, has_stopped)
    return blind


def _mistake(moments: tuple[Moment, ...], place: int, choice: Choice, judged: Judgement) -> Mistake:
    position, chance = moments[place].position, float(judged.chances[choice])
    why = contrast(position, choice, judged.best)
    return Mistake(position.dealt, place, choice, chance, judged.best, judged.chance, judged.exact, why)


def _with_stock_face_up(blind: PostMortem, judged: list[Judgement], has_stopped: bool) -> PostMortem:
    moments, budget = blind.moments, Budget(FACE_UP_BUDGET)
    # A win that is gone stays gone, so the moments that can win come first.
    winning = bisect_left(moments, True, key=lambda moment: not can_win(moment.position, budget))
    if winning == 0:
        return replace(blind, winnable=False, best=best_line(moments[0].position, budget=budget) or Line())

    place = winning - 1
    position, steps = moments[place].position, [Step(at.dealt, move) for at, move, *_ in moments[:place] if move]
    if winning == len(moments) and has_stopped:
        return replace(blind, winnable=True, best=Line([*steps, *(best_line(position, budget=budget) or ())]))

    best_first = (each.move for each in judged[place].estimates if each.move in position.choices)
    way = next(choice for choice in best_first if can_win(position.after(choice), budget))
    steps += [Step(position.dealt, way)] if way else []
    best = Line([*steps, *(best_line(position.after(way), budget=budget) or ())])
    gamble = _mistake(moments, place, way, judged[place]) if judged[place].is_mistake(way) else None
    return replace(blind, winnable=True, lost_at=place, best=best, gamble=gamble)
