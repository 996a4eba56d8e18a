"""The positions that a strategy meets, with what it did and what each action was worth, as data to learn from."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from osama.arena.entries.folder import Folders
from osama.arena.failures import Failure, failures_of
from osama.arena.hosting.player import Player, hosting
from osama.arena.hosting.scorecard import GameChunk
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin, StrategyLike
from osama.arena.terms import Terms
from osama.batch.records import Format
from osama.batch.runner import Advance, BatchTask, run
from osama.blind.estimates import estimate
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON
from osama.engine.files import write_whole
from osama.engine.kernels import Flags
from osama.engine.many_games import ManyGames
from osama.engine.packed_rows import Small
from osama.engine.views import Rngs, Views, stacked
from osama.errors import LimitError, MalformedError, OsamaError, StrategyError
from osama.game.defaults import FIRST_TRAINING_GAME, GAMES, MAX_PASSES, MEMORY, SEED, TIME_LIMIT
from osama.game.rules import STANDARD, Rules
from osama.game.words import printable

FORMAT_VERSION = 1
MOST_POSITIONS = 20_000_000

_GAMES_A_CHUNK, _ROWS_AT_ONCE = 1000, 100_000
_VIEW_ARRAYS = "lineup", "unseen", "upcoming", "stock_size", "pass_number", "action_mask"


@dataclass(frozen=True, repr=False, eq=False)
class Positions:
    """A row for each time that a strategy was asked, in the order of the games."""

    views: Views
    action: Small  # the strategy's
    chances: Small  # of winning the pass after each action, as `estimate` gives them
    game: Small  # its number, which `replay` takes
    left_at_end: Small  # the cards that this pass left
    won: Flags  # was this pass won?

    def __len__(self) -> int:
        return len(self.views)

    def __repr__(self) -> str:
        return f"<Positions: {len(self):,} from {len(np.unique(self.game)):,} games>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file of plain arrays, which `numpy.load` reads too."""
        content, rules = io.BytesIO(), self.views.rules
        whole: dict[str, Any] = {"version": FORMAT_VERSION, "targets": rules.targets, "jokers": rules.jokers}
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for name, array in (whole | {name: getattr(self, name) for name in _LABELS}).items():
                _write(archive, name, [np.asarray(array)], np.shape(array)[:1])
            for name in _VIEW_ARRAYS:  # a part at a time, since they are several times the size of the views
                parts = (getattr(self.views[rows], name) for rows in _in_parts(len(self)))
                _write(archive, name, parts, (len(self),))
        write_whole(Path(path), content.getvalue())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Positions":
        """Read what `save` wrote. Raises MalformedError if it is something else."""
        try:
            with np.load(path, allow_pickle=False) as stored:
                if stored["version"] != FORMAT_VERSION:
                    raise ValueError(f"its version is {stored['version']}, and this program reads {FORMAT_VERSION}")
                rules = Rules(bool(stored["jokers"]), tuple(stored["targets"].tolist()))
                return cls(_views_in(stored, rules), *(stored[name] for name in _LABELS))
        except (KeyError, ValueError, TypeError, EOFError, BadZipFile, OsamaError) as error:
            raise MalformedError(f"{printable(str(path))}: not a file from `osama positions`: {error}") from None


_LABELS = [field.name for field in fields(Positions)][1:]


def _in_parts(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, max(count, 1), _ROWS_AT_ONCE)]


def _write(archive: ZipFile, name: str, parts: Iterable[Small], rows: tuple[int, ...]) -> None:
    """One array of an .npz file, from its parts."""
    with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
        for number, part in enumerate(parts):
            if number == 0:
                header = {"descr": part.dtype.str, "fortran_order": False, "shape": rows + part.shape[1:]}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(part.tobytes())


def _views_in(stored: Any, rules: Rules) -> Views:
    lineup, unseen, passes, upcoming = (stored[name] for name in ("lineup", "unseen", "pass_number", "upcoming"))
    if not len(lineup) == len(unseen) == len(passes) == len(upcoming):
        raise ValueError("its arrays differ in length")
    pile = _Pile()
    for rows in _in_parts(len(lineup)):
        pile.add_views(Views.from_arrays(lineup[rows], unseen[rows], passes[rows], upcoming[rows], rules))
    del lineup, unseen, passes, upcoming
    return pile.views(rules)


