"""Where a strategy gives away first-pass chances, as the judge finds with the cards that the strategy sees.

A choice *loses* the chance after the best choice, less the chance after it. The cards that the strategy cannot see
play no part, and so neither does hindsight.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from osama.arena.entries.folder import Folders
from osama.arena.failures import replay_command, warn_of_failures
from osama.arena.hosting.player import Player, hosting
from osama.arena.hosting.scorecard import ERROR, Scorecard
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin, StrategyLike
from osama.arena.replay import name_of_choice
from osama.arena.tally import Tally, in_wins, play_and_rate
from osama.arena.terms import Terms, deals_to_play
from osama.batch.records import Format
from osama.batch.runner import Advance, BatchTask, run
from osama.batch.stats import Mean, Rate, WaryMean, adjusted_as_json, as_share, share_in_words
from osama.blind.contrast import contrast
from osama.blind.estimates import MOST_SEEN
from osama.blind.judge import Judgement, judge
from osama.deals.batches import Batch, Deals
from osama.deals.codes import decode
from osama.deals.listed import DealsLike
from osama.engine.view import View
from osama.errors import MalformedError, StrategyError
from osama.game.cards import Card, spell
from osama.game.defaults import MAX_PASSES, MEMORY, REVIEW_GAMES, SEED, TIME_LIMIT
from osama.game.lines import Line
from osama.game.notebook import html
from osama.game.position import Choice, Position
from osama.game.rules import Move, Rules
from osama.game.words import counted
from osama.secret_rules.reasons import why_fatal
from osama.solving.solver import decode_line

STAGES = ("cards 1-13", "cards 14-26", "cards 27-39", "cards 40 on")


class SlipKind(StrEnum):
    """How a choice differs from the best."""

    TOOK = "took when it should wait"
    WAITED = "waited"
    WRONG_MOVE = "took the wrong one"
    FATAL = "fatal"


KINDS = tuple(kind.value for kind in SlipKind)


class Slip(NamedTuple):
    """A choice that gave away some chance, or was fatal."""

    points: float  # of the chance of winning the first pass
    game: int
    dealt: int
    lineup: str
    choice: str
    better: str
    kind: SlipKind
    replay: str
    position: str  # as text, for `hint`
    exact: bool = False  # are the points?
    is_mistake: bool = False  # or are they within what the judge may be wrong by?
    leaves: str = ""  # the lineup after it
    better_leaves: str = ""
    facts: tuple[str, ...] = ()  # sentences on what favours the better choice


@dataclass(frozen=True, repr=False)
class Review:
    """What a strategy gives away in the first pass, in percentage points a game."""

    name: str
    seed: int
    total: Mean  # over the games
    split: dict[str, dict[str, float]]  # by stage, and then by kind
    worst: tuple[Slip, ...]
    errors: int  # games that it failed in, which are left out
    unread: int
    judge: str  # what the judge saw, which is what the strategy sees: "blind", "3 cards" or "the whole stock"
    first_pass_wins: Rate
    first_pass_adjusted: WaryMean | None  # that rate with the luck taken out, if it is blind and the deals random

    @property
    def points_lost(self) -> float:
        return self.total.value or 0.0

    @property
    def by_stage(self) -> dict[str, float]:
        return {stage: sum(kinds.values()) for stage, kinds in self.split.items()}

    @property
    def by_kind(self) -> dict[str, float]:
        return {kind: sum(kinds[kind] for kinds in self.split.values()) for kind in KINDS}

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each stage and kind."""
        return [{"stage": s, "kind": kind, "points_lost": self.split[s][kind]} for s in STAGES for kind in KINDS]

    def sentence(self) -> str:
        span = " (95% interval {:.2f} to {:.2f})".format(*self.total.interval) if self.total.interval else ""
        games = f"{counted(self.total.count, 'game')} of seed {self.seed}"
        loses = f"loses {self.points_lost:.2f} points a game{span}"
        seeing = "with the stock face down" if self.judge == "blind" else f"seeing {self.judge}"
        return f"{self.name} {loses} to the best choices {seeing}, over {games}."

    def strength(self) -> str:
        """A sentence on its first-pass rate. That, and not the points lost, is to be set beside another's."""
        plain, adjusted = f"It won {self.first_pass_wins} of these first passes", self.first_pass_adjusted
        if adjusted is None or adjusted.value is None or adjusted.interval is None:
            return f"{plain}."
        low, high = adjusted.interval
        rate = share_in_words(as_share(adjusted.value), (as_share(low), as_share(high)))
        return f"{plain}, or {rate} with the luck taken out."

    def table(self) -> list[list[str]]:
        kinds = {kind: [self.split[stage][kind] for stage in STAGES] for kind in KINDS}
        rows = (kinds | {"all": [*self.by_stage.values()]}).items()
        return [["Points lost", *STAGES, "all"], *([kind, *(f"{n:z.2f}" for n in [*p, sum(p)])] for kind, p in rows)]

    def as_json(self) -> dict[str, Any]:
        run = {
            "name": self.name,
            "judge": self.judge,
            "games": self.total.count,
            "seed": self.seed,
            "errors": self.errors,
        }
        total: dict[str, Any] = {"points_lost": self.points_lost, "interval": self.total.interval}
        total |= {"first_pass_wins": self.first_pass_wins.hits, **adjusted_as_json(self.first_pass_adjusted)}
        parts = {"by_stage": self.by_stage, "by_kind": self.by_kind, "split": self.split}
        return run | total | parts | {"worst": [slip._asdict() for slip in self.worst], "unread": self.unread}

    def __repr__(self) -> str:
        return f"<Review of {self.name}: {self.points_lost:.2f} points lost a game, over {self.total.count:,}>"

    def _repr_html_(self) -> str:
        worst = [[f"{slip.points:.1f}", *map(str, slip[1:-1]), " ".join(slip.facts)] for slip in self.worst]
        return html([self.sentence(), self.strength()], self.table(), [Slip._fields, *worst])


