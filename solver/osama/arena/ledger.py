"""A folder that keeps each strategy's games, so that none is played twice. docs/contests.md has its format.

    LEDGER/<account>/<version>.games

An *account* is one strategy as it was asked for, on one set of terms, with one installation of our code and of
Python's libraries, and for a loose entry one list of the names beside it.
A *version* is one state of the files that the strategy depends on. Its first line lists those
files, and each later line is a scorecard. Lines are only ever added, each with one write and its own checksum. So
two runs can share a file, and a line that a crash or a full disk spoiled costs only its own games.
"""

import base64
import hashlib
import json
import logging
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from osama.arena.entries import names_shared_in
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.inputs import Inputs
from osama.arena.hosting.rounds import FailureKind, Fault
from osama.arena.hosting.sources import Sources
from osama.arena.outputs import Outputs
from osama.arena.scorecards import GAME, NOT_RATED, Scorecard
from osama.arena.terms import Terms
from osama.batch.build_id import build_id
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.errors import OutputError
from osama.game.rules import Move
from osama.game.words import printable

FORMAT_VERSION = 1


class Ledger:
    def __init__(self, folder: Path, terms: Terms, outputs: Outputs) -> None:
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{printable(str(folder))}: a ledger is a folder, and this is a file")
        self._folder, self._terms, self._has_warned = folder, terms, False
        self._installation = _installation()
        self._names_shared_in = cache(partial(names_shared_in, outputs=outputs))

    def account_of(self, player: HostedStrategy) -> "Account":
        terms = self._terms
        played_on = str(terms.rules), terms.seed, terms.max_passes, terms.time_limit
        # A loose entry can learn that a file is there without opening it.
        beside = self._names_shared_in(player.shared_folder) if player.shared_folder else []
        key = [player.identity, beside, played_on, build_id(), self._installation]
        return Account(self, self._folder / _hashed(key))

    def write(self, file: Path, heading: dict[str, Any], line: dict[str, Any]) -> None:
        """Add a line to a version's file. If it cannot be written, the run goes on without it."""
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab", buffering=0) as stream:
                stream.write(_sealed(heading) + _sealed(line) if heading else _sealed(line))
        except OSError as error:
            if not self._has_warned:
                where = printable(str(self._folder))
                logging.getLogger("osama").warning("%s: %s. Some games will not be kept.", where, error.strerror)
            self._has_warned = True


class Account:
    """The games of one strategy that still count, and the place to add more."""

    def __init__(self, ledger: Ledger, folder: Path) -> None:
        self._ledger, self._folder = ledger, folder
        self._headings: dict[Path, dict[str, Any]] = {}
        self._lines: dict[str, list[tuple[dict[str, Any], Inputs]]] = {}  # by their deals
        for file in sorted(folder.glob("*.games")):
            with suppress(OSError):
                self._read(file)

    def introduce(self, player: HostedStrategy) -> bool:
        """Tell the player what loading it would, if that is known, so that it need not be loaded."""
        for heading in self._headings.values():
            named = [Path(name) for name in heading["named"]]
            sources = Sources({}, named, heading["digest"], heading["release_digest"], heading["is_built_in"])
            player.know(heading["sees"], sources)
            return True
        return False

    def find(self, deals: RandomDeals | Batch, is_rated: NDArray[np.bool_]) -> Scorecard | None:
        """The scorecard that playing these games would give, if it is here with the luck of those to be rated."""
        for line, inputs in self._lines.get(_name_of(deals), []):
            is_too_short = line["games"] < len(is_rated) and not line["stopped"]
            # A batched strategy's games are played together, and so may go differently if there are fewer.
            if is_too_short or line["batched_with"] not in (None, len(is_rated)):
                continue
            card = _first_games(_card(line, inputs), len(is_rated))
            if not (card.games["luck"][is_rated[: len(card.games)]] == NOT_RATED).any():
                return card
        return None

    def add(self, player: HostedStrategy, deals: RandomDeals | Batch, games: int, card: Scorecard) -> None:
        """Keep the scorecard of a chunk with so many games, unless the machine may have had a part in it."""
        if card.inputs is None or any(fault.may_not_recur for fault in card.faults.values()):
            return
        sources = player.sources
        heading = {
            "version": FORMAT_VERSION,
            "sees": player.sees,
            "digest": sources.digest,
            "release_digest": sources.release_digest,
            "named": [str(path) for path in sources.named],
            "is_built_in": sources.is_built_in,
            "inputs": vars(card.inputs),
        }
        file = self._folder / f"{_hashed(heading)}.games"
        self._ledger.write(
            file,
            {} if file in self._headings else heading,
            _line(deals, card) | {"batched_with": games if player.is_batched else None},
        )
        self._headings[file] = heading

    def _read(self, file: Path) -> None:
        """Take in a version's scorecards, if its files are as they were. A damaged heading is written again later."""
        inputs = None
        for line in _unsealed(file):
            if "version" not in line:
                if inputs:
                    self._lines.setdefault(line["deals"], []).append((line, inputs))
            elif not inputs:
                if line["version"] != FORMAT_VERSION or (inputs := Inputs(**line["inputs"])).changed():
                    return
                self._headings[file] = line


