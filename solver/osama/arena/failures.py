"""The games in which a strategy failed, as its author is told of them, and what to type to see a game again."""

import re
import shlex
import subprocess
import sys
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import FailureKind, Fault
from osama.arena.plugins.plugin import Spec
from osama.arena.terms import Terms
from osama.deals.batches import Batch
from osama.deals.codes import decode
from osama.engine.plain_game import PlainGame
from osama.errors import StrategyWarning
from osama.game.cards import Card, values_of
from osama.game.defaults import MAX_PASSES, MEMORY, TIME_LIMIT
from osama.game.position import Choice, Position
from osama.game.rules import STANDARD, Rules
from osama.game.words import counted, printable
from osama.solving.passes import reshuffled

_LONGEST_GIST = 250


class Failure(NamedTuple):
    """A game in which a strategy raised, cheated, crashed or hung."""

    game: int
    message: str  # with the traceback
    replay: str  # the command, or call, that plays that game again
    kind: FailureKind
    position: str  # in which it failed, as `Position.parse` reads it
    pass_number: int | None = None  # None if the run was begun by a release that did not note it

    def __str__(self) -> str:
        return f"{self.message}\nPosition: {self.position}\nReplay it: {self.replay}"


def failures_of(player: Player, terms: Terms, batch: Batch, faults: Mapping[int, Fault]) -> list[Failure]:
    """From the faults on a scorecard of this batch's games."""
    rows, found = np.flatnonzero(batch.decks[:, 0]).tolist(), []
    for played, fault in faults.items():
        game, cards = batch.first + rows[played], decode(batch.decks[rows[played]])
        *_, (pass_number, position) = positions_met(terms, cards, game, fault.choices)
        # A failure of any other kind would not show, or could not be survived, in the caller's own process.
        replay = replay_command(player, terms, batch, game, isolated=fault.kind != FailureKind.RAISED)
        found.append(Failure(game, fault.message, replay, fault.kind, str(position), pass_number))
    return found


def positions_met(
    terms: Terms, cards: Sequence[Card], game: int, choices: list[Choice]
) -> Iterator[tuple[int, Position]]:
    """A game's pass and position, with its suits, before each choice and after the last."""
    plain = PlainGame(values_of(cards), terms.rules, terms.seed, game, terms.max_passes)
    number, position = 1, Position.start(cards, terms.rules)
    for choice in [*choices, None]:
        while number < plain.pass_number:
            number += 1
            position = Position.start(reshuffled(position.cards, terms.seed, game, number), terms.rules)
        position = position.deal(len(position.stock) - (plain.view.stock_size if plain.view else 0))
        yield number, position
        if plain.view:
            plain.choose(choice)
        position = position if choice is None else position.remove(choice)


def gist(message: str) -> str:
    """A failure in one line. A traceback ends in what went wrong, unless it has only frames."""
    lines = [line for line in message.splitlines() if line and not line.startswith((" ", "Traceback ("))]
    return textwrap.shorten(lines[-1] if lines else message, _LONGEST_GIST, placeholder="...")


def warn_of_failures(name: str, errors: int, message: str) -> None:
    """Tell the caller of a public function that a strategy failed, which it might not notice in the figures."""
    warnings.warn(f"{printable(name)} failed in {counted(errors, 'game')}:\n{message}", StrategyWarning, stacklevel=3)


def replay_command(player: Player, terms: Terms, batch: Batch, game: int, isolated: bool = False) -> str:
    """What plays one of a batch's games again. It is a Python call if the strategy was given as an object.

    It names the deck itself, since a file may change, and a list or a pipe cannot be named.
    """
    options: dict[str, Any] = {"seed": terms.seed, "game": game}
    if terms.deal_seed is None:
        options["deck"] = str(batch.deal(game - batch.first))
    elif terms.deal_seed != terms.seed:
        options["deck"] = f"seed:{terms.deal_seed}:{game}"
    if terms.max_passes != MAX_PASSES:
        options["max_passes"] = terms.max_passes
    if isolated:
        options["isolated"] = True
    if isolated and terms.time_limit != TIME_LIMIT:
        options["time_limit"] = terms.time_limit
    if player.text is None:
        return _as_call(player, terms.rules, options)
    return _as_command("replay", player, terms.rules, options)


def review_command(player: Player, terms: Terms) -> str | None:
    """What reviews a player on this seed's games, if it has a name to type."""
    return player.text and _as_command("review", player, terms.rules, {"seed": terms.seed})


def variant_options(rules: Rules) -> list[str]:
    return ["--jokers"] * rules.jokers + ["--targets", rules.totals] * (rules.targets != STANDARD.targets)


def _as_command(command: str, player: Player, rules: Rules, options: dict[str, Any]) -> str:
    text, copy = str(player.text), player.plugin.spec.copy
    if copy != Spec.parse(text).copy:
        text = re.sub(r"#[0-9]{1,3}$", "", text) + f"#{copy}"
    words = ["osama", command, text]
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        words += [option] if value is True else [option, str(value)]
    if entry := player.plugin.entry:
        words += ["--trust"] if entry.confinement.trust else []
        words += ["--memory", f"{entry.confinement.memory:g}"] if entry.confinement.memory != MEMORY else []
        words += ["--shared", entry.confinement.shared] if entry.confinement.shared else []
    words += variant_options(rules)
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _as_call(player: Player, rules: Rules, options: dict[str, Any]) -> str:
    plugin = player.plugin
    words = [plugin.name if plugin.name.isidentifier() else "strategy"]
    words += [f"{name}={value!r}" for name, value in options.items()]
    if rules != STANDARD:
        words.append(f"rules=osama.{rules!r}")
    if plugin.spec.copy > 1:
        words.append(f"copy={plugin.spec.copy}")
    if player.settings:
        words.append(f"settings={player.settings!r}")
    return f"osama.replay({', '.join(words)})"
