"""Go over a pass that has been played: as it looked at the time, and with the stock face up."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from osama.blind.hints import exact_chances
from osama.blind.judge import chances_of_choices, error_at
from osama.engine.view import View
from osama.errors import LimitError
from osama.game.lines import Line, LineLike, as_line
from osama.game.position import Choice, Position, PositionLike
from osama.secret_rules.reasons import why_fatal
from osama.solving.budget import Budget
from osama.solving.solver import best_line, can_win

FACE_UP_BUDGET = 100_000_000  # states in all
_ESTIMATE_BUDGET = 400_000  # states for each estimate, since a pass has up to seventy
_LEAST_MISTAKE = 0.001  # even where the chances are exact


class Moment(NamedTuple):
    """A position that a pass went through, and what was done next."""

    position: Position
    move: Choice  # None deals a card, or at the last moment does nothing
    chance: float  # of winning this pass with the stock face down; `PostMortem.exact` tells if it is an estimate
    why_fatal: str | None


class Mistake(NamedTuple):
    """A choice that lowered the chance of winning the pass with the stock face down, beyond any doubt."""

    dealt: int
    moment: int  # its place in `PostMortem.moments`
    move: Choice
    chance: float
    better: Choice
    better_chance: float
    exact: bool  # are both chances?


@dataclass(frozen=True)
class PostMortem:
    """What a pass was worth at each moment, and where it went wrong."""

    moments: tuple[Moment, ...]  # one for each card dealt and each move, and then the end
    winnable: bool | None  # from its start, with the stock face up; None if the search for that gave up
    lost_at: int | None  # the moment whose choice threw that win away
    best: Line  # from the start; it goes as the pass did up to `lost_at`
    exact: tuple[bool, ...] = ()  # for each moment: is its chance exact? It is wherever a hint's is
    mistakes: tuple[Mistake, ...] = ()  # worst first
    losses: tuple[float, ...] = ()  # for each moment: the chance that its choice gave away, however little

    @property
    def given_away(self) -> float:
        """The chance that all its choices gave away."""
        return sum(self.losses)

    @property
    def luck(self) -> float:
        """What the cards did to the chance: all of its change from first to last that the choices do not explain."""
        return self.moments[-1].chance - self.moments[0].chance + self.given_away


def post_mortem(start: PositionLike, line: LineLike, dealt: int | None = None) -> PostMortem:
    """Review a pass that was played to its end, or only until so many cards were `dealt`."""
    start, line = Position.of(start), as_line(line)
    now = start.play(line)
    last_dealt = now.dealt if now.is_won else now.dealt + len(now.stock) if dealt is None else max(dealt, now.dealt)
    now.deal(last_dealt - now.dealt)  # which refuses more cards than there are
    turns = [(at, move) for at, move in start.turns(line) if at.dealt <= last_dealt]

    has_stopped = dealt is not None or now.is_won  # or else its last choice was to end the pass
    judged = [_judged(at, is_a_choice=place < len(turns) - 1 or not has_stopped) for place, (at, _) in enumerate(turns)]
    moments = tuple(
        Moment(at, move, max(each.chances.values()), why_fatal(at, move) if move else None)
        for (at, move), each in zip(turns, judged, strict=True)
    )
    losses = tuple(each.loss_by(move) for (_, move), each in zip(turns, judged, strict=True))
    mistakes = [
        judged[place].mistake(moments[place], place)
        for place in sorted(range(len(turns)), key=lambda place: -losses[place])
        if losses[place] > (_LEAST_MISTAKE if judged[place].is_exact else error_at(len(turns[place][0].stock)))
    ]
    blind = PostMortem(moments, None, None, Line(), tuple(each.is_exact for each in judged), tuple(mistakes), losses)
    budget = Budget(FACE_UP_BUDGET)
    with suppress(LimitError):
        # A win that is gone stays gone, so the moments that can win come first.
        winning = bisect_left(moments, True, key=lambda moment: not can_win(moment.position, budget))
        is_lost = winning > 0 and (winning < len(moments) or (dealt is None and not now.is_won))
        kept = moments[: winning - 1] if is_lost else ()
        played = line[: sum(bool(each.move) for each in kept)]
        best = [*played, *(best_line(moments[len(kept)].position, budget=budget) or ())]
        return replace(blind, winnable=winning > 0, lost_at=len(kept) if is_lost else None, best=Line(best))
    return blind


class _Judged(NamedTuple):
    chances: dict[Choice, float]  # a fatal move may be left out
    is_exact: bool
    favourite: Choice = None  # the judge's, which may give up a little chance to save further passes

    def loss_by(self, choice: Choice) -> float:
        return 0.0 if choice == self.favourite else max(self.chances.values()) - self.chances.get(choice, 0.0)

    def mistake(self, moment: Moment, place: int) -> Mistake:
        better, chance = max(self.chances, key=self.chances.__getitem__), self.chances.get(moment.move, 0.0)
        return Mistake(moment.position.dealt, place, moment.move, chance, better, self.chances[better], self.is_exact)


def _judged(position: Position, is_a_choice: bool) -> _Judged:
    """The judge is asked about each real choice. Its figures give way to exact ones wherever a hint has those."""
    if position.is_won or not position.is_safe:
        return _Judged({None: float(position.is_won)}, True)
    view = View.of(position)
    chances = chances_of_choices(view) if is_a_choice and position.moves else {}
    favourite = next(iter(chances), None)
    if (exact := exact_chances(position)) is not None:
        return _Judged(dict(zip((*position.moves, None), map(float, exact), strict=True)), True, favourite)
    return _Judged(chances or chances_of_choices(view, _ESTIMATE_BUDGET) or {None: 0.0}, False, favourite)
