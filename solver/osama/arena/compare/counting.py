"""From scorecards to tallies, and from tallies to standings. Players are known by their places in the field."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from more_itertools import map_reduce
from numpy.typing import NDArray

from osama.arena.compare.schedule import ChunkResults
from osama.arena.compare.standings import Difference, Evidence, Measure, Standing, corrected
from osama.arena.failures import replay_command, review_command
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.tally import Tally, first_passes_on, in_wins, points_on
from osama.arena.terms import Terms
from osama.batch.sequential import AnytimeMean, AnytimePaired, AnytimeRate
from osama.batch.stats import ALPHA, Mean, Paired, Rate, WaryMean, WaryPoints, holm
from osama.blind.luck import LEAST_LUCK, MOST_LUCK
from osama.engine.compiled_game import LOST, STALLED
from osama.engine.compositions import counts_of
from osama.secret_rules.reasons import count_reasons

_LOWEST, _HIGHEST = -MOST_LUCK, 1 - LEAST_LUCK
"""What a first pass can count for: 1 if it is won and 0 otherwise, less its luck if that is taken out."""


@dataclass
class Gaps:
    """By the other player: the sums of this one's numbers less the other's, and of their squares."""

    totals: Counter[int] = field(default_factory=Counter)
    squares: Counter[int] = field(default_factory=Counter)

    def mean(self, other: int, games: int) -> Mean:
        return Mean(games, self.totals[other], self.squares[other])


@dataclass
class PlayerTally(Tally):
    """With what only a comparison counts."""

    absent: str | None = None  # why it could not be loaded for its first game
    fatal_causes: Counter[str] = field(default_factory=Counter)
    winnable: Counter[bool] = field(default_factory=Counter)  # deals, by whether it won their first pass
    first_loss: str | None = None  # the command that replays the first game that it lost, or stalled in
    seconds: float = 0.0
    compiling: float = 0.0
    failed_cells: tuple[str, ...] = ()
    reused: int = 0  # games that came from a ledger
    log_size: int | None = None  # in bytes, if it has a log
    choices: str | None = None  # a hash of all that it has made, if they are followed

    # The rest are by the other player, over the games that both played.
    shared: Counter[int] = field(default_factory=Counter)
    ahead: dict[str, Counter[int]] = field(  # by measure: the games that only this one won
        default_factory=lambda: {measure: Counter() for measure in Measure}
    )
    first_pass_gaps: Gaps = field(default_factory=Gaps)  # if the luck is taken out
    point_gaps: Gaps = field(default_factory=Gaps)  # in a contest


@dataclass
class RosterTally:
    """All that a summary needs, and so all that a resumed run needs."""

    players: dict[int, PlayerTally]
    first_game: int = 0  # of the first chunk that was played
    first_size: int = 0  # the deals in that chunk
    installation: str = ""  # what played that chunk

    @property
    def out(self) -> set[int]:
        """Those that play no more."""
        return {place for place, player in self.players.items() if player.retired or player.absent}


class Counting:
    """Keeps the tally of some players on some terms. With `anytime`, its intervals hold wherever the run stops."""

    def __init__(self, players: Sequence[Player], terms: Terms, anytime: bool, is_contest: bool) -> None:
        self._players, self._terms, self._anytime, self._is_contest = players, terms, anytime, is_contest

    def add(self, results: ChunkResults, tally: RosterTally) -> None:
        """Count a chunk. Its scorecards are those of players who are still in."""
        for place, scorecard in results.scorecards.items():
            self._add_own(tally.players[place], self._players[place], scorecard, results)
        if len(results.scorecards) > 1:
            self._add_pairs(tally, results)

    def standings(self, tally: RosterTally) -> tuple[Standing, ...]:
        return tuple(self._standing(own, self._players[at]) for at, own in tally.players.items() if not own.absent)

    def differences(
        self, tally: RosterTally, in_order: Sequence[int], apart: Collection[str]
    ) -> tuple[Difference, ...]:
        """Both measures of every pair of these players, the earlier first.

        Pairs with one who stands `apart` are corrected by themselves, so that it cannot change the others' ranks.
        """
        names = [player.name for player in self._players]
        evidence = {
            (names[one], names[other], measure): self._evidence(tally, one, other, measure)
            for one, other in combinations(in_order, 2)
            for measure in Measure
        }
        families = map_reduce(evidence.items(), lambda pair: pair[0][0] in apart or pair[0][1] in apart)
        return tuple(each for _, family in sorted(families.items()) for each in corrected(dict(family)))

    def told_apart(self, tally: RosterTally, ranked: Sequence[int]) -> frozenset[frozenset[str]]:
        """The pairs of these players whose scores are shown to differ. Holm's correction allows for them all."""
        widest, p_values = 1 + _HIGHEST - _LOWEST if self._terms.luck else 2, {}
        for one, other in combinations(ranked, 2):
            ours, names = tally.players[one], frozenset(self._players[at].name for at in (one, other))
            p_values[names] = self._mean(ours.point_gaps.mean(other, ours.shared[other]), -widest, widest).p_value
        return frozenset(names for names, p in zip(p_values, holm([*p_values.values()]), strict=True) if p < ALPHA)

    def alike(self, tally: RosterTally) -> list[tuple[str, ...]]:
        """The groups whose members made the same choices in every game."""
        finishers = [(own.choices, self._players[at].name) for at, own in tally.players.items() if at not in tally.out]
        groups = map_reduce(finishers, lambda each: each[0], lambda each: each[1], tuple)
        return [names for choices, names in groups.items() if choices and len(names) > 1]

    def _add_own(self, own: PlayerTally, player: Player, scorecard: Scorecard, results: ChunkResults) -> None:
        games, numbers = scorecard.games, results.games[: len(scorecard.games)]
        own.add(scorecard, player, self._terms, results.deals)
        if own.choices is not None:
            own.choices = hashlib.sha256(own.choices.encode() + scorecard.play.tobytes()).hexdigest()
        own.seconds, own.log_size = own.seconds + scorecard.seconds, scorecard.log_size
        own.compiling, own.failed_cells = (
            own.compiling + scorecard.compiling,
            own.failed_cells or scorecard.failed_cells,
        )
        own.reused += len(games) if scorecard.is_reused else 0
        if not own.first_loss and len(losses := numbers[np.isin(games["outcome"], (LOST, STALLED))]):
            own.first_loss = replay_command(player, self._terms, results.deals.load(), int(losses[0]))

        winnable = results.winnable[: len(games)]
        own.winnable += Counter(scorecard.is_won_at_once[: len(winnable)][winnable].tolist())
        solved = games[: len(winnable)]
        if len(dead := solved["dead_key"][solved["outcome"] == LOST].astype(np.int64)):
            own.fatal_causes += count_reasons(counts_of(dead), self._terms.rules)

    def _add_pairs(self, tally: RosterTally, results: ChunkResults) -> None:
        """Each sum over the games of every pair is one product of matrices, which have a row for each player."""

        def matrix(rows: Sequence[NDArray[np.generic]]) -> NDArray[np.float64]:
            padded = np.zeros((len(rows), len(results.games)))  # doubles hold these whole numbers exactly
            for place, row in enumerate(rows):
                padded[place, : len(row)] = row
            return padded

        places, scorecards = list(results.scorecards), results.scorecards.values()
        played = matrix([np.ones(len(scorecard.games)) for scorecard in scorecards])
        won, won_at_once = (
            matrix([scorecard.is_won for scorecard in scorecards]),
            matrix([scorecard.is_won_at_once for scorecard in scorecards]),
        )
        tallies = [tally.players[place] for place in places]
        sums = [
            ([each.shared for each in tallies], played @ played.T),
            ([each.ahead[Measure.WINS] for each in tallies], won @ (played - won).T),
            ([each.ahead[Measure.FIRST_PASS_WINS] for each in tallies], won_at_once @ (played - won_at_once).T),
        ]
        gaps = [([each.first_pass_gaps for each in tallies], first_passes_on)] if self._terms.luck else []
        gaps += [([each.point_gaps for each in tallies], points_on)] if self._is_contest else []
        for kept, numbers_on in gaps:
            numbers = matrix([numbers_on(scorecard, self._terms) for scorecard in scorecards])
            totals, squares = numbers @ played.T, numbers**2 @ played.T
            sums.append(([each.totals for each in kept], totals - totals.T))
            sums.append(([each.squares for each in kept], squares + squares.T - 2 * numbers @ numbers.T))
        for counters, by_pair in sums:
            for counter, row in zip(counters, by_pair.astype(np.int64).tolist(), strict=True):
                counter.update(dict(zip(places, row, strict=True)))

    def _standing(self, own: PlayerTally, player: Player) -> Standing:
        rate = AnytimeRate if self._anytime else Rate
        total = sum(times * taken for taken, times in own.won_in.items())
        passes = own.wins, total, sum(times * taken**2 for taken, times in own.won_in.items())
        # The luck of a strategy that peeks does not average zero, so taking it out would hide some of its wins.
        accusation = own.accusation
        is_adjusted = self._terms.adjusts(own.sees) and own.games > 0 and not accusation
        return Standing(
            name=player.name,
            sees=own.sees,
            wins=rate(own.wins, own.games),
            first_pass_wins=rate(own.won_in[1], own.games),
            passes=AnytimeMean(*passes, 1, self._terms.max_passes) if self._anytime else Mean(*passes),
            won_in=dict(sorted(own.won_in.items())),
            converted=rate(own.winnable[True], own.winnable.total()),
            lost=own.outcomes[LOST],
            fatal_causes=dict(sorted(own.fatal_causes.items(), key=lambda item: (-item[1], item[0]))),
            stalled=own.outcomes[STALLED],
            errors=own.errors,
            failures=tuple(own.failures),
            retired=own.retired and f"at game {own.retired[0]:,}: it {own.retired[1]}",
            first_pass_adjusted=self._mean(own.first_passes, _LOWEST, _HIGHEST) if is_adjusted else None,
            points=self._points(own) if own.games and not (own.retired or accusation) else None,
            luck=Mean(*in_wins(own.luck)),
            accusation=accusation,
            first_loss=own.first_loss,
            review=review_command(player, self._terms) if self._terms.can_review(own.sees) else None,
            seconds=own.seconds,
            seconds_compiling=own.compiling,
            reused=own.reused,
        )

    def _points(self, own: PlayerTally) -> WaryMean:
        if not self._anytime:
            return WaryPoints(*in_wins(own.points), most=2)
        return self._mean(own.points, *((_LOWEST, 1 + _HIGHEST) if self._terms.adjusts(own.sees) else (0, 2)))

    def _evidence(self, tally: RosterTally, one: int, other: int, measure: Measure) -> Evidence:
        ours, theirs = tally.players[one], tally.players[other]
        games, only_ours, only_theirs = ours.shared[other], ours.ahead[measure][other], theirs.ahead[measure][one]
        paired = (AnytimePaired if self._anytime else Paired)(games, only_ours, only_theirs)
        is_of_first_passes = measure is Measure.FIRST_PASS_WINS or self._terms.max_passes == 1
        if not (games and is_of_first_passes and any(self._terms.adjusts(each.sees) for each in (ours, theirs))):
            return Evidence(paired, None)
        widest = _HIGHEST - _LOWEST
        return Evidence(paired, self._mean(ours.first_pass_gaps.mean(other, games), -widest, widest))

    def _mean(self, steps: Mean, lowest: float, highest: float) -> WaryMean:
        return AnytimeMean(*in_wins(steps), lowest, highest) if self._anytime else WaryMean(*in_wins(steps))
