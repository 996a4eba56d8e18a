"""From a strategy's name to something that plays. This runs the strategy's own code."""

import difflib
import importlib
import importlib.util
import inspect
import random
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from osama.arena.entries.entry import ENTRY_FILE
from osama.arena.entries.zips import is_zip
from osama.arena.plugins.parameters import settings_for
from osama.arena.plugins.spec import GROUP, Spec, is_folder
from osama.errors import StrategyError
from osama.game.words import quoted


@dataclass(frozen=True)
class Strategy:
    """A function or class, with a value for each of its parameters."""

    source: Callable[..., Any]
    settings: Mapping[str, Any]

    @classmethod
    def of(cls, source: Any, typed: Mapping[str, str]) -> "Strategy":
        """Check a strategy's form and settings, and fill in the defaults."""
        if inspect.isclass(source) and not {"choose", "__call__"} & set(dir(source)):
            raise StrategyError("a class needs a method choose, or __call__")
        source = source if callable(source) else getattr(source, "choose", source)
        if not callable(source):
            raise StrategyError(f"a strategy is a function or a class, not {type(source).__name__}")
        return cls(source, settings_for(source, typed))

    @property
    def declared_sees(self) -> Any:
        """A number, or the name of a parameter."""
        inner = [getattr(self.source, name, None) for name in ("choose", "__call__", "func")]  # the last, of a partial
        return next((each.sees for each in (self.source, *inner) if each and hasattr(each, "sees")), 0)

    @cached_property
    def sees(self) -> int:
        """How many next cards it sees."""
        declared = self.declared_sees
        cards = self.settings.get(declared) if isinstance(declared, str) else declared
        if type(cards) is not int or cards < 0:
            raise StrategyError(f"sees must be a number of cards, not {declared!r}")
        return cards

    def with_settings(self, settings: Mapping[str, Any] | None) -> "Strategy":
        return Strategy(self.source, {**self.settings, **(settings or {})})

    def for_one_game(self, stream: int) -> Callable[..., Any]:
        """What to call with each view of a game that has this stream. A class gives a new instance."""
        seed_generators(stream)
        if isinstance(self.source, type):
            player: Any = self.source(**self.settings)
            return player if callable(player) else player.choose  # type: ignore[no-any-return]
        return (lambda view: self.source(view, **self.settings)) if self.settings else self.source


def seed_generators(stream: int) -> None:
    """So that a strategy which uses Python's or NumPy's generator can be replayed too."""
    random.seed(stream)
    np.random.seed(stream % 2**32)


def find(spec: Spec, is_loose: bool = False) -> Any:
    """Import what a spec names. A loose entry's neighbours come after the libraries, and any other's before them."""
    if is_folder(spec.target):
        raise StrategyError(f"this folder has no {ENTRY_FILE}; name one of its entries, as in FOLDER/:NAME")
    if spec.file:
        path, name = spec.file
        module = _import_file(path, is_loose)
    elif ":" in spec.target:
        package, _, name = spec.target.partition(":")
        try:
            module = importlib.import_module(package)
        except ModuleNotFoundError as error:
            if not f"{package}.".startswith(f"{error.name}."):
                raise
            raise StrategyError(f"there is no module {quoted(package)}; parameters are given like peek:k=3") from None
    else:
        return _find_installed(spec.target)
    if not hasattr(module, name):
        raise StrategyError(f"there is nothing called {quoted(name)} in it")
    return getattr(module, name)


def _find_installed(name: str) -> Any:
    entries = entry_points(group=GROUP)
    if name in entries.names:
        return entries[name].load()
    if is_zip(name):
        raise StrategyError("there is no such file")
    near = "".join(f"did you mean {match}? " for match in difflib.get_close_matches(name, entries.names, 1))
    raise StrategyError(f"no such strategy is installed; {near}`osama strategies` lists them, or give FILE.py:NAME")


def _import_file(path: Path, is_loose: bool) -> Any:
    if not path.is_file():
        raise StrategyError("there is no such file")
    is_taken = path.stem in sys.modules or (is_loose and _is_installed(path.stem))
    name = f"{path.stem}_plugin" if is_taken else path.stem
    sys.path.insert(len(sys.path) if is_loose else 0, str(path.resolve().parent))
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None  # noqa: PT018
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_installed(module: str) -> bool:
    return module.isidentifier() and importlib.util.find_spec(module) is not None
