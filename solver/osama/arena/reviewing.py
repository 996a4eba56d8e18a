"""Where a strategy gives away first-pass chances, judged blind by the champion's estimate.

A choice *loses* the estimated chance of the champion's choice less its own. Along a game these losses add up, on
average, to the gap between the two players' first-pass rates, and luck plays no part in them.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from osama.arena.hosting import rounds
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike
from osama.arena.replaying import name_of_choice
from osama.arena.terms import Terms, warn_of_failures
from osama.batch.runner import Advance
from osama.batch.stats import Mean
from osama.batch.workers import in_order
from osama.blind.estimates import estimate
from osama.deals.batches import Chunk
from osama.deals.listed import DealsLike, as_deals
from osama.deals.shuffled import RandomDeals
from osama.engine.plain_game import PlainGame
from osama.errors import MalformedError, StrategyError
from osama.game.cards import Card, spell
from osama.game.defaults import MAX_PASSES, REVIEW_GAMES, SEED, TIME_LIMIT
from osama.game.notebook import html
from osama.game.position import Choice
from osama.game.rules import STANDARD, Rules
from osama.game.words import counted

STAGES = ("cards 1-13", "cards 14-26", "cards 27-39", "cards 40 on")
KINDS = ("took when it should wait", "waited", "took the wrong one", "fatal")
_WORST_KEPT = 5
_GAMES_A_CHUNK = 100


class Slip(NamedTuple):
    """A choice that the champion would not have made."""

    points: float  # of the chance of winning the first pass
    game: int
    dealt: int
    lineup: str
    choice: str
    better: str
    kind: str
    replay: str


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
        return f"{self.name} loses {self.points_lost:.2f} points a game{span} to the champion's choices, over {games}."

    def table(self) -> list[list[str]]:
        kinds = {kind: [self.split[stage][kind] for stage in STAGES] for kind in KINDS}
        rows = (kinds | {"all": [*self.by_stage.values()]}).items()
        return [["Points lost", *STAGES, "all"], *([kind, *(f"{n:.2f}" for n in [*p, sum(p)])] for kind, p in rows)]

    def as_json(self) -> dict[str, Any]:
        run = {"name": self.name, "games": self.total.count, "seed": self.seed, "errors": self.errors}
        total = {"points_lost": self.points_lost, "interval": self.total.interval}
        parts = {"by_stage": self.by_stage, "by_kind": self.by_kind, "split": self.split}
        return run | total | parts | {"worst": [slip._asdict() for slip in self.worst], "unread": self.unread}

    def __repr__(self) -> str:
        return f"<Review of {self.name}: {self.points_lost:.2f} points lost a game, over {self.total.count:,}>"

    def _repr_html_(self) -> str:
        worst = [[f"{slip.points:.1f}", *map(str, slip[1:])] for slip in self.worst]
        return html([self.sentence()], self.table(), [Slip._fields, *worst])


def review(
    strategy: StrategyLike,
    games: int = REVIEW_GAMES,
    seed: int = SEED,
    *,
    rules: Rules = STANDARD,
    deals: DealsLike | None = None,
    time_limit: float = TIME_LIMIT,
    jobs: int | None = None,
    watch: Callable[[Advance], None] | None = None,
) -> Review:
    """Judge each of a strategy's first-pass choices, in the games that `compare` would play."""
    deals = RandomDeals(games, seed, rules) if deals is None else as_deals(deals, rules)
    terms, split = Terms.of(deals, seed, MAX_PASSES, time_limit), {stage: dict.fromkeys(KINDS, 0.0) for stage in STAGES}
    totals: list[float] = []
    worst: list[Slip] = []
    failures: list[str] = []
    errors = unread = 0
    with closing(HostedStrategy(strategy, deals.rules)) as player:
        for judged, scores, bad in in_order(partial(_judge_chunk, player, terms), deals.chunks(_GAMES_A_CHUNK), jobs):
            for slips in judged:
                totals.append(sum(slip.points for slip in slips))
                worst = nlargest(_WORST_KEPT, [*worst, *slips], key=lambda slip: slip.points)
                for slip in slips:
                    split[STAGES[min((slip.dealt - 1) // 13, len(STAGES) - 1)]][slip.kind] += slip.points
            errors, unread = errors + len(scores.sheet) - len(judged), unread + len(bad)
            failures += scores.failures.values()
            if scores.stopped:
                raise StrategyError(f"{player.name} cannot be reviewed: it {scores.stopped}.\n{failures[-1]}")
            if watch:
                done = len(totals) + errors + unread
                watch(Advance(done, deals.share_done(done), bad))
    if errors:
        warn_of_failures(player.name, errors, failures[0])
    if not totals:
        raise MalformedError("no game was played, so there is nothing to review")
    means = {stage: {kind: points / len(totals) for kind, points in kinds.items()} for stage, kinds in split.items()}
    worst = [slip._replace(replay=terms.replay_command(player, slip.game)) for slip in worst]
    total = Mean(len(totals), sum(totals), sum(points**2 for points in totals))
    return Review(player.name, seed, total, means, tuple(worst), errors, unread)


def _judge_chunk(player: HostedStrategy, terms: Terms, chunk: Chunk) -> tuple[list[list[Slip]], Scores, list[str]]:
    """The slips in each game that was played to its end, the scores of them all, and the deals not read."""
    batch = chunk.load()
    round = terms.round(batch)._replace(max_passes=1, keeps_choices=True)
    scores = player.play(round)
    whole = np.flatnonzero(~np.isin(scores.sheet[:, rounds.OUTCOME], (rounds.ERROR, rounds.UNPLAYED)))
    return [list(_slips(round, row, scores.choices(row))) for row in whole.tolist()], scores, [*batch.errors.values()]


def _slips(round: rounds.Round, row: int, choices: list[Choice]) -> Iterator[Slip]:
    number = int(round.numbers[row])
    game = PlainGame(round.decks[row].tolist(), round.rules, round.seed, number, max_passes=1)
    for choice in choices:
        view = game.view
        if view is None or not view.is_safe:
            return
        chances = {each.move: each.chance for each in estimate(view)}
        if choice != (best := next(iter(chances))):
            kind = KINDS[3 if choice not in chances else 0 if best is None else 1 if choice is None else 2]
            where = number, len(round.rules.deck) - view.stock_size, spell(map(Card, view.lineup))
            points = 100 * (chances[best] - chances.get(choice, 0.0))
            yield Slip(points, *where, name_of_choice(choice), name_of_choice(best), kind, "")
        game.choose(choice)
