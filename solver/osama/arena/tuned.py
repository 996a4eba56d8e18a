"""What a search of a strategy's parameters found."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from osama.arena.standings import Comparison
from osama.arena.tables import standings_table
from osama.game.notebook import html
from osama.game.words import counted


class Trial(NamedTuple):
    """One setting, on the games that it was given before it was dropped or the search ended."""

    settings: dict[str, Any]
    games: int
    wins: int
    first_pass_wins: int


@dataclass(frozen=True, repr=False)
class Tuning:
    """`held_out` compares the best setting, first, with the defaults. Only that says how strong it is."""

    name: str  # with the best setting, as `compare` takes it
    best: dict[str, Any]
    trials: tuple[Trial, ...]
    held_out: Comparison

    def sentences(self) -> list[str]:
        (first, *others), seen = self.held_out.standings, max(trial.games for trial in self.trials)
        return [
            f"Made {counted(len(self.trials), 'trial')} of up to {counted(seen, 'game')}, seed {self.held_out.seed}.",
            f"On {counted(self.held_out.games, 'game')} that no trial saw, the best wins {first.wins},"
            f" and {first.first_pass_wins} in the first pass.",
            *(self.held_out.verdicts if others else ["No setting did better than the defaults."]),
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each trial. The best one's figures are flattered by its having been picked for them."""
        return [settings | dict(zip(Trial._fields[1:], counts, strict=True)) for settings, *counts in self.trials]

    def as_json(self) -> dict[str, Any]:
        trials = [trial._asdict() for trial in self.trials]
        return {"name": self.name, "best": self.best, "held_out": self.held_out.as_json(), "trials": trials}

    def __repr__(self) -> str:
        return f"<Tuning: {self.name}, {self.held_out.standings[0].first_pass_wins} of held-out first passes>"

    def _repr_html_(self) -> str:
        return html([*self.sentences(), self.name], standings_table(self.held_out))
