"""From a strategy's name to something that plays. This runs the strategy's own code."""

import difflib
import importlib
import importlib.util
import inspect
import os
import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from osama.arena.entries.entry import ENTRY_FILE, Found
from osama.arena.entries.files import is_archive
from osama.arena.entries.finding import class_or_instance
from osama.arena.plugins.parameters import Parameter, parameters_of, settings_for
from osama.arena.plugins.plugin import GROUP, Spec, is_folder
from osama.errors import StrategyError
from osama.game.words import quoted

_LOADS_UNDER_WAY = "OSAMA_LOADING"
"""Counts the strategies that are loading, one within another. It is in the environment, for a command that one runs."""
_RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]*(\.+)", re.MULTILINE)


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


@contextmanager
def while_loading() -> Iterator[None]:
    before = os.environ.get(_LOADS_UNDER_WAY, "")
    os.environ[_LOADS_UNDER_WAY] = f"{before}+"
    try:
        yield
    finally:
        os.environ[_LOADS_UNDER_WAY] = before


def refuse_while_loading(name: str, may_train: bool = False) -> None:
    """A file that judges itself would be loaded without end. What `may_train` a strategy is refused one load later."""
    if len(os.environ.get(_LOADS_UNDER_WAY, "")) > may_train:
        raise StrategyError(
            f'{name} cannot run while a strategy is loading. In a file, put the call under `if __name__ == "__main__":`'
        )


def find(spec: Spec) -> Any:
    """Import what a spec names."""
    if is_folder(spec.target):
        raise StrategyError(f"this folder has no {ENTRY_FILE}; name one of its entries, as in FOLDER/:NAME")
    if spec.file:
        path, name = spec.file
        module = _import_file(path)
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
    return _named(name, module)


def find_in_entry(found: Found, on_cell: Callable[[int], None], on_failure: Callable[[BaseException], None]) -> Any:
    """Run an entry's code, in its copy. For a notebook, see `run_notebook`."""
    main = Path(found.main_name).resolve()
    sys.path.append(str(main.parents[found.main.count("/") + 1]))  # since the submission may itself be a package
    if found.is_notebook:
        from osama.arena.entries.notebooks import run_notebook

        sys.path.insert(0, str(main.parent))
        module = run_notebook(main.read_bytes(), on_cell, on_failure)
        module = _import_written(main.parent / found.written) if found.written else module
    else:
        _stand_in_for_main(main)
        module = _import_from_package(main) if _RELATIVE_IMPORT.search(main.read_bytes()) else _import_file(main)
    source = _named(found.attribute, module)
    if found.attribute != "choose" and isinstance(source, type):
        for name, value in vars(module).items():
            if issubclass(type(value), source):
                raise class_or_instance(found.attribute, name)
    return source


def _named(name: str, module: ModuleType) -> Any:
    if not hasattr(module, name):
        raise StrategyError(f"there is nothing called {quoted(name)} in it")
    return getattr(module, name)


def _find_installed(name: str) -> Any:
    entries = entry_points(group=GROUP)
    if name in entries.names:
        return entries[name].load()
    if is_archive(name):
        raise StrategyError("there is no such file")
    near = "".join(f"did you mean {match}? " for match in difflib.get_close_matches(name, entries.names, 1))
    raise StrategyError(f"no such strategy is installed; {near}`osama strategies` lists them, or give FILE.py:NAME")


def _import_file(path: Path) -> ModuleType:
    """Its neighbours come before the libraries, as when it is run, unless it would then hide a library itself."""
    if not path.is_file():
        raise StrategyError("there is no such file")
    path = path.resolve()
    is_taken = _is_taken(path.stem, path)
    sys.path.insert(len(sys.path) if is_taken and path.stem not in sys.modules else 0, str(path.parent))
    return _run(importlib.util.spec_from_file_location(f"{path.stem}_plugin" if is_taken else path.stem, path))


def _import_from_package(path: Path) -> ModuleType:
    """For a file with relative imports. Its package takes in as many folders above it as those need."""
    top = path.parents[min(max(map(len, _RELATIVE_IMPORT.findall(path.read_bytes()))), len(path.parents) - 1) - 1]
    while (top.parent / "__init__.py").is_file():
        top = top.parent
    sys.path.insert(0, str(path.parent))
    name = top.name if top.name.isidentifier() and not _is_taken(top.name, top.parent) else "its_package"
    if (top / "__init__.py").is_file():
        _run(importlib.util.spec_from_file_location(name, top / "__init__.py"))
    else:
        package = ModuleSpec(name, None, is_package=True)
        package.submodule_search_locations = [str(top)]
        _run(package)
    return importlib.import_module(".".join([name, *path.relative_to(top).with_suffix("").parts]))


def _import_written(path: Path) -> ModuleType:
    """If the notebook has imported it, the notebook may have trained it too."""
    module = sys.modules.get(path.stem)
    return module if module and vars(module).get("__file__") == str(path) else _import_file(path)


def _run(spec: ModuleSpec | None) -> ModuleType:
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    assert spec.loader
    spec.loader.exec_module(module)
    return module


def _is_taken(name: str, own: Path) -> bool:
    """Is there a module of this name already, other than the one that lies at or in `own`?"""
    if name in sys.modules:
        return True
    other = importlib.util.find_spec(name) if name.isidentifier() else None
    return bool(other and other.origin and not Path(other.origin).resolve().is_relative_to(own))


def _stand_in_for_main(file: Path) -> None:
    """A pickle that its author's script saved looks for its classes in `__main__`. So that leads to their modules."""

    def among_its_own(name: str) -> Any:
        modules = [vars(each) for each in [*sys.modules.values()] if isinstance(each, ModuleType)]
        own = [each for each in modules if Path(each.get("__file__") or "").is_relative_to(file.parent)]
        for names in sorted(own, key=lambda each: each["__file__"] != str(file)):
            if name in names and not name.startswith("__"):
                return names[name]
        raise AttributeError(name)

    vars(sys.modules["__main__"])["__getattr__"] = among_its_own


_ABOUT = re.compile(r"(?:^|(?<=\. ))`(\w+)`.*?\.(?= |$)")


class Installed(NamedTuple):
    """An entry in the list of installed strategies. One that cannot be loaded says why in its summary."""

    name: str
    summary: str
    sees: int | None
    parameters: dict[str, Parameter]
    about: Mapping[str, str] = {}  # for a parameter, the sentence of the docstring that begins with `its name`


def installed_strategies() -> list[Installed]:
    """All the strategies registered in the entry-point group `osama.strategies`."""
    found = []
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            with redirect_stdout(sys.stderr):
                source = entry.load()
            summary, _, rest = (inspect.getdoc(source) or "").partition("\n")
            about = {match[1]: match[0] for match in _ABOUT.finditer(" ".join(rest.split()))}
            found.append(Installed(entry.name, summary, Strategy.of(source, {}).sees, parameters_of(source), about))
        except (Exception, SystemExit) as error:
            found.append(Installed(entry.name, f"Cannot be loaded: {error}", None, {}))
    return found