def _name_of(deals: RandomDeals | Batch) -> str:
    """The same for chunks that begin with the same game, if they are random; otherwise for the same cards."""
    if isinstance(deals, RandomDeals):
        return f"seed {deals.seed} from {deals.first}"
    return f"{hashlib.sha256(deals.decks.tobytes()).hexdigest()[:32]} from {deals.first}"


def _line(deals: RandomDeals | Batch, card: Scorecard) -> dict[str, Any]:
    columns = card.games.view(np.uint8).reshape(-1, GAME.itemsize).T.tobytes()  # like bytes together pack best
    return {
        "deals": _name_of(deals),
        "games": len(card.games),
        "faults": [[row, fault.kind, fault.message, fault.choices] for row, fault in card.faults.items()],
        "stopped": card.stopped,
        "trace": card.trace,
        "seconds": round(card.seconds, 6),
        "columns": base64.b85encode(zlib.compress(columns)).decode(),
    }


def _card(line: dict[str, Any], inputs: Inputs) -> Scorecard:
    columns = np.frombuffer(zlib.decompress(base64.b85decode(line["columns"])), np.uint8)
    games = np.frombuffer(columns.reshape(GAME.itemsize, -1).T.tobytes(), GAME)
    faults = {
        row: Fault(FailureKind(kind), message, [None if choice is None else Move(choice) for choice in choices])
        for row, kind, message, choices in line["faults"]
    }
    return Scorecard(games, faults, line["stopped"], line["trace"], line["seconds"], inputs, is_reused=True)


def _first_games(card: Scorecard, count: int) -> Scorecard:
    if len(card.games) <= count:
        return card
    faults = {row: fault for row, fault in card.faults.items() if row < count}
    seconds = card.seconds * count / len(card.games)
    return replace(card, games=card.games[:count], faults=faults, stopped=None, seconds=seconds)


def _sealed(line: dict[str, Any]) -> bytes:
    """It begins with a line break too, in case the last write was cut short."""
    text = json.dumps(line, separators=(",", ":")).encode()
    return b"\n%08x %s\n" % (zlib.crc32(text), text)


def _unsealed(file: Path) -> Iterator[dict[str, Any]]:
    with file.open("rb") as lines:
        for line in lines:
            seal, _, text = line.rstrip(b"\n").partition(b" ")
            if text and seal == b"%08x" % zlib.crc32(text):
                yield json.loads(text)


def _hashed(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _installation() -> list[str]:
    """Python's version, and the name and version of each library that it can import."""
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    return [sys.version, *sorted(name for each in folders for name in os.listdir(each) if name.endswith("-info"))]
