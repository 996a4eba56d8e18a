"""What a comparison found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, get_args

from more_itertools import map_reduce, split_when

from osama.arena.compare.standings import Absentee, Difference, Matchup, Measure, Standing, rank_key
from osama.arena.compare.wording import (
    BY_SCORE,
    BY_WINS,
    CONTEST_NOTES,
    NOTES,
    Claim,
    alike_remarks,
    close_ranks_sentence,
    contest_table,
    is_decided,
    leaders_sentence,
    ledger_remarks,
    luck_remarks,
    shortfall,
    standings_table,
    verdict,
)
from osama.arena.entries.folder import Author, NotEntered
from osama.arena.failures import gist
from osama.arena.plugins.plugin import Plugin
from osama.errors import MalformedError
from osama.game.defaults import MARGIN, TIME_LIMIT
from osama.game.notebook import html
from osama.game.rules import Rules
from osama.game.words import aligned, counted, printable

_LARGE_FIELD = 9


@dataclass(frozen=True, repr=False)
class Comparison:
    """Strategies on the same deals. It holds their standings, in the order given.

    `result["greedy"]` and `result[0]` are standings, and `list(result)`, `len` and `in` work as you would expect.
    Printing it gives its table.
    """

    games: int
    seed: int
    rules: Rules
    max_passes: int
    unread: int
    standings: tuple[Standing, ...]  # in the order given
    differences: tuple[Difference, ...]
    margin: float | None = None  # in points, if the comparison was sequential
    luck: bool = False  # was it to be taken out?
    is_contest: bool = False  # was a folder among the strategies?
    sees: int = 0  # the most cards that an entry may see, and be ranked
    authors: Mapping[str, Author] = field(default_factory=dict, hash=False)  # of the entries, by their names here
    built_ins: Mapping[str, str] = field(default_factory=dict, hash=False)  # which each is, by its name here
    absentees: tuple[Absentee, ...] = ()  # the entries that could not be loaded
    not_entered: tuple[NotEntered, ...] = ()  # the files and subfolders that have no strategy
    alike: tuple[tuple[str, ...], ...] = ()  # groups that made the same choices in every game
    told_apart: frozenset[frozenset[str]] = frozenset()  # the pairs of ranked entries whose scores are shown to differ
    entries: Mapping[str, Plugin] = field(default_factory=dict, compare=False)  # so that feedback can review them
    time_limit: float = field(default=TIME_LIMIT, compare=False)
    has_ledger: bool = field(default=False, compare=False)
    not_kept: tuple[str, ...] = field(default=(), compare=False)  # those whose games it cannot keep

    def __getitem__(self, key: str | int) -> Standing:
        return self.standings[key] if isinstance(key, int) else {each.name: each for each in self.standings}[key]

    def __iter__(self) -> Iterator[Standing]:
        return iter(self.standings)

    def __len__(self) -> int:
        return len(self.standings)

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (each, each.name) for each in self.standings)

    @cached_property
    def ranking(self) -> list[Standing]:
        """By wins, then first-pass wins, with any retired strategies last. One that peeks is left out.

        A contest goes by score. Those that have `ranks` come first, and then the rest by the cards that they see.
        """
        if not self.is_contest:
            return self.by_rates
        ranked = [each for each in self.by_rates if each.name in self.ranks]
        others = (each for each in self.by_rates if each.name not in self.ranks)
        return ranked + sorted(others, key=lambda each: (bool(each.retired), each.sees))

    @cached_property
    def by_rates(self) -> list[Standing]:
        """The strategies that do not peek, by their rates alone, or in a contest by their scores."""
        ranked = sorted((each for each in self.standings if not each.peeks), key=lambda e: rank_key(e, self.max_passes))
        return sorted(ranked, key=lambda each: (each.score is None, -(each.score or 0))) if self.is_contest else ranked

    @cached_property
    def ranks(self) -> dict[str, int]:
        """By name. In a contest a rank is an entry's place by score, which equal scores share; see `why_not_ranked`.

        Otherwise it is 1, and 1 more for each strategy that sees as many cards and is shown to be ahead.
        """
        ranked = [each for each in self.by_rates if not self.why_not_ranked(each)]
        if self.is_contest:
            scores = [each.score for each in ranked]
            return {each.name: 1 + scores.index(each.score) for each in ranked}
        ranks = {each.name: 1 for each in ranked}
        for one, other in combinations(ranked, 2):
            if one.sees == other.sees and (behind := self._between(one, other).behind):
                ranks[behind] += 1
        return ranks

    def close_ranks(self, name: str) -> list[int]:
        """Those of the other entries whose scores the games cannot tell from this one's, in order."""
        others = (other for other in self.ranks if other != name and frozenset([name, other]) not in self.told_apart)
        return [self.ranks[other] for other in others] if name in self.ranks else []

    def why_not_ranked(self, standing: Standing) -> str | None:
        """None if it has a rank."""
        if standing.peeks:
            return "its choices depend on the order of the stock, which it claims not to see"
        if standing.retired:
            return f"it was retired {standing.retired}"
        if self.is_contest and standing.name not in self.authors:
            return "it is not an entry, and plays for reference"
        if self.is_contest and standing.sees > self.sees:
            return f"it sees {counted(standing.sees, 'card')} ahead, and this contest allows {self.sees or 'none'}"
        return None

    @property
    def is_large(self) -> bool:
        """Are there too many strategies for a sentence on each?"""
        return len(self.standings) > _LARGE_FIELD

    @property
    def in_order(self) -> list[Standing]:
        """The ranking, and then those that are not in it."""
        return [*self.ranking, *(each for each in self.standings if each.peeks)]

    @property
    def is_clean(self) -> bool:
        """Was every deal read, and did every strategy play every game, and fairly?"""
        return not self.unread and not self._faults()

    @property
    def neighbours(self) -> list[Difference]:
        """The differences between each strategy and the next in the ranking. Retired ones are left out."""
        return [difference for pair in self._neighbours for difference in self._between(*pair)]

    @cached_property
    def verdicts(self) -> list[str]:
        """A sentence or two on each strategy and the next in the ranking."""
        return [verdict(*pair, self._between(*pair), self.is_contest) for pair in self._neighbours]

    @property
    def needs_more_games(self) -> bool:
        """Is some strategy neither told apart from the next nor within the margin of it?"""
        return not all(is_decided(self._between(*pair), self.margin or 0) for pair in self._neighbours)

    @property
    def is_settled(self) -> bool:
        """Has every strategy its place in the ranking? One that was retired, or peeks, has none."""
        return not self.needs_more_games and not any(each.retired or each.peeks for each in self.standings)

    def gate(self, claim: Claim, margin: float | None = None) -> bool:
        """Is the first strategy named shown to be so against every other, in wins and then first-pass wins?

        It is no worse in a measure if it is not shown to be behind, and cannot be so by over `margin` points.
        No gate passes if any strategy failed in a game, or peeks.
        """
        return not self.shortfalls(claim, margin)

    def shortfalls(self, claim: Claim, margin: float | None = None) -> list[str]:
        """Why a gate fails: a sentence for each thing that is missing, and none if it passes."""
        ours, *others = self.standings
        if claim not in get_args(Claim) or not others:
            raise MalformedError("a gate is better or no-worse, and needs at least two strategies")
        if faults := self._faults():
            return [f"{fault}, so the games are no fair test." for fault in faults]
        if margin is None:
            margin = MARGIN if self.margin is None else self.margin
        found = (shortfall(claim, ours.name, other.name, self._between(ours, other), margin) for other in others)
        return [sentence for sentence in found if sentence]

    def remarks(self) -> list[str]:
        """Sentences on how a sequential comparison stopped, on luck, on the ledger, and on who played alike."""
        remarks = self._ending()
        remarks += luck_remarks(self.standings) if self.luck else []
        remarks += ledger_remarks(self.standings, self.not_kept) if self.has_ledger else []
        return remarks + alike_remarks(self.alike)

    def headlines(self) -> list[str]:
        """What to say under the table. A contest tells of its ranks, and a large field of its leaders, and no more."""
        if self.is_contest:
            runs = split_when(self.ranks, lambda *pair: frozenset(pair) in self.told_apart)
            on_ranks = close_ranks_sentence([[self.ranks[name] for name in run] for run in runs])
            return [*on_ranks, *([] if self.is_large else self.verdicts)]
        if not self.is_large:
            return self.verdicts
        groups = map_reduce((each for each in self.ranking if each.name in self.ranks), lambda each: each.sees)
        return [leaders_sentence(groups[sees], self.ranks) for sees in sorted(groups)]

    def omissions(self) -> list[str]:
        """A sentence on each file or subfolder that was not entered."""
        return [f"{printable(each.path)} was not entered: {each.reason}." for each in self.not_entered]

    def notes(self) -> list[str]:
        """A line on each entry that a teacher should look at, as when we chose among its strategies."""
        noted = {name: author for name, author in self.authors.items() if author.notes}
        return [
            " ".join([f"{name} played {author.played}." if name in self else f"{name} did not play.", *author.notes])
            for name, author in noted.items()
        ]

    def _ending(self) -> list[str]:
        if self.margin is None:
            return []
        if unplaced := [each.name for each in self.standings if each.retired or each.peeks]:
            return [f"The ranking is not settled, because it has no place for {' or '.join(unplaced)}."]
        if self.needs_more_games:
            return ["The ranking was not settled when the games ran out."]
        return [f"The ranking is settled: each is told apart from the next, or is within {self.margin:g} points of it."]

    def troubles(self) -> list[str]:
        """A paragraph for each failure that was kept, each retirement, and each strategy that peeks."""
        found = self.absences()
        for each in self.standings:
            found += [f"{each.name} failed in game {failure.game}:\n{failure}" for failure in each.failures]
            if each.retired:
                found.append(f"{each.name} was retired {each.retired}. Its figures cover the games up to there.")
        return found + self.accusations()

    def brief_troubles(self) -> list[str]:
        """The same with no tracebacks, and with one failure of each strategy."""
        found = [f"{each.name} could not be loaded: {gist(each.reason)}" for each in self.absentees]
        for each in self.standings:
            if each.failures:
                failure, games = each.failures[-1], counted(each.errors, "game")
                ending = ", and was retired" if each.retired else ""
                found.append(f"{each.name} failed in {games}{ending}: {gist(failure.message)}\n  {failure.replay}")
        return found + self.accusations()

    def absences(self) -> list[str]:
        """A paragraph for each entry that could not be loaded."""
        return [f"{each.name} could not be loaded:\n{each.reason}" for each in self.absentees]

    def accusations(self) -> list[str]:
        """A paragraph for each strategy that peeks."""
        return [
            f"{each.name} is not blind, and so is not ranked. {each.accusation}"
            for each in self.standings
            if each.peeks
        ]

    def table(self) -> list[list[str]]:
        """The standings as text: headings, and then a row for each strategy."""
        if not self.is_contest:
            return standings_table(self.in_order)
        return contest_table(self.in_order, self.ranks, self.authors.keys(), self.absentees)

    def legend(self) -> list[str]:
        """What the table's rows are sorted by, and then what its columns mean."""
        if self.is_contest:
            return [BY_SCORE, f"{NOTES} {CONTEST_NOTES}"]
        return [BY_WINS, NOTES]

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each strategy, best first."""
        return [each.as_row() | self._extras(each) for each in self.in_order]

    def as_json(self) -> dict[str, Any]:
        sequential = {} if self.margin is None else {"margin": self.margin, "settled": self.is_settled}
        contest = {
            "not_loaded": [each._asdict() for each in self.absentees],
            "not_entered": [each._asdict() for each in self.not_entered],
            "alike": [list(group) for group in self.alike],
        }
        return {
            "games": self.games,
            "seed": self.seed,
            "targets": self.rules.totals,
            "jokers": self.rules.jokers,
            "max_passes": self.max_passes,
            "luck": self.luck,
            "unread": self.unread,
            "strategies": [each.as_json() | self._extras(each) for each in self.standings],
            "ranking": [standing.name for standing in self.ranking],
            "pairs": [difference.as_json() for difference in self.differences],
            "verdicts": self.verdicts,
            "remarks": self.remarks(),
            **sequential,
            **(contest if self.is_contest else {}),
        }

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(each.name for each in self.in_order)} over {self.games:,} games>"

    def __str__(self) -> str:
        return "\n".join(aligned(self.table()))

    def _repr_html_(self) -> str:
        return html([f"{self.games:,} games, seed {self.seed}.", *self.remarks(), *self.headlines()], self.table())

    def _extras(self, standing: Standing) -> dict[str, Any]:
        """The fields that only a contest or a ledger gives. Without them, a summary is the same in every run."""
        extras: dict[str, Any] = {"reused_games": standing.reused} if self.has_ledger else {}
        if self.is_contest:
            author = self.authors.get(standing.name)
            extras |= {"number": author and author.number, "rank": self.ranks.get(standing.name)}
            extras |= {"played": author and author.played, "notes": author and " ".join(author.notes)}
            extras |= {"seconds_per_game": standing.seconds_per_game, "seconds_compiling": standing.seconds_compiling}
        return extras

    def _faults(self) -> list[str]:
        failed = [f"{each.name} failed in {counted(each.errors, 'game')}" for each in self.standings if each.errors]
        peeking = [f"{each.name} is not blind" for each in self.standings if each.peeks]
        return [*(f"{each.name} could not be loaded" for each in self.absentees), *failed, *peeking]

    @property
    def _neighbours(self) -> list[tuple[Standing, Standing]]:
        """In a contest a built-in has neighbours too, but only among those that may see as many cards."""
        finishers = (each for each in self.by_rates if not each.retired)
        groups = map_reduce(finishers, lambda each: max(each.sees, self.sees) if self.is_contest else 0)
        return [pair for sees in sorted(groups) for pair in pairwise(groups[sees])]

    @cached_property
    def _by_pair(self) -> dict[tuple[frozenset[str], str], Difference]:
        return {(frozenset([each.first, each.second]), each.measure): each for each in self.differences}

    def _between(self, one: Standing, other: Standing) -> Matchup:
        pair = frozenset([one.name, other.name])
        return Matchup(*(self._by_pair[pair, measure] for measure in Measure))
