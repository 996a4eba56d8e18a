"""The field of a comparison: from what was asked for, to strategies that are ready to play."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from osama.arena.entries import entries_in
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, is_an_entry, name_of
from osama.arena.hosting.loading import is_folder
from osama.arena.ledger import Account, Ledger
from osama.arena.outputs import Outputs
from osama.arena.prints import Prints
from osama.arena.standings import Absentee
from osama.batch.workers import in_order
from osama.errors import MalformedError, StrategyError
from osama.game.rules import Rules
from osama.game.words import printable

Strategies = Sequence[StrategyLike | os.PathLike[str]] | Mapping[str, StrategyLike]
"""A list of strategies and folders of them, or a dict of strategies by name."""


@dataclass
class Field:
    """With a folder among the strategies, the comparison is a *contest*."""

    players: list[HostedStrategy]
    is_contest: bool = False
    absentees: list[Absentee] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)  # by name, if there is a ledger
    prints: Prints = field(default_factory=Prints)
    entries: set[str] = field(default_factory=set)  # the names of those that came from folders

    @classmethod
    def of(cls, strategies: Strategies, rules: Rules, logs: Path | None, outputs: Outputs, stack: ExitStack) -> "Field":
        """None is loaded yet. They are closed with the stack."""
        if not isinstance(strategies, list | tuple | Mapping) or not strategies:
            raise MalformedError("give the strategies as a list, or as a dict by name")
        found = cls([], prints=stack.enter_context(closing(Prints(logs))))
        named = list(found._named(strategies))
        found.passed_over = [path for path in found.passed_over if not _is_ours(Path(os.path.realpath(path)), outputs)]
        for place, (label, strategy, is_entry) in enumerate(named):
            copy = sum(strategy == other for _, other, _ in named[: place + 1])
            # An entry gives way to whatever else has its label, and goes by its full name.
            has_namesake = is_entry and any(label == taken and strategy != other for taken, other, _ in named)
            name = _unused(name_of(strategy) if has_namesake else label, {player.name for player in found.players})
            keeps_prints = found.is_contest or logs is not None or is_an_entry(strategy)
            player = HostedStrategy(strategy, rules, name, copy, keeps_prints)
            found.players.append(stack.enter_context(closing(player)))
            found.entries |= {name} if is_entry else set()
        return found

    def get_ready(self, ledger: Ledger | None, jobs: int | None) -> None:
        """Load those that the ledger does not know. An entry that fails is left out; any other raises StrategyError."""
        self.accounts = {player.name: ledger.account_of(player) for player in self.players} if ledger else {}
        unknown = [each for each in self.players if not (ledger and self.accounts[each.name].introduce(each))]
        with closing(in_order(_loaded, unknown, jobs)) as outcomes:
            for player, outcome in zip(unknown, outcomes, strict=True):
                if isinstance(outcome, str):
                    self.prints.begin(player.name, outcome)
                elif player.name in self.entries:
                    self.absentees.append(Absentee(player.name, outcome.cause))
                    self.players.remove(player)
                else:
                    raise outcome
        if not self.players:
            reasons = (f"{printable(each.name)}: {each.reason}" for each in self.absentees)
            raise StrategyError("\n".join(["no entry could be loaded.", *reasons]))

    def load(self, player: HostedStrategy) -> None:
        """Load one that the ledger knew, now that it has games to play."""
        if not player.is_loaded:
            self.prints.begin(player.name, player.load())

    def _named(self, strategies: Strategies) -> Iterator[tuple[str, StrategyLike, bool]]:
        """Each one's label, the strategy, and whether it is an entry of a folder."""
        if isinstance(strategies, Mapping):
            yield from ((label, strategy, False) for label, strategy in strategies.items())
            return
        for given in strategies:
            strategy = os.fspath(given) if isinstance(given, os.PathLike) else given
            if isinstance(strategy, str) and is_folder(strategy):
                entries, self.is_contest = entries_in(strategy), True
                self.passed_over += entries.passed_over
                yield from ((label, name, True) for label, name in entries.strategies)
            else:
                yield *labelled(strategy), False


def labelled(strategy: StrategyLike) -> tuple[str, StrategyLike]:
    """A strategy's name in reports, and the strategy. `new=mine.py:choose` gives it a label."""
    match = re.fullmatch(r"([\w -]+)=(.+)", strategy) if isinstance(strategy, str) else None
    is_label = match and not Path(match[0].partition(":")[0]).exists()
    return (match[1], match[2]) if match and is_label else (name_of(strategy), strategy)


def _is_ours(path: Path, outputs: Outputs) -> bool:
    return outputs.include(path) or outputs.lie_in(path)


def _unused(label: str, taken: set[str]) -> str:
    name, number = label, 1
    while name in taken:
        number += 1
        name = f"{label}#{number}"
    return name


def _loaded(player: HostedStrategy) -> str | StrategyError:
    """What it printed, or why it cannot be loaded."""
    try:
        return player.load()
    except StrategyError as error:
        return error
