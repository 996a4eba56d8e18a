"""Where a strategy gives away first-pass chances, judged by our best player who sees the same cards.

A choice *loses* the judge's chance after its own choice, less that after the strategy's. The cards that neither
can see play no part, and so neither does hindsight.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from osama.arena.commands import replay_command
from osama.arena.entries.folder import Folders
from osama.arena.failures import warn_of_failures
from osama.arena.hosting.player import Player, hosting
from osama.arena.hosting.scorecard import ERROR, Scorecard
from osama.arena.luck import in_wins, play_and_rate
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin
from osama.arena.plugins.spec import StrategyLike
from osama.arena.replay import name_of_choice
from osama.arena.review.slips import KINDS, STAGES, Review, Slip, SlipKind
from osama.arena.tally import Tally
from osama.arena.terms import Terms, deals_to_play
from osama.batch.records import Format
from osama.batch.runner import Advance, BatchTask, run
from osama.batch.stats import Mean, Rate, WaryMean
from osama.blind.estimates import MOST_SEEN
from osama.blind.judge import chances_of_choices
from osama.deals.batches import Batch, Deals
from osama.deals.codes import decode
from osama.deals.listed import DealsLike
from osama.engine.view import View
from osama.errors import MalformedError, StrategyError
from osama.game.cards import Card, spell
from osama.game.defaults import MAX_PASSES, MEMORY, REVIEW_GAMES, SEED, TIME_LIMIT
from osama.game.lines import Line
from osama.game.position import Choice, Position
from osama.game.rules import Rules
from osama.solving.solver import can_win, decode_line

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
        worst=tuple(found.worst),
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
    card: Scorecard


@dataclass
class _SlipTally(Tally):
    points_lost: list[float] = field(default_factory=list)  # lost in each game
    split: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))  # by stage and kind
    worst: list[Slip] = field(default_factory=list)


class _Review(BatchTask[_Judged, _SlipTally]):
    def __init__(self, player: Player, terms: Terms) -> None:
        self._player, self._terms = player, terms
        self._sees_all = terms.sees_all(player.sees)
        if not terms.can_review(player.sees):
            raise StrategyError(
                f"{player.name} sees {player.sees} cards, so it cannot be reviewed: our judges see up to {MOST_SEEN},"
                " or the whole stock"
            )
        self.judge = "exhaustive" if self._sees_all else f"champion:k={player.sees}" if player.sees else "champion"

    def chunk_size(self, remote: bool) -> int:
        return _GAMES_A_CHUNK

    def options(self) -> dict[str, Any]:
        return {"command": "review"}

    def new_tally(self) -> _SlipTally:
        return _SlipTally()

    def work(self, batch: Batch, format: Format | None) -> _Judged:
        chunk = self._terms.chunk(batch)._replace(max_passes=1)
        card, slips = play_and_rate(self._player, self._terms, chunk), []
        for row in np.flatnonzero(card.games["outcome"] != ERROR).tolist():
            steps = card.lines[row]
            slips.append(list(self._slips(batch, int(chunk.numbers[row]), decode_line(steps[steps > 0]))))
        return _Judged(slips, batch, card)

    def collect(self, result: _Judged, tally: _SlipTally) -> bytes:
        tally.add(result.card, self._player, self._terms, result.batch)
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
            chances = self._chances(position)
            best = next(iter(chances))
            points = 100 * (chances[best] - chances.get(choice, 0.0))
            # With the stock face up many choices win alike, and the judge has no favourite among them.
            if choice != best and (points or not self._sees_all):
                yield Slip(
                    points=points,
                    game=game,
                    dealt=position.dealt,
                    lineup=spell(Card(card.value) for card in position.lineup),
                    choice=name_of_choice(choice),
                    better=name_of_choice(best),
                    kind=_kind_of_slip(choice, best, is_safe=choice in chances),
                    replay=replay_command(self._player, self._terms, batch, game),
                    position=str(position),
                )

    def _chances(self, position: Position) -> dict[Choice, float]:
        """The judge's chance of winning this pass after each safe choice, best first."""
        if not self._sees_all:
            return chances_of_choices(View.of(position, sees=self._player.sees))
        afters = {choice: position.after(choice) for choice in position.choices}
        chances = {choice: float(can_win(after)) for choice, after in afters.items() if after.is_safe}
        chances.setdefault(None, 0.0)
        return dict(sorted(chances.items(), key=lambda item: -item[1]))


def _kind_of_slip(choice: Choice, best: Choice, is_safe: bool) -> SlipKind:
    if not is_safe:
        return SlipKind.FATAL
    if best is None:
        return SlipKind.TOOK
    return SlipKind.WAITED if choice is None else SlipKind.WRONG_MOVE
