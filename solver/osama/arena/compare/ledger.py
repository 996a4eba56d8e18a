"""A folder that keeps scorecards, so that no game is played twice.

It has a file for each fingerprint on each set of terms, and in that a line for each scorecard. Lines are only ever
added, each with one write and its own checksum. So two runs can share a file, and a line that a crash or a full disk
spoiled costs only its own games.
"""

import base64
import hashlib
import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from more_itertools import map_reduce

from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import GAME, NOT_RATED, FailureKind, Fault, Scorecard
from osama.arena.plugins.fingerprint import fingerprint, hashed
from osama.arena.tally import games_to_rate
from osama.arena.terms import Terms
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.errors import OutputError
from osama.game.rules import Move
from osama.game.words import printable

FORMAT_VERSION = 2
LEDGER_SUFFIX = ".games"

Line = dict[str, Any]


class Ledger:
    """For some players on some terms. It keeps nothing of one that has no fingerprint."""

    def __init__(self, folder: Path, players: Sequence[Player], terms: Terms) -> None:
        _refuse_a_file(folder)
        self._folder, self._terms, self._has_warned = folder, terms, False
        played_on = FORMAT_VERSION, str(terms.rules), terms.seed, terms.max_passes, terms.time_limit
        self._files = {
            player.name: folder / f"{hashed([known_by, played_on])}{LEDGER_SUFFIX}"
            for player in players
            if (known_by := fingerprint(player.plugin))
        }
        self._lines = cache(_lines_by_deals)

    def keeps(self, player: Player) -> bool:
        return player.name in self._files

    def find(self, player: Player, deals: RandomDeals | Batch, games: Ints, spot_checks: bool) -> Scorecard | None:
        """The scorecard that playing and rating these games would give, if it is here."""
        for line in self._lines(self._files[player.name]).get(_name_of(deals), []) if self.keeps(player) else ():
            is_too_short = line["games"] < len(games) and not line["stopped"]
            # A batched strategy's games are played together, and so may go differently if there are fewer.
            if is_too_short or line["batched_with"] not in (None, len(games)):
                continue
            scorecard = _first_games(_scorecard(line), len(games))
            is_rated = games_to_rate(self._terms, scorecard.sees, games[: len(scorecard.games)], spot_checks)
            if (scorecard.games["luck"][is_rated] != NOT_RATED).all():
                scorecard.games["luck"][~is_rated] = NOT_RATED
                return scorecard
        return None

    def add(self, player: Player, deals: RandomDeals | Batch, games: Ints, scorecard: Scorecard) -> None:
        """Keep a scorecard, unless the machine may have had a part in it. If we cannot, the run goes on."""
        if not self.keeps(player) or _may_not_recur(player, scorecard):
            return
        line = _line(deals, scorecard) | {"batched_with": len(games) if scorecard.is_batched else None}
        try:
            _append(self._files[player.name], line)
        except OSError as error:
            if not self._has_warned:
                where = printable(str(self._folder))
                logging.getLogger("osama").warning("%s: %s. Some games will not be kept.", where, error.strerror)
            self._has_warned = True


def kept_seed(folder: Path, drawn: int) -> int:
    """The secret seed of the contests that use this ledger. If it has none, this one becomes so."""
    _refuse_a_file(folder)
    file = folder / f"seed{LEDGER_SUFFIX}"
    if not any(_unsealed(file)):
        _append(file, {"version": FORMAT_VERSION, "seed": drawn})
    return next((int(line["seed"]) for line in _unsealed(file)), drawn)  # another run may have been first


def _may_not_recur(player: Player, scorecard: Scorecard) -> bool:
    """An error that an entry raises is its own, but a crash or a time-out may not be. A built-in raises none."""
    kinds = {fault.kind for fault in scorecard.faults.values()}
    return bool(kinds if player.plugin.is_built_in else kinds & {FailureKind.CRASHED, FailureKind.TIMED_OUT})


def _refuse_a_file(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{printable(str(folder))}: a ledger is a folder, and this is a file")


def _append(file: Path, line: Line) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab", buffering=0) as stream:
        stream.write(_sealed(line))


def _name_of(deals: RandomDeals | Batch) -> str:
    """The same for chunks that begin with the same game, if they are random; otherwise for the same cards."""
    if isinstance(deals, RandomDeals):
        return f"seed {deals.seed} from {deals.first}"
    return f"{hashlib.sha256(deals.decks.tobytes()).hexdigest()[:32]} from {deals.first}"


def _line(deals: RandomDeals | Batch, scorecard: Scorecard) -> Line:
    columns = scorecard.games.view(np.uint8).reshape(-1, GAME.itemsize).T.tobytes()  # like bytes together pack best
    return {
        "version": FORMAT_VERSION,
        "deals": _name_of(deals),
        "games": len(scorecard.games),
        "sees": scorecard.sees,
        "faults": [[row, fault.kind, fault.message, fault.choices] for row, fault in scorecard.faults.items()],
        "stopped": scorecard.stopped,
        "seconds": round(scorecard.seconds, 6),
        "compiling": round(scorecard.compiling, 3),
        "failed_cells": scorecard.failed_cells,
        "columns": base64.b64encode(zlib.compress(columns)).decode(),
    }


def _scorecard(line: Line) -> Scorecard:
    columns = np.frombuffer(zlib.decompress(base64.b64decode(line["columns"])), np.uint8)
    games = columns.reshape(GAME.itemsize, -1).T.flatten().view(GAME)
    faults = {
        row: Fault(FailureKind(kind), message, [None if choice is None else Move(choice) for choice in choices])
        for row, kind, message, choices in line["faults"]
    }
    facts = {name: line[name] for name in ("stopped", "sees", "seconds", "compiling")}
    return Scorecard(games, faults=faults, failed_cells=tuple(line["failed_cells"]), is_reused=True, **facts)


def _first_games(scorecard: Scorecard, count: int) -> Scorecard:
    if len(scorecard.games) <= count:
        return scorecard
    faults = {row: fault for row, fault in scorecard.faults.items() if row < count}
    seconds = scorecard.seconds * count / len(scorecard.games)
    return replace(scorecard, games=scorecard.games[:count], faults=faults, stopped=None, seconds=seconds)


def _sealed(line: Line) -> bytes:
    """It begins with a line break too, in case the last write was cut short."""
    text = json.dumps(line, separators=(",", ":")).encode()
    return b"\n%08x %s\n" % (zlib.crc32(text), text)


def _lines_by_deals(file: Path) -> dict[str, list[Line]]:
    return map_reduce(_unsealed(file), lambda line: line["deals"])


def _unsealed(file: Path) -> Iterator[Line]:
    with suppress(OSError), file.open("rb") as lines:
        for line in lines:
            seal, _, text = line.rstrip(b"\n").partition(b" ")
            if text and seal == b"%08x" % zlib.crc32(text):
                yield json.loads(text)
