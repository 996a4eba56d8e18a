"""From scorecards to a tally, and from the tally to standings. Players are known by their places in the list."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from osama.arena.differences import Difference, Evidence, Measure, corrected
from osama.arena.hosting import rounds
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.inputs import Inputs
from osama.arena.hosting.player import FAILURES_SHOWN
from osama.arena.peeking import accusation
from osama.arena.schedule import Table
from osama.arena.scorecards import LUCK_STEPS, Scorecard
from osama.arena.standings import Failure, Standing
from osama.arena.terms import Terms
from osama.batch.sequential import AnytimeMean, AnytimePaired, AnytimeRate
from osama.batch.stats import Mean, Paired, Rate, WaryMean, histogram
from osama.blind.luck import LEAST_LUCK, MOST_LUCK
from osama.engine.compiled_game import LOST, STALLED, WON
from osama.engine.compositions import counts_of
from osama.engine.kernels import Ints
from osama.secret_rules.reasons import count_reasons

_LOWEST_SCORE, _HIGHEST_SCORE = -MOST_LUCK, 1 - LEAST_LUCK
"""A game's *score* is 1 for a first-pass win and 0 otherwise, less its luck if that is taken out."""


@dataclass
class Sums:
    """Of some numbers in steps of luck."""

    count: int = 0
    total: int = 0
    squares: int = 0

    def add(self, numbers: Ints) -> None:
        self.count += len(numbers)
        self.total += int(numbers.sum())
        self.squares += int(numbers @ numbers)

    def in_wins(self) -> tuple[int, float, float]:
        """What makes a Mean."""
        return self.count, self.total / LUCK_STEPS, self.squares / LUCK_STEPS**2


@dataclass
class PlayerTally:
    """One player's games."""

    outcomes: Counter[int] = field(default_factory=Counter)
    won_in: Counter[int] = field(default_factory=Counter)  # games by their passes
    fatal_causes: Counter[str] = field(default_factory=Counter)
    winnable: Counter[bool] = field(default_factory=Counter)  # deals, by whether it won their first pass
    luck: Sums = field(default_factory=Sums)  # of the games that were rated
    scores: Sums = field(default_factory=Sums)
    failures: list[Failure] = field(default_factory=list)  # the first few, and any that retired it
    retired: tuple[int, str] | None = None  # at which game, and why
    trace: int = 0  # a hash of all its choices in its first chunk
    first_loss: str | None = None  # the command that replays the first game that it lost, or stalled in
    seconds: float = 0.0
    reused: int = 0  # games that came from a ledger
    inputs: Inputs = field(default_factory=Inputs)  # the files that it has read

    # The rest are by the other player, over the games that both played.
    shared: Counter[int] = field(default_factory=Counter)
    ahead: dict[str, Counter[int]] = field(  # by measure: the games that only this one won
        default_factory=lambda: {measure: Counter() for measure in Measure}
    )
    gaps: Counter[int] = field(default_factory=Counter)  # the sum of its scores less the other's
    squared_gaps: Counter[int] = field(default_factory=Counter)


@dataclass
class Tally:
    """All that a summary needs, and so all that a resumed run needs."""

    players: dict[int, PlayerTally]
    first_game: int = 0  # of the first chunk that was played
    first_size: int = 0  # the deals in that chunk
    build: str = ""  # what played that chunk

    @property
    def retired(self) -> set[int]:
        return {place for place, player in self.players.items() if player.retired}


