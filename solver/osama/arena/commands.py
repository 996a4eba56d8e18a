"""What a user types to see a player's games again."""

import re
import shlex
import subprocess
import sys
from typing import Any

from osama.arena.hosting.player import Player
from osama.arena.plugins.spec import Spec
from osama.arena.terms import Terms
from osama.deals.batches import Batch
from osama.game.defaults import MAX_PASSES, MEMORY, TIME_LIMIT
from osama.game.rules import STANDARD, Rules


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
