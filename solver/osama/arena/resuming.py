"""Whether a player is still the one that began an interrupted run."""

from pathlib import Path

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.player import Player
from osama.arena.plugins.fingerprint import fingerprint, own_digest
from osama.arena.plugins.sources import Sources


def identity(player: Player) -> str:
    """What must be unchanged: its own files and parameters, or if we cannot know them all, its source."""
    plugin = player.plugin
    return own_digest(plugin) if plugin.entry or plugin.is_built_in else _sources(player).digest


def plays_as_before(player: Player, first: Chunk, trace: int | None, installation: str) -> bool:
    """Given the same identity. A whole fingerprint settles it, and otherwise the first chunk is played again."""
    known_by = fingerprint(player.plugin)
    if trace is None or (known_by and known_by.installation == installation):
        return True
    return player.play(first).trace == trace


def files_read_by(player: Player) -> list[Path]:
    """Those that its parameters name, which no output may overwrite."""
    return [] if player.plugin.entry else _sources(player).named


def _sources(player: Player) -> Sources:
    sources = player.load().sources
    assert sources, "only an entry has none"
    return sources