_WORST_KEPT = 5
_GAMES_A_CHUNK = 100
_CARDS_A_STAGE = 13


def review(
    strategy: StrategyLike,
    games: int = REVIEW_GAMES,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    watch: Callable[[Advance], None] | None = None,
) -> Review:
    """Judge each of a strategy's first-pass choices, in the games that `compare` would play.

    The judge sees the cards that the strategy sees. That may be up to 16, or the whole stock; we have no judge
    for a number between, which raises StrategyError.
    """
    refuse_while_loading("review")
    deals = deals_to_play(games, seed, rules, deals)
    terms = Terms.of(deals, seed, MAX_PASSES, time_limit, luck=True)
    with hosting(Plugin.of(strategy, Folders(trust, memory, shared, deals.sources())), deals.rules) as player:
        return review_of(player, deals, terms, jobs, watch, warn_of_failures)


def review_of(
    player: Player,
    deals: Deals,
    terms: Terms,
    jobs: int | None,
    watch: Callable[[Advance], None] | None = None,
    on_failures: Callable[[str, int, str], None] = lambda name, errors, message: None,
) -> Review:
    task = _Review(player, terms)
    progress = run(task, deals, None, jobs=jobs, watch=watch)
    found = progress.tally
    if found.errors:
        on_failures(player.name, found.errors, str(found.failures[0]))
    if not found.points_lost:
        raise MalformedError("no game was played, so there is nothing to review")
    played = len(found.points_lost)
    total = Mean(played, sum(found.points_lost), sum(points**2 for points in found.points_lost))
    split = {stage: {kind: found.split[stage, kind] / played for kind in KINDS} for stage in STAGES}
    return Review(
        name=player.name,
        seed=terms.seed,
        total=total,
        split=split,
        worst=tuple(_explained(slip, player.sees) for slip in found.worst),
        errors=found.errors,
        unread=progress.unread,
        judge=task.judge,
        first_pass_wins=Rate(found.wins, found.games),
        first_pass_adjusted=WaryMean(*in_wins(found.first_passes)) if terms.adjusts(found.sees) else None,
    )


class _Judged(NamedTuple):
    """A chunk of games."""

    slips: list[list[Slip]]  # for each game that was played to its end
    batch: Batch
    scorecard: Scorecard


