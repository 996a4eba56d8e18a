"""Loading a strategy into a process that will fork for each chunk. A host and an entry's sandbox both do it so."""

import gc
import io
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numba
import psutil

import osama
from osama.arena.hosting.loops import load_kernels, prepare
from osama.arena.plugins.decorators import Batched, Compiled
from osama.arena.plugins.fingerprint import Sources
from osama.arena.plugins.loading import Strategy, seed_generators, while_loading
from osama.arena.plugins.parameters import Range, ranges_of
from osama.arena.plugins.plugin import Spec
from osama.engine.kernels import may_compile_strategies
from osama.engine.view import View
from osama.game.cards import Card
from osama.game.position import Position
from osama.game.rules import Rules
from osama.game.words import listed

SECONDS_TO_IMPORT = 60

_CELLS_LISTED = 12


class Loaded(NamedTuple):
    sees: int
    is_compiled: bool = False
    is_batched: bool = False
    ranges: Mapping[str, Range] = {}  # of the parameters that were not given
    settings: Mapping[str, Any] = {}  # of those
    sees_by: str | None = None  # the one of those that says how many cards it sees
    has_threads: bool = False  # that a fork would lack
    sources: Sources | None = None  # an entry has its copy instead
    printed: str = ""  # as it loaded, if its prints are kept
    failed_cells: tuple[str, ...] = ()  # of a notebook, each with its first error

    @classmethod
    def of(cls, strategy: Strategy, spec: Spec, rules: Rules) -> "Loaded":
        ranges = {name: each for name, each in ranges_of(strategy.source).items() if name not in spec.settings}
        return cls(
            sees=min(strategy.sees, len(rules.deck)),
            is_compiled=isinstance(strategy.source, Compiled) and may_compile_strategies(),
            is_batched=isinstance(strategy.source, Batched),
            ranges=ranges,
            settings={name: strategy.settings[name] for name in ranges},
            sees_by=strategy.declared_sees if strategy.declared_sees in ranges else None,
        )

    def sees_with(self, settings: Mapping[str, Any] | None) -> int:
        """How many cards it sees if some of its parameters have these values."""
        return int((settings or {}).get(self.sees_by or "", self.sees))


def on_failed_cells(cells: Sequence[str]) -> str:
    """A sentence, or nothing if there are none."""
    return f"Code cell{'s' * (len(cells) > 1)} {listed(cells, most=_CELLS_LISTED)} failed." if cells else ""


def print_in(encoding: str) -> None:
    """No character that a strategy prints may raise an error, whatever the system's own encoding lacks."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]


class Running(NamedTuple):
    """A strategy that has been loaded into this process."""

    strategy: Strategy
    loaded: Loaded
    compiled: Any  # what `compile_it` made of it, if it is compiled
    files: list[io.IOBase]  # that it left open

    def flush(self) -> None:
        """Before a fork ends, which it does abruptly."""
        flush([sys.stdout, *self.files, *open_files()])


def load(
    run_it: Callable[[], tuple[Any, bytes]], spec: Spec, rules: Rules, compile_it: Callable[[Strategy], Any]
) -> Running:
    """Load a strategy, and all that its games will need. `run_it` runs its file, and gives it and its code."""
    sys.dont_write_bytecode = True  # a file edited twice in one second would run from stale bytecode
    seed_generators(0)  # for whatever the strategy draws as it is imported
    usual = gc.get_threshold()
    gc.set_threshold(100_000)  # importing and compiling make many objects, and little garbage
    gc.freeze()  # which leaves only newer objects to be looked through for open files
    gc.enable()

    with while_loading():
        source, code = run_it()
    strategy = Strategy.of(source, spec.settings)
    loaded = Loaded.of(strategy, spec, rules)
    compiled = compile_it(strategy) if loaded.is_compiled else None
    if not loaded.is_compiled:
        prepare(rules)
        if loaded.is_batched:
            load_kernels(rules, strategy.sees)
        else:
            _rehearse(code, rules)

    flush(files := open_files())
    gc.freeze()
    gc.set_threshold(*usual)
    return Running(strategy, loaded._replace(has_threads=_has_threads()), compiled, files)


def open_files() -> list[io.IOBase]:
    """A strategy's process ends abruptly, so these are flushed for it."""
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)]


def flush(files: list[Any]) -> None:
    for file in files:
        with suppress(ValueError, OSError):
            file.flush()


def _has_threads() -> bool:
    """Does this process have threads, or a pool for them, that a fork would leave behind?"""
    with suppress(ValueError):  # Numba has no pool
        if numba.threading_layer() == "omp":  # which refuses to run in a fork, even with one thread
            return True
    return bool(psutil.Process().num_threads() > 1)


_CALLS: dict[bytes, Callable[[View], object]] = {
    b"network_chance": lambda view: osama.network_chance(view),
    b"estimate": lambda view: osama.estimate(view),
    b"exact_chance": lambda view: osama.exact_chance(view),
    b"chance_after": lambda view: osama.chance_after(view, None),
    b"best_line": lambda view: osama.best_line(view.sample()),
    b"RuleCard": lambda view: osama.RuleCard.shipped(view.rules).objection(view.composition),
}


def _rehearse(code: bytes, rules: Rules) -> None:
    """Call those of our functions that a plain strategy's code mentions, or each chunk would have to load them again.

    A wrong guess costs only time: none of the strategy's own code is run, and no answer depends on an earlier call.
    """
    lineup, stock = rules.triplets[0], (*rules.triplets[-1], *filter(None, [rules.osama]))
    view = View.of(Position(tuple(map(Card, lineup)), tuple(map(Card, stock)), len(rules.deck) - len(stock), rules))
    for name, call in _CALLS.items():
        if re.search(rb"osama\b.*\b%s\b" % name, code):  # as in a call, an import, or a pickle of either
            call(view)
