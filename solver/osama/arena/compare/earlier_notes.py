"""The resume notes of comparisons that earlier releases began, in today's form."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from osama.arena.hosting.player import Player
from osama.arena.hosting.sandbox.probe import NotConfinedError
from osama.arena.plugins.fingerprint import digest_of
from osama.arena.resuming import identity
from osama.batch.output import Note
from osama.errors import StrategyError

_BY_OTHER_PLAYER = "shared", "gaps", "squared_gaps"


def upgraded(note: Note, players: Sequence[Player]) -> Note:
    """Version 1 says too little to go on from. So does version 2 of a run with failures, since it lacks their decks."""
    version, run, progress = note
    assert progress
    tallies = [] if version == 1 else list(progress["tally"]["players"].values())
    if not tallies or (version == 2 and any(own["failures"] for own in tallies)):
        return Note(version, {key: value for key, value in run.items() if key != "strategies"}, None)
    if version == 2:
        progress["tally"]["first_size"] = _size_of_chunks(run)
        tallies = [own | {"failures": []} for own in tallies]

    # Entries that could not be loaded had no place in the field, and now they have.
    places = {player.name: place for place, player in enumerate(players)}
    if any(name not in places for name, *_ in run["strategies"]):
        return note
    moved = {str(old): places[name] for old, (name, *_) in enumerate(run["strategies"])}
    strategies: list[list[Any]] = []
    by_place: dict[int, dict[str, Any]] = {}
    for place, player in enumerate(players):
        old = next((int(old) for old, new in moved.items() if new == place), None)
        try:
            sees = player.sees
        except NotConfinedError:
            raise
        except StrategyError as error:
            strategies.append([player.name, player.text, identity(player) if old is None else None])
            by_place[place] = {"absent": error.cause}
            continue
        if old is not None:
            strategies.append(_as_known_now(player, run["strategies"][old], tallies[old]))
            by_place[place] = _with_places_moved(tallies[old], moved) | {"sees": sees}
    progress["tally"]["players"] = by_place
    return Note(version, run | {"strategies": strategies}, progress)


def _as_known_now(player: Player, strategy: list[Any], own: dict[str, Any]) -> list[Any]:
    """Version 3 listed the files that a strategy had read. In any case, its first chunk will be played again."""
    name, text, digest = strategy
    read = {Path(path): was for path, was in own.get("inputs", {}).get("read", {}).items()}
    if player.plugin.is_built_in:  # its source may be listed too, and a release may change that
        read = {path: read[path] for path in player.plugin.named_files() if path in read}
    if any(path.is_file() and digest_of(path) != was for path, was in read.items()):
        return [name, text, None]
    return [name, text, identity(player) if player.plugin.entry or player.plugin.is_built_in else digest]


def _with_places_moved(own: dict[str, Any], moved: dict[str, int]) -> dict[str, Any]:
    def rekeyed(by_place: dict[str, int]) -> dict[int, int]:
        return {moved[place]: count for place, count in by_place.items()}

    changes: dict[str, Any] = {name: rekeyed(own[name]) for name in _BY_OTHER_PLAYER if name in own}
    changes["ahead"] = {measure: rekeyed(counts) for measure, counts in own["ahead"].items()}
    if own["retired"] or not own["outcomes"]:
        changes["trace"] = None
    return own | changes


def _size_of_chunks(run: dict[str, Any]) -> int:
    """Version 2 did not note it, since it followed from the run."""
    random_games = re.match(r"([0-9]+) deals of seed [0-9]+ from number [0-9]+$", run["input"])
    if "margin" in run:
        return 250
    return min(50_000, max(250, int(random_games[1]) // 48)) if random_games else 500
