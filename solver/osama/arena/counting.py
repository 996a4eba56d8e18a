"""From a chunk's score sheets to counts that can be added up, and from the sums to a Comparison."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.arena import games
from osama.arena.entrant import Entrant
from osama.arena.host import FAILURES_SHOWN
from osama.arena.host_process import Scores
from osama.arena.standings import Difference, Failure, Standing, rank_key
from osama.batch.output import Progress
from osama.compositions import counts_of
from osama.game.rules import Rules
from osama.kernels import Ints
from osama.rulecard.card import RuleCard
from osama.stats import Mean, Paired, Rate, holm

_MEASURES = ("wins", "first_pass_wins")


class Remark(NamedTuple):
    """Something that happened to an entrant, who is known by its place in the list."""

    place: int
    kind: str  # "failure", "last failure" or "retired"
    game: int
    text: str


class Counts(NamedTuple):
    """All that a worker need send back for a summary."""

    tallies: dict[tuple[int, ...], Counter[str]]  # by the entrants that they concern
    remarks: list[Remark]

    def add_to(self, progress: Progress) -> None:
        """Add them in, less whatever concerns an entrant who was retired in an earlier chunk."""
        gone = retired(progress)
        for places, tally in self.tallies.items():
            if gone.isdisjoint(places):
                progress.tally.update(tally)
        for remark in self.remarks:
            earlier = sum(place == remark.place for place, *_ in progress.remarks)
            if remark.place not in gone and (remark.kind != "failure" or earlier < FAILURES_SHOWN):
                progress.remarks.append(remark)


def retired(progress: Progress) -> set[int]:
    return {place for place, kind, *_ in progress.remarks if kind == "retired"}


def count(scores: dict[int, Scores], numbers: Ints, winnable: NDArray[np.bool_], rules: Rules) -> Counts:
    """Count one chunk. `winnable` covers the first games, and fatal moves are explained for those alone."""
    counts, played, won = Counts({}, []), {}, {}
    for place, score in scores.items():
        outcomes, passes, dead = score.sheet[:, [games.OUTCOME, games.PASSES, games.DEAD_KEY]].T
        played[place] = int(np.count_nonzero(outcomes))
        won[place] = outcomes == games.WON, (outcomes == games.WON) & (passes == 1)
        dead = dead[: len(winnable)][outcomes[: len(winnable)] == games.LOST]
        causes = RuleCard.shipped(rules).objections(counts_of(dead)) if len(dead) else {}
        own = {
            **_histogram("outcome", outcomes[: played[place]]),
            **_histogram("passes", passes[won[place][0]]),
            **{f"left {cause}": times for cause, times in causes.items()},
            "winnable": int(winnable[: played[place]].sum()),
            "converted": int(won[place][1][: len(winnable)].sum()),
        }
        counts.tallies[place,] = Counter({f"{place} {key}": times for key, times in own.items()})
        for row, text in score.failures.items():
            kind = "last failure" if score.stopped and row == played[place] - 1 else "failure"
            counts.remarks.append(Remark(place, kind, int(numbers[row]), text))
        if score.stopped:
            counts.remarks.append(Remark(place, "retired", int(numbers[played[place] - 1]), score.stopped))
    for one, other in permutations(scores, 2):
        both = min(played[one], played[other])
        tally = counts.tallies[one, other] = Counter({f"{one} with {other}": both})
        for measure, ours, theirs in zip(_MEASURES, won[one], won[other], strict=True):
            tally[f"{one} over {other} {measure}"] = int(np.count_nonzero(ours[:both] > theirs[:both]))
    return counts


def standing(progress: Progress, place: int, entrant: Entrant, replay: Callable[[int], str]) -> Standing:
    """An entrant's results so far. `replay` gives the command that plays a game again."""
    own = Counter(progress.counts(f"{place} "))
    _, won, lost, stalled, errors = outcomes = [own[f"outcome {code}"] for code in range(len(games.OUTCOMES))]
    won_in = dict(sorted((int(passes), times) for passes, times in progress.counts(f"{place} passes ").items()))
    remarks = [Remark(*remark) for remark in progress.remarks if remark[0] == place]
    return Standing(
        name=entrant.name,
        sees=entrant.sees,
        wins=Rate(won, sum(outcomes)),
        first_pass_wins=Rate(won_in.get(1, 0), sum(outcomes)),
        passes=Mean(won, *(sum(times * passes**power for passes, times in won_in.items()) for power in (1, 2))),
        won_in=won_in,
        converted=Rate(own["converted"], own["winnable"]),
        lost=lost,
        fatal_causes=dict(sorted(progress.counts(f"{place} left ").items(), key=lambda item: (-item[1], item[0]))),
        stalled=stalled,
        errors=errors,
        failures=tuple(Failure(each.game, each.text, replay(each.game)) for each in remarks if each.kind != "retired"),
        retired=next((f"at game {each.game:,}: it {each.text}" for each in remarks if each.kind == "retired"), None),
    )


def differences(tally: Counter[str], standings: Sequence[Standing]) -> tuple[Difference, ...]:
    """Both measures of every pair, the higher ranked first."""
    ranked = sorted(range(len(standings)), key=lambda place: rank_key(standings[place]))
    pairs = {
        (standings[a].name, standings[b].name, measure): Paired(
            tally[f"{a} with {b}"], tally[f"{a} over {b} {measure}"], tally[f"{b} over {a} {measure}"]
        )
        for a, b in combinations(ranked, 2)
        for measure in _MEASURES
    }
    corrected = holm([paired.p_value for paired in pairs.values()])
    return tuple(Difference(*names, pairs[names], p) for names, p in zip(pairs, corrected, strict=True))


def _histogram(prefix: str, numbers: Any) -> dict[str, int]:
    return {f"{prefix} {number}": times for number, times in enumerate(np.bincount(numbers).tolist()) if times}