class Counting:
    """Keeps the tally of some players on some terms. With `anytime`, its intervals hold wherever the run stops."""

    def __init__(self, players: Sequence[HostedStrategy], terms: Terms, anytime: bool) -> None:
        self._players, self._terms, self._anytime = players, terms, anytime

    def add(self, table: Table, tally: Tally) -> None:
        """Count a chunk. Its cards are those of players who are still in."""
        scores = {place: self._scores(place, card) for place, card in table.cards.items()}
        for place, card in table.cards.items():
            self._add_own(tally.players[place], self._players[place], card, table)
            tally.players[place].scores.add(scores[place])
        if len(table.cards) > 1:
            self._add_pairs(tally, table, scores)

    def standings(self, tally: Tally) -> tuple[Standing, ...]:
        return tuple(self._standing(tally.players[place], player) for place, player in enumerate(self._players))

    def differences(self, tally: Tally, ranked: Sequence[int]) -> tuple[Difference, ...]:
        """Both measures of every pair of these players, the earlier first."""
        return corrected(
            {
                (self._players[one].name, self._players[other].name, measure): self._evidence(
                    tally, one, other, measure
                )
                for one, other in combinations(ranked, 2)
                for measure in Measure
            }
        )

    def _scores(self, place: int, card: Scorecard) -> Ints:
        wins = LUCK_STEPS * card.is_won_at_once.astype(np.int64)
        return wins - card.games["luck"] if self._terms.adjusts(self._players[place]) else wins

    def _add_own(self, own: PlayerTally, player: HostedStrategy, card: Scorecard, table: Table) -> None:
        games, numbers = card.games, table.games[: len(card.games)]
        if not own.outcomes:
            own.trace = card.trace
        own.seconds += card.seconds
        own.reused += len(games) if card.is_reused else 0
        own.inputs.read = (card.inputs.read if card.inputs else {}) | own.inputs.read
        if not own.first_loss and len(losses := numbers[np.isin(games["outcome"], (LOST, STALLED))]):
            own.first_loss = self._terms.replay_command(player, table.deals.load(), int(losses[0]))
        own.outcomes += histogram(games["outcome"])
        own.won_in += histogram(games["passes"][card.is_won])
        own.luck.add(games["luck"][self._terms.games_to_rate(player, numbers)].astype(np.int64))

        winnable = table.winnable[: len(games)]
        own.winnable += Counter(card.is_won_at_once[: len(winnable)][winnable].tolist())
        solved = games[: len(winnable)]
        if len(dead := solved["dead_key"][solved["outcome"] == LOST].astype(np.int64)):
            own.fatal_causes += count_reasons(counts_of(dead), self._terms.rules)

        rows = sorted(card.faults)[: max(0, FAILURES_SHOWN - len(own.failures))]
        if card.stopped:
            own.retired = int(numbers[-1]), card.stopped
            rows += [last] if (last := len(games) - 1) in card.faults and last not in rows else []
        if rows:
            own.failures += self._terms.failures(player, table.deals.load(), {row: card.faults[row] for row in rows})

    def _add_pairs(self, tally: Tally, table: Table, scores: dict[int, Ints]) -> None:
        """Each sum over the games of every pair is one product of matrices, which have a row for each player."""

        def matrix(rows: Sequence[NDArray[np.generic]]) -> NDArray[np.float64]:
            padded = np.zeros((len(rows), len(table.games)))  # doubles hold these whole numbers exactly
            for place, row in enumerate(rows):
                padded[place, : len(row)] = row
            return padded

        places, cards = list(table.cards), table.cards.values()
        played = matrix([np.ones(len(card.games)) for card in cards])
        won, won_at_once = matrix([card.is_won for card in cards]), matrix([card.is_won_at_once for card in cards])
        tallies = [tally.players[place] for place in places]
        sums = [
            ([each.shared for each in tallies], played @ played.T),
            ([each.ahead[Measure.WINS] for each in tallies], won @ (played - won).T),
            ([each.ahead[Measure.FIRST_PASS_WINS] for each in tallies], won_at_once @ (played - won_at_once).T),
        ]
        if self._terms.luck:
            score = matrix(list(scores.values()))
            totals, squares = score @ played.T, score**2 @ played.T
            sums.append(([each.gaps for each in tallies], totals - totals.T))
            sums.append(([each.squared_gaps for each in tallies], squares + squares.T - 2 * score @ score.T))
        for counters, by_pair in sums:
            for counter, row in zip(counters, by_pair.astype(np.int64).tolist(), strict=True):
                counter.update(dict(zip(places, row, strict=True)))

    def _standing(self, own: PlayerTally, player: HostedStrategy) -> Standing:
        games, won = own.outcomes.total(), own.outcomes[WON]
        rate = AnytimeRate if self._anytime else Rate
        total = sum(times * taken for taken, times in own.won_in.items())
        passes = won, total, sum(times * taken**2 for taken, times in own.won_in.items())
        luck = Mean(*own.luck.in_wins())
        # The luck of a strategy that peeks does not average zero, so taking it out would hide some of its wins.
        peeks = accusation(luck)
        is_adjusted = self._terms.adjusts(player) and games > 0 and not peeks
        return Standing(
            name=player.name,
            sees=player.sees,
            wins=rate(won, games),
            first_pass_wins=rate(own.won_in[1], games),
            passes=AnytimeMean(*passes, 1, self._terms.max_passes) if self._anytime else Mean(*passes),
            won_in=dict(sorted(own.won_in.items())),
            converted=rate(own.winnable[True], own.winnable.total()),
            lost=own.outcomes[LOST],
            fatal_causes=dict(sorted(own.fatal_causes.items(), key=lambda item: (-item[1], item[0]))),
            stalled=own.outcomes[STALLED],
            errors=own.outcomes[rounds.ERROR],
            failures=tuple(own.failures),
            retired=own.retired and f"at game {own.retired[0]:,}: it {own.retired[1]}",
            first_pass_adjusted=self._mean(own.scores, _LOWEST_SCORE, _HIGHEST_SCORE) if is_adjusted else None,
            luck=luck,
            accusation=peeks,
            first_loss=own.first_loss,
            review=self._terms.review_command(player),
            seconds=own.seconds,
            reused=own.reused,
        )

    def _evidence(self, tally: Tally, one: int, other: int, measure: Measure) -> Evidence:
        ours, theirs = tally.players[one], tally.players[other]
        games, only_ours, only_theirs = ours.shared[other], ours.ahead[measure][other], theirs.ahead[measure][one]
        paired = (AnytimePaired if self._anytime else Paired)(games, only_ours, only_theirs)
        is_of_first_passes = measure is Measure.FIRST_PASS_WINS or self._terms.max_passes == 1
        if not (
            games and is_of_first_passes and any(self._terms.adjusts(self._players[each]) for each in (one, other))
        ):
            return Evidence(paired, None)
        widest = _HIGHEST_SCORE - _LOWEST_SCORE
        return Evidence(paired, self._mean(Sums(games, ours.gaps[other], ours.squared_gaps[other]), -widest, widest))

    def _mean(self, sums: Sums, lowest: float, highest: float) -> WaryMean:
        return AnytimeMean(*sums.in_wins(), lowest, highest) if self._anytime else WaryMean(*sums.in_wins())