@dataclass
class _SlipTally(Tally):
    points_lost: list[float] = field(default_factory=list)  # lost in each game
    split: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))  # by stage and kind
    worst: list[Slip] = field(default_factory=list)


class _Review(BatchTask[_Judged, _SlipTally]):
    def __init__(self, player: Player, terms: Terms) -> None:
        self._player, self._terms = player, terms
        if not terms.can_review(player.sees):
            raise StrategyError(
                f"{player.name} sees {player.sees} cards, so it cannot be reviewed: our judge sees up to {MOST_SEEN},"
                " or the whole stock"
            )
        seen = "the whole stock" if terms.sees_all(player.sees) else counted(player.sees, "card")
        self.judge = seen if player.sees else "blind"

    def chunk_size(self, remote: bool) -> int:
        return _GAMES_A_CHUNK

    def options(self) -> dict[str, Any]:
        return {"command": "review"}

    def new_tally(self) -> _SlipTally:
        return _SlipTally()

    def work(self, batch: Batch, format: Format | None) -> _Judged:
        chunk = self._terms.chunk(batch)._replace(max_passes=1)
        scorecard, slips = play_and_rate(self._player, self._terms, chunk), []
        for row in np.flatnonzero(scorecard.games["outcome"] != ERROR).tolist():
            steps = scorecard.lines[row]
            slips.append(list(self._slips(batch, int(chunk.numbers[row]), decode_line(steps[steps > 0]))))
        return _Judged(slips, batch, scorecard)

    def collect(self, result: _Judged, tally: _SlipTally) -> bytes:
        tally.add(result.scorecard, self._player, self._terms, result.batch)
        if tally.retired:
            raise StrategyError(f"{self._player.name} cannot be reviewed: it {tally.retired[1]}.\n{tally.failures[-1]}")
        for slips in result.slips:
            tally.points_lost.append(sum(slip.points for slip in slips))
            tally.worst = nlargest(_WORST_KEPT, [*tally.worst, *slips], key=lambda slip: slip.points)
            for slip in slips:
                stage = STAGES[min((slip.dealt - 1) // _CARDS_A_STAGE, len(STAGES) - 1)]
                tally.split[stage, slip.kind] += slip.points
        return b""

    def _slips(self, batch: Batch, game: int, line: Line) -> Iterator[Slip]:
        start = Position.start(decode(batch.decks[game - batch.first]), batch.rules)
        for position, choice in start.turns(line):
            if not (position.moves and position.is_safe):
                continue
            judged = judge(View.of(position, sees=self._player.sees))
            if judged.loss_by(choice) or judged.is_fatal(choice):
                yield Slip(
                    points=100 * judged.loss_by(choice),
                    game=game,
                    dealt=position.dealt,
                    lineup=_as_values(position.lineup),
                    choice=name_of_choice(choice),
                    better=name_of_choice(judged.best),
                    kind=_kind_of_slip(choice, judged),
                    replay=replay_command(self._player, self._terms, batch, game),
                    position=str(position),
                    exact=judged.exact,
                    is_mistake=judged.is_mistake(choice),
                )


def _kind_of_slip(choice: Choice, judged: Judgement) -> SlipKind:
    if judged.is_fatal(choice):
        return SlipKind.FATAL
    if judged.best is None:
        return SlipKind.TOOK
    return SlipKind.WAITED if choice is None else SlipKind.WRONG_MOVE


def _explained(slip: Slip, sees: int) -> Slip:
    position = Position.parse(slip.position)
    choice, better = Move.__members__.get(slip.choice), Move.__members__.get(slip.better)
    leaves, better_leaves, facts = contrast(position, choice, better, sees_next_card=sees > 0)
    if choice and (reason := why_fatal(position, choice)):
        facts = f"{choice} is fatal: {reason}.", *facts
    return slip._replace(leaves=_as_values(leaves), better_leaves=_as_values(better_leaves), facts=facts)


def _as_values(cards: tuple[Card, ...]) -> str:
    return spell(Card(each.value) for each in cards)
