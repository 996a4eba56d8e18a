"""From a chunk's score sheets to a tally that can be added up, and from the sum to standings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from osama.arena.differences import Difference, Measure, corrected
from osama.arena.hosting import rounds
from osama.arena.hosting.host import FAILURES_SHOWN
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.standings import Failure, Standing, rank_key
from osama.batch.sequential import AnytimeMean, AnytimePaired, AnytimeRate
from osama.batch.stats import Mean, Paired, Rate, histogram
from osama.engine.compiled_game import LOST, STALLED, WON
from osama.engine.compositions import counts_of
from osama.engine.kernels import Ints
from osama.game.rules import Rules
from osama.secret_rules.reasons import count_reasons


@dataclass
class PlayerTally:
    """One player's games. Players are known by their places in the list."""

    outcomes: Counter[int]
    won_in: Counter[int]  # games by their passes
    fatal_causes: Counter[str]
    winnable: Counter[bool]  # deals, by whether it won their first pass
    shared: Counter[int]  # by the other player: the games that both played
    ahead: dict[str, Counter[int]]  # by measure and the other player: the games that only this one won
    failures: list[Failure]  # the first few, and any that retired it
    retired: tuple[int, str] | None  # at which game, and why
    trace: int  # a hash of all its choices in its first chunk

    def add(self, later: "PlayerTally", gone: set[int]) -> None:
        """Add a later chunk, less its games against players who were retired before it."""
        self.outcomes += later.outcomes
        self.won_in += later.won_in
        self.fatal_causes += later.fatal_causes
        self.winnable += later.winnable
        for total, part in zip([self.shared, *self.ahead.values()], [later.shared, *later.ahead.values()], strict=True):
            total.update({other: games for other, games in part.items() if other not in gone})
        self.retired = later.retired
        for failure in later.failures:
            if len(self.failures) < FAILURES_SHOWN or (later.retired and failure.game == later.retired[0]):
                self.failures.append(failure)


@dataclass
class Tally:
    """All that a worker need send back for a summary."""

    players: dict[int, PlayerTally] = field(default_factory=dict)
    first_game: int = 0  # of the first chunk that was played
    build: str = ""  # what played that chunk

    @property
    def retired(self) -> set[int]:
        return {place for place, player in self.players.items() if player.retired}

    def add(self, later: "Tally") -> None:
        if not self.players:
            self.players, self.first_game, self.build = later.players, later.first_game, later.build
            return
        gone = self.retired
        for place in later.players.keys() - gone:
            self.players[place].add(later.players[place], gone)


def count(
    scores: dict[int, Scores],
    failures: dict[int, list[Failure]],
    games: Ints,
    winnable: NDArray[np.bool_],
    rules: Rules,
) -> dict[int, PlayerTally]:
    """Count one chunk. `winnable` covers the first games, and fatal moves are explained for those alone."""
    tallies, won = {}, {}
    for place, score in scores.items():
        sheet = score.sheet[: np.count_nonzero(score.sheet[:, rounds.OUTCOME])]
        outcomes, passes, dead = sheet[:, [rounds.OUTCOME, rounds.PASSES, rounds.DEAD_KEY]].T
        won[place] = wins, first_pass_wins = outcomes == WON, (outcomes == WON) & (passes == 1)
        solved = winnable[: len(sheet)]
        dead = dead[: len(solved)][outcomes[: len(solved)] == LOST]
        tallies[place] = PlayerTally(
            outcomes=histogram(outcomes),
            won_in=histogram(passes[wins]),
            fatal_causes=count_reasons(counts_of(dead), rules) if len(dead) else Counter(),
            winnable=Counter(first_pass_wins[: len(solved)][solved].tolist()),
            shared=Counter(),
            ahead={measure: Counter() for measure in Measure},
            failures=failures.get(place, []),
            retired=(int(games[len(sheet) - 1]), score.stopped) if score.stopped else None,
            trace=crc32(sheet.tobytes()),
        )
    for one, other in permutations(scores, 2):
        tallies[one].shared[other] = both = min(len(won[one][0]), len(won[other][0]))
        for measure, ours, theirs in zip(Measure, won[one], won[other], strict=True):
            tallies[one].ahead[measure][other] = int(np.count_nonzero(ours[:both] > theirs[:both]))
    return tallies


def no_games(players: int, rules: Rules) -> dict[int, PlayerTally]:
    empty = np.zeros((0, rounds.COLUMNS), np.int64)
    return count(dict.fromkeys(range(players), Scores(empty, empty, {}, None)), {}, empty, empty[:, 0] > 0, rules)


def standing(own: PlayerTally, player: HostedStrategy, max_passes: int, anytime: bool) -> Standing:
    """A player's results so far. With `anytime`, their intervals hold wherever the run stops."""
    games, won = own.outcomes.total(), own.outcomes[WON]
    rate = AnytimeRate if anytime else Rate
    passes = sum(times * passes for passes, times in own.won_in.items())
    squares = sum(times * passes**2 for passes, times in own.won_in.items())
    return Standing(
        name=player.name,
        sees=player.sees,
        wins=rate(won, games),
        first_pass_wins=rate(own.won_in[1], games),
        passes=AnytimeMean(won, passes, squares, 1, max_passes) if anytime else Mean(won, passes, squares),
        won_in=dict(sorted(own.won_in.items())),
        converted=rate(own.winnable[True], own.winnable.total()),
        lost=own.outcomes[LOST],
        fatal_causes=dict(sorted(own.fatal_causes.items(), key=lambda item: (-item[1], item[0]))),
        stalled=own.outcomes[STALLED],
        errors=own.outcomes[rounds.ERROR],
        failures=tuple(own.failures),
        retired=own.retired and f"at game {own.retired[0]:,}: it {own.retired[1]}",
    )


def differences(
    players: dict[int, PlayerTally], standings: Sequence[Standing], anytime: bool
) -> tuple[Difference, ...]:
    """Both measures of every pair, the higher ranked first."""
    ranked = sorted(range(len(standings)), key=lambda place: rank_key(standings[place]))
    pairs = {
        (standings[a].name, standings[b].name, measure): (AnytimePaired if anytime else Paired)(
            players[a].shared[b], players[a].ahead[measure][b], players[b].ahead[measure][a]
        )
        for a, b in combinations(ranked, 2)
        for measure in Measure
    }
    return corrected(pairs)
