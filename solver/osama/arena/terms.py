"""The terms on which strategies play, and the command that plays one of those games again."""

import shlex
import subprocess
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.rounds import Round
from osama.deals.batches import Batch, Deals
from osama.deals.codes import values_in
from osama.engine.seeds import check_seed
from osama.errors import MalformedError, StrategyWarning
from osama.game.defaults import MAX_PASSES, TIME_LIMIT
from osama.game.rules import STANDARD, Rules
from osama.game.words import counted, printable


class Terms(NamedTuple):
    rules: Rules
    seed: int
    max_passes: int
    time_limit: float
    source: Sequence[str] | None  # the options that give a command these deals, if any do

    @classmethod
    def of(cls, deals: Deals, seed: int, max_passes: int, time_limit: float) -> "Terms":
        if not (1 <= max_passes <= 10_000 and 0 < time_limit <= 86_400):
            raise MalformedError("a game may have from 1 to 10,000 passes, and up to a day")
        return cls(deals.rules, check_seed(seed), max_passes, float(time_limit), deals.as_options())

    def options(self) -> dict[str, Any]:
        """What a resumed run must find unchanged."""
        return {"seed": self.seed, "max passes": self.max_passes, "time limit": self.time_limit}

    def round(self, batch: Batch) -> Round:
        """The games of the deals that were read."""
        rows = np.flatnonzero(batch.decks[:, 0])
        decks = values_in(batch.decks[rows] if batch.errors else batch.decks)
        return Round(decks, batch.first + rows, self.rules, self.seed, self.max_passes, self.time_limit)

    def replay_command(self, player: HostedStrategy, game: int, isolated: bool = False) -> str:
        """A command, or a call where no command could name the strategy or the deals."""
        rules = self.rules
        if player.text is None or self.source is None:
            words = [player.name if player.text is None else repr(player.text), f"game={game}", f"seed={self.seed}"]
            words += [f"rules=osama.{rules!r}"] if rules != STANDARD else []
            words += ["deals=deals"] if self.source != [] else []
            words += [f"max_passes={self.max_passes}"] if self.max_passes != MAX_PASSES else []
            return f"osama.replay({', '.join([*words, 'isolated=True'] if isolated else words)})"
        text = f"{player.text}#{player.copy}" if player.copy > 1 and "#" not in player.text else player.text
        words = ["osama", "replay", text, "--seed", str(self.seed), "--game", str(game), *self.source]
        words += ["--jokers"] if rules.jokers else []
        words += ["--targets", rules.totals] if rules.target != STANDARD.target else []
        words += ["--max-passes", str(self.max_passes)] if self.max_passes != MAX_PASSES else []
        words += ["--isolated"] if isolated else []
        words += ["--time-limit", f"{self.time_limit:g}"] if isolated and self.time_limit != TIME_LIMIT else []
        return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def warn_of_failures(name: str, errors: int, message: str) -> None:
    """Tell the caller of a public function that a strategy failed, which it might not notice in the figures."""
    warnings.warn(f"{printable(name)} failed in {counted(errors, 'game')}:\n{message}", StrategyWarning, stacklevel=3)
