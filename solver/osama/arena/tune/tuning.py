"""What a search of a strategy's parameters found."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from osama.arena.compare.comparison import Comparison
from osama.arena.failures import Failure
from osama.game.notebook import html
from osama.game.words import counted


class Trial(NamedTuple):
    """One setting, on the games that it played before it was dropped or retired, or the search ended."""

    settings: dict[str, Any]
    games: int
    wins: int
    first_pass_wins: int
    errors: int = 0  # games that it failed in, which count as played and not won
    retired: str | None = None  # why it could not go on; such a setting is never the best
    first_pass_adjusted: float | None = None  # its rate with the luck taken out, if it was


@dataclass(frozen=True, repr=False)
class Tuning:
    """`held_out` compares the best setting, first, with its rival. Only that says how strong it is.

    The rival is the defaults, unless they beat the winner of the search there: then they are the best.
    """

    name: str  # with the best setting, as `compare` takes it
    best: dict[str, Any]
    trials: tuple[Trial, ...]  # the defaults are the first
    held_out: Comparison
    failures: tuple[Failure, ...] = ()  # the first few in the trials

    @property
    def errors(self) -> int:
        """The games in which the strategy failed, in the trials and after them."""
        return sum(trial.errors for trial in self.trials) + sum(each.errors for each in self.held_out.standings)

    def sentences(self) -> list[str]:
        best, most = self.held_out.standings[0], max(trial.games for trial in self.trials)
        found = [
            f"Made {counted(len(self.trials), 'trial')} of up to {counted(most, 'game')}, seed {self.held_out.seed}.",
            f"On {counted(self.held_out.games, 'game')} that no trial saw, the best wins {best.wins},"
            f" and {best.first_pass_wins} in the first pass.",
            *self.held_out.remarks(),
            *self.held_out.verdicts,
        ]
        if self.best == self.trials[0].settings:
            found.append("No setting did better than the defaults.")
        if failed := [trial for trial in self.trials if trial.errors]:
            retired = sum(bool(trial.retired) for trial in failed)
            found.append(
                f"The strategy failed in {counted(len(failed), 'trial')}, of which {retired} had to end there."
            )
        return found

    def troubles(self) -> list[str]:
        """A paragraph for each failure that was kept."""
        return [*(f"A trial failed in game {each.game}:\n{each}" for each in self.failures), *self.held_out.troubles()]

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each trial. The best one's figures are flattered by its having been picked for them."""
        return [settings | dict(zip(Trial._fields[1:], counts, strict=True)) for settings, *counts in self.trials]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "best": self.best,
            "held_out": self.held_out.as_json(),
            "trials": [trial._asdict() for trial in self.trials],
            "failures": [failure._asdict() for failure in self.failures],
        }

    def __repr__(self) -> str:
        return f"<Tuning: {self.name}, {self.held_out.standings[0].first_pass_wins} of held-out first passes>"

    def _repr_html_(self) -> str:
        return html([*self.sentences(), self.name], self.held_out.table())