class _Pile:
    """Arrays that grow in place. Joining their parts at the end would take twice the memory."""

    def __init__(self) -> None:
        self.count = 0
        self._bytes: dict[str, bytearray] = defaultdict(bytearray)
        self._types: dict[str, Any] = {}
        self._upcoming: list[Small] = []  # an entry may see more cards in one chunk than in another

    def add(self, name: str, part: Small) -> None:
        self._bytes[name] += part.tobytes()
        self._types[name] = np.dtype((part.dtype, part.shape[1:]))

    def add_views(self, views: Views) -> None:
        self.add("rows", views._rows)
        self.add("pass_number", views.pass_number)
        self._upcoming.append(views.upcoming)
        self.count += len(views)

    def array(self, name: str) -> Small:
        return np.frombuffer(self._bytes[name], self._types[name])

    def views(self, rules: Rules) -> Views:
        """With streams that owe nothing to any game, so that they are the same when loaded from a file."""
        upcoming = stacked(self._upcoming)
        return Views(self.array("rows"), self.array("pass_number"), upcoming, rules, Rngs.unseeded(self.count))


def positions(
    strategy: StrategyLike,
    games: int = GAMES,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    depth: int = 1,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    watch: Callable[[Advance], None] | None = None,
) -> Positions:
    """Play games that `compare` never plays, and label each view by an estimate that looks `depth` cards deep.

    Raises StrategyError if the strategy fails in a game, and LimitError past 20 million positions.
    """
    refuse_while_loading("positions", may_train=True)
    if games < 1 or depth < 0:
        raise MalformedError("positions come from at least one game, and are labelled at a depth of 0 or more")
    if games > MOST_POSITIONS // 10:  # a first pass alone has about seventeen
        raise _too_many()
    deals = RandomDeals(games, seed, rules or STANDARD, FIRST_TRAINING_GAME)
    terms = Terms.of(deals, seed, max_passes, time_limit)
    with hosting(Plugin.of(strategy, Folders(trust, memory, shared)), deals.rules) as player:
        pile = run(_Gather(player, terms, depth), deals, None, jobs=jobs, watch=watch).tally
    return Positions(pile.views(deals.rules), *map(pile.array, _LABELS))


class _Gather(BatchTask[Positions | Failure, _Pile]):
    def __init__(self, player: Player, terms: Terms, depth: int) -> None:
        self._player, self._terms, self._depth = player, terms, depth

    def chunk_size(self, remote: bool) -> int:
        return max(1, _GAMES_A_CHUNK * MAX_PASSES // max(MAX_PASSES, self._terms.max_passes))  # for the log's sake

    def options(self) -> dict[str, Any]:
        return {"command": "positions"}

    def new_tally(self) -> _Pile:
        return _Pile()

    def work(self, batch: Batch, format: Format | None) -> Positions | Failure:
        chunk = self._terms.chunk(batch)._replace(keeps_choices=True)
        scorecard = self._player.play(chunk)
        if scorecard.faults:
            return failures_of(self._player, self._terms, batch, scorecard.faults)[0]
        views, action, seat = _played_again(chunk, scorecard.log, scorecard.sees)
        # A pass leaves what its last choice did, since no card goes without a choice.
        left = views.cards_left - 3 * (action != DEAL_ON)
        is_last = np.append((np.diff(seat) != 0) | (np.diff(views.pass_number) != 0), True)[: len(seat)]
        left_at_end = left[is_last][np.cumsum(is_last) - is_last]
        chances = estimate(views, self._depth, deepen=False).chance.astype(np.float32)
        return Positions(views, action, chances, chunk.numbers[seat], left_at_end, left_at_end == chunk.rules.goal)

    def collect(self, result: Positions | Failure, tally: _Pile) -> bytes:
        if isinstance(result, Failure):
            raise StrategyError(f"{printable(self._player.name)} failed in game {result.game}:\n{result}")
        tally.add_views(result.views)
        for name in _LABELS:
            tally.add(name, getattr(result, name))
        if tally.count > MOST_POSITIONS:
            raise _too_many()
        return b""


def _played_again(chunk: GameChunk, log: Small, sees: int) -> tuple[Views, Small, Small]:
    """Each view that a chunk's log leads through, with its action and its game's row, in the order of the games."""
    count = len(chunk.decks)
    games = ManyGames(count, chunk.rules, chunk.max_passes, sees)
    games.begin(np.arange(count), np.full(count, chunk.seed), chunk.numbers, chunk.decks)
    seats = games.playing()
    views, actions, rows = [games.views(seats[:0])], [log[:0, 0]], [seats[:0]]
    for turn in range(log.shape[1]):
        if not len(seats):
            break
        views.append(games.views(seats))
        actions.append(log[seats, turn])
        rows.append(seats)
        games.act(seats, actions[-1].astype(np.int64))
        seats = games.playing()
    row = np.concatenate(rows)
    order = np.argsort(row, kind="stable")
    return Views.concatenate(views)[order], np.concatenate(actions)[order].astype(np.int64), row[order]


def _too_many() -> LimitError:
    return LimitError(f"one run gives at most {MOST_POSITIONS:,} positions; for more, run it with several seeds")
