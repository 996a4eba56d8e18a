"""From a chunk's score sheets to a tally that can be added up, and from the sum to standings."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from osama.arena.hosting import rounds
from osama.arena.hosting.host import FAILURES_SHOWN, KEPT_FAILING
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.standings import MEASURES, Difference, Failure, Standing, rank_key
from osama.batch.sequential import AnytimePaired
from osama.batch.stats import Mean, Paired, Rate, histogram, holm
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
    failures: dict[int, str]  # by game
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
        for game, text in later.failures.items():
            if len(self.failures) < FAILURES_SHOWN or (later.retired and game == later.retired[0]):
                self.failures[game] = text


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


def count(scores: dict[int, Scores], games: Ints, winnable: NDArray[np.bool_], rules: Rules) -> dict[int, PlayerTally]:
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
            ahead={measure: Counter() for measure in MEASURES},
            failures={int(games[row]): text for row, text in score.failures.items()},
            retired=(int(games[len(sheet) - 1]), score.stopped) if score.stopped else None,
            trace=crc32(sheet.tobytes()),
        )
    for one, other in permutations(scores, 2):
        tallies[one].shared[other] = both = min(len(won[one][0]), len(won[other][0]))
        for measure, ours, theirs in zip(MEASURES, won[one], won[other], strict=True):
            tallies[one].ahead[measure][other] = int(np.count_nonzero(ours[:both] > theirs[:both]))
    return tallies


def no_games(players: int, rules: Rules) -> dict[int, PlayerTally]:
    empty = np.zeros((0, rounds.COLUMNS), np.int64)
    return count(dict.fromkeys(range(players), Scores(empty, empty, {}, None)), empty, empty[:, 0] > 0, rules)


def standing(own: PlayerTally, player: HostedStrategy, replay: Callable[[int, bool], str]) -> Standing:
    """A player's results so far. `replay` gives the command that plays a game again, isolated if it crashed or hung."""
    games, won = own.outcomes.total(), own.outcomes[WON]
    crashed_at = own.retired[0] if own.retired and own.retired[1] != KEPT_FAILING else None
    return Standing(
        name=player.name,
        sees=player.sees,
        wins=Rate(won, games),
        first_pass_wins=Rate(own.won_in[1], games),
        passes=Mean(won, *(sum(times * passes**power for passes, times in own.won_in.items()) for power in (1, 2))),
        won_in=dict(sorted(own.won_in.items())),
        converted=Rate(own.winnable[True], own.winnable.total()),
        lost=own.outcomes[LOST],
        fatal_causes=dict(sorted(own.fatal_causes.items(), key=lambda item: (-item[1], item[0]))),
        stalled=own.outcomes[STALLED],
        errors=own.outcomes[rounds.ERROR],
        failures=tuple(Failure(game, text, replay(game, game == crashed_at)) for game, text in own.failures.items()),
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
        for measure in MEASURES
    }
    corrected = holm([paired.p_value for paired in pairs.values()])
    return tuple(Difference(*names, pairs[names], p) for names, p in zip(pairs, corrected, strict=True))
