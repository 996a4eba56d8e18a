"""Run a strategy in the caller's own process, where a debugger can reach it."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_stack
from typing import Any, TextIO

import numpy as np

from osama.arena.hosting.loader import flush, open_files
from osama.arena.hosting.tracebacks import own_traceback
from osama.arena.plugins.loading import Strategy, find, seed_generators, while_loading
from osama.arena.plugins.plugin import Spec, StrategyLike, name_of
from osama.errors import StrategyError
from osama.game.words import printable


@contextmanager
def loaded_here(strategy: StrategyLike) -> Iterator[tuple[Strategy, int]]:
    """A strategy and its copy. Afterwards its file is forgotten, and the caller has its random numbers back."""
    spec = Spec.parse(strategy) if isinstance(strategy, str) else Spec()
    modules, path, bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    already_open = open_files()
    states = random.getstate(), np.random.get_state()
    try:
        seed_generators(0)
        sys.path.append("")
        sys.dont_write_bytecode = True
        yield _load(strategy, spec), spec.copy
    finally:
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        random.setstate(states[0])
        np.random.set_state(states[1])
        flush([file for file in open_files() if file not in already_open])
        if spec.file:
            _forget(set(sys.modules) - modules, spec.file[0].resolve().parent)


def _load(strategy: StrategyLike, spec: Spec) -> Strategy:
    try:
        with while_loading():
            return Strategy.of(find(spec) if isinstance(strategy, str) else strategy, spec.settings)
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, StrategyError) else f"\n{own_traceback(error)}"
        raise StrategyError(f"{printable(name_of(strategy))}: {cause}") from None


def _forget(names: set[str], folder: Path) -> None:
    """Drop a plugin's file and its neighbours, so that the next replay sees any edit."""
    for name in names:
        file = Path(vars(sys.modules[name]).get("__file__") or "")
        if folder in file.parents and "-packages" not in str(file) and not name.startswith("osama"):
            del sys.modules[name]


class PrintCatcher:
    """Stands in for standard output, and keeps what a strategy prints. What a debugger says goes through."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._text = stream, ""

    def write(self, text: str) -> int:
        if any(frame.f_globals.get("__name__") in ("bdb", "pdb") for frame, _ in walk_stack(None)):
            return self._stream.write(text)
        self._text += text
        return len(text)

    def take(self) -> str:
        text, self._text = self._text, ""
        return text

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
