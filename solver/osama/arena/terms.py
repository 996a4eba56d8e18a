"""The terms on which strategies play, and the command that plays one of those games again."""

import re
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.loading import Spec
from osama.arena.hosting.rounds import FailureKind, Fault, Round
from osama.arena.peeking import is_spot_checked
from osama.arena.standings import Failure
from osama.blind.estimates import MOST_SEEN
from osama.deals.batches import Batch, Deals
from osama.deals.codes import decode, values_in
from osama.deals.listed import DealsLike, as_deals
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.engine.plain_game import PlainGame
from osama.engine.seeds import check_seed
from osama.errors import MalformedError, StrategyWarning
from osama.game.cards import Card, values_of
from osama.game.defaults import MAX_PASSES, TIME_LIMIT
from osama.game.position import Choice, Position
from osama.game.rules import OPENING, STANDARD, Rules
from osama.game.words import counted, printable
from osama.solving.passes import reshuffled


class Terms(NamedTuple):
    rules: Rules
    seed: int  # of the reshuffles, and of the strategies' own random numbers
    max_passes: int
    time_limit: float
    deal_seed: int | None  # of the deals, if they are random ones
    first_game: int
    luck: bool  # was it asked for, and so taken out wherever it can be?

    @classmethod
    def of(cls, deals: Deals, seed: int, max_passes: int, time_limit: float, luck: bool = False) -> "Terms":
        if not (1 <= max_passes <= 10_000 and 0 < time_limit <= 86_400):
            raise MalformedError("a game may have from 1 to 10,000 passes, and up to a day")
        deal_seed = deals.seed if isinstance(deals, RandomDeals) else None
        return cls(deals.rules, check_seed(seed), max_passes, float(time_limit), deal_seed, deals.first_index, luck)

    def options(self) -> dict[str, Any]:
        """What a resumed run must find unchanged."""
        return {
            "seed": self.seed,
            "max passes": self.max_passes,
            "time limit": self.time_limit,
            "luck": self.luck or None,
        }

    def has_fair_luck(self, player: HostedStrategy) -> bool:
        """Must its luck average zero? Only if it sees no cards, and nobody chose the deals."""
        return player.sees == 0 and self.deal_seed is not None

    def adjusts(self, player: HostedStrategy) -> bool:
        """Is the luck taken out of its first-pass rate?"""
        return self.luck and self.has_fair_luck(player)

    def games_to_rate(self, player: HostedStrategy, games: Ints) -> NDArray[np.bool_]:
        """Which of these games need their luck: all to take it out, or else a sample to catch a plugin that peeks."""
        if self.has_fair_luck(player) and not (self.luck or player.sources.is_built_in):
            return is_spot_checked(games - self.first_game)
        return np.full(len(games), self.adjusts(player))

    def round(self, batch: Batch) -> Round:
        """The games of the deals that were read."""
        rows = np.flatnonzero(batch.decks[:, 0])
        decks = values_in(batch.decks[rows] if batch.errors else batch.decks)
        return Round(decks, batch.first + rows, self.rules, self.seed, self.max_passes, self.time_limit)

    def failures(self, player: HostedStrategy, batch: Batch, faults: Mapping[int, Fault]) -> list[Failure]:
        """The failures in a round of this batch, from its faults by row."""
        rows, found = np.flatnonzero(batch.decks[:, 0]).tolist(), []
        for played, fault in faults.items():
            game, cards = batch.first + rows[played], decode(batch.decks[rows[played]])
            *_, (_, position) = self.positions(cards, game, fault.choices)
            # A failure of any other kind would not show, or could not be survived, in the caller's own process.
            replay = self.replay_command(player, batch, game, isolated=fault.kind != FailureKind.RAISED)
            found.append(Failure(game, fault.message, replay, fault.kind, str(position)))
        return found

    def positions(self, cards: Sequence[Card], game: int, choices: list[Choice]) -> Iterator[tuple[int, Position]]:
        """A game's pass and position, with its suits, before each choice and after the last."""
        plain = PlainGame(values_of(cards), self.rules, self.seed, game, self.max_passes)
        number, position = 1, Position.start(cards, self.rules)
        for choice in [*choices, None]:
            while number < plain.pass_number:
                number += 1
                position = Position.start(reshuffled(position.cards, self.seed, game, number), self.rules)
            position = position.deal(len(position.stock) - (plain.view.stock_size if plain.view else 0))
            yield number, position
            if plain.view:
                plain.choose(choice)
            position = position if choice is None else position.remove(choice)

    def replay_command(self, player: HostedStrategy, batch: Batch, game: int, isolated: bool = False) -> str:
        """What plays one of a batch's games again. It is a Python call if the strategy was given as an object.

        It names the deck itself, since a file may change, and a list or a pipe cannot be named.
        """
        options: dict[str, Any] = {"seed": self.seed, "game": game}
        if self.deal_seed is None:
            options["deck"] = str(batch.deal(game - batch.first))
        elif self.deal_seed != self.seed:
            options["deck"] = f"seed:{self.deal_seed}:{game}"
        if self.max_passes != MAX_PASSES:
            options["max_passes"] = self.max_passes
        if isolated:
            options["isolated"] = True
        if isolated and self.time_limit != TIME_LIMIT:
            options["time_limit"] = self.time_limit
        if player.text is None:
            return _as_call(player, self.rules, options)
        return _as_command("replay", player, self.rules, options)

    def sees_all(self, player: HostedStrategy) -> bool:
        """Does it see the whole stock by its first choice?"""
        return player.sees >= len(self.rules.deck) - OPENING

    def can_review(self, player: HostedStrategy) -> bool:
        """Have we a judge that sees the same cards?"""
        return player.sees <= MOST_SEEN or self.sees_all(player)

    def review_command(self, player: HostedStrategy) -> str | None:
        """What reviews a strategy on this seed's games, if it has a name to type and we have a judge for it."""
        if player.text is None or not self.can_review(player):
            return None
        return _as_command("review", player, self.rules, {"seed": self.seed})


def deals_to_play(games: int, seed: int, rules: Rules | None, deals: DealsLike | None) -> Deals:
    """The deals that were given, or else the seed's first `games`."""
    return RandomDeals(games, seed, rules or STANDARD) if deals is None else as_deals(deals, rules)


def _as_command(command: str, player: HostedStrategy, rules: Rules, options: dict[str, Any]) -> str:
    text = str(player.text)
    if player.copy != Spec.parse(text).copy:
        text = re.sub(r"#[0-9]{1,3}$", "", text) + f"#{player.copy}"
    words = ["osama", command, text]
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        words += [option] if value is True else [option, str(value)]
    if rules.jokers:
        words.append("--jokers")
    if rules.targets != STANDARD.targets:
        words += ["--targets", rules.totals]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _as_call(player: HostedStrategy, rules: Rules, options: dict[str, Any]) -> str:
    words = [player.object_name if player.object_name.isidentifier() else "strategy"]
    words += [f"{name}={value!r}" for name, value in options.items()]
    if rules != STANDARD:
        words.append(f"rules=osama.{rules!r}")
    if player.copy > 1:
        words.append(f"copy={player.copy}")
    if player.is_tuned:
        words.append(f"settings={player.settings!r}")
    return f"osama.replay({', '.join(words)})"


def warn_of_failures(name: str, errors: int, message: str) -> None:
    """Tell the caller of a public function that a strategy failed, which it might not notice in the figures."""
    warnings.warn(f"{printable(name)} failed in {counted(errors, 'game')}:\n{message}", StrategyWarning, stacklevel=3)
