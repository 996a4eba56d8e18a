"""What a review found."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from osama.batch.stats import Mean, Rate, WaryMean, adjusted_as_json, as_share, share_in_words
from osama.game.notebook import html
from osama.game.words import counted

STAGES = ("cards 1-13", "cards 14-26", "cards 27-39", "cards 40 on")


class SlipKind(StrEnum):
    """How a choice differs from the judge's."""

    TOOK = "took when it should wait"
    WAITED = "waited"
    WRONG_MOVE = "took the wrong one"
    FATAL = "fatal"


KINDS = tuple(kind.value for kind in SlipKind)


class Slip(NamedTuple):
    """A choice that the judge would not have made."""

    points: float  # of the chance of winning the first pass
    game: int
    dealt: int
    lineup: str
    choice: str
    better: str
    kind: SlipKind
    replay: str
    position: str  # as text, for `hint`


@dataclass(frozen=True, repr=False)
class Review:
    """What a strategy gives away in the first pass, in percentage points a game."""

    name: str
    seed: int
    total: Mean  # over the games
    split: dict[str, dict[str, float]]  # by stage, and then by kind
    worst: tuple[Slip, ...]
    errors: int  # games that it failed in, which are left out
    unread: int
    judge: str  # the player whose choices it is held to, who sees as many cards
    first_pass_wins: Rate
    first_pass_adjusted: WaryMean | None  # that rate with the luck taken out, if it is blind and the deals random

    @property
    def points_lost(self) -> float:
        return self.total.value or 0.0

    @property
    def by_stage(self) -> dict[str, float]:
        return {stage: sum(kinds.values()) for stage, kinds in self.split.items()}

    @property
    def by_kind(self) -> dict[str, float]:
        return {kind: sum(kinds[kind] for kinds in self.split.values()) for kind in KINDS}

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each stage and kind."""
        return [{"stage": s, "kind": kind, "points_lost": self.split[s][kind]} for s in STAGES for kind in KINDS]

    def sentence(self) -> str:
        span = " (95% interval {:.2f} to {:.2f})".format(*self.total.interval) if self.total.interval else ""
        games = f"{counted(self.total.count, 'game')} of seed {self.seed}"
        loses = f"loses {self.points_lost:.2f} points a game{span}"
        return f"{self.name} {loses} to the choices of {self.judge}, over {games}."

    def strength(self) -> str:
        """A sentence on its first-pass rate. That, and not the points lost, is to be set beside another's."""
        plain, adjusted = f"It won {self.first_pass_wins} of these first passes", self.first_pass_adjusted
        if adjusted is None or adjusted.value is None or adjusted.interval is None:
            return f"{plain}."
        low, high = adjusted.interval
        rate = share_in_words(as_share(adjusted.value), (as_share(low), as_share(high)))
        return f"{plain}, or {rate} with the luck taken out."

    def table(self) -> list[list[str]]:
        kinds = {kind: [self.split[stage][kind] for stage in STAGES] for kind in KINDS}
        rows = (kinds | {"all": [*self.by_stage.values()]}).items()
        return [["Points lost", *STAGES, "all"], *([kind, *(f"{n:z.2f}" for n in [*p, sum(p)])] for kind, p in rows)]

    def as_json(self) -> dict[str, Any]:
        run = {
            "name": self.name,
            "judge": self.judge,
            "games": self.total.count,
            "seed": self.seed,
            "errors": self.errors,
        }
        total: dict[str, Any] = {"points_lost": self.points_lost, "interval": self.total.interval}
        total |= {"first_pass_wins": self.first_pass_wins.hits, **adjusted_as_json(self.first_pass_adjusted)}
        parts = {"by_stage": self.by_stage, "by_kind": self.by_kind, "split": self.split}
        return run | total | parts | {"worst": [slip._asdict() for slip in self.worst], "unread": self.unread}

    def __repr__(self) -> str:
        return f"<Review of {self.name}: {self.points_lost:.2f} points lost a game, over {self.total.count:,}>"

    def _repr_html_(self) -> str:
        worst = [[f"{slip.points:.1f}", *map(str, slip[1:])] for slip in self.worst]
        return html([self.sentence(), self.strength()], self.table(), [Slip._fields, *worst])
