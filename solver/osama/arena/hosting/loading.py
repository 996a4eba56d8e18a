"""From a strategy's name to something that plays."""

import difflib
import importlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from osama.arena.hosting.neighbours import ENTRY_FILE, names_an_entry, share_helpers
from osama.arena.hosting.parameters import Parameter, parameters_of, settings_for
from osama.errors import StrategyError
from osama.game.words import quoted

GROUP = "osama.strategies"
_SPEC = re.compile(r"(?P<target>.+?)(?:[:,(](?P<settings>\w+=.*?)\)?)?(?:#(?P<copy>[0-9]{1,3}))?", re.DOTALL)
_ENTRY = re.compile(r"(.*[/\\]):(.+)")
_ABOUT = re.compile(r"(?:^|(?<=\. ))`(\w+)`.*?\.(?= |$)")


class Spec(NamedTuple):
    """A strategy as written: `peek:k=3`, `mine.py:choose:limit=4,bold=True`, or `random#2` for a second copy."""

    target: str = ""
    settings: Mapping[str, str] = {}
    copy: int = 1
    is_loose: bool = False  # is it an entry that shares its folder with others?

    @classmethod
    def parse(cls, text: str) -> "Spec":
        if entry := _entry_beginning(text):  # whose name may look as if it had settings
            rest = cls.parse(f"entry{text.removeprefix(entry)}")
            return rest._replace(target=entry + rest.target.removeprefix("entry"))
        if not (match := _SPEC.fullmatch(text)):
            raise StrategyError("a strategy needs a name")
        pairs = re.findall(r"(\w+)=(.*?)(?:, ?(?=\w+=)|$)", match["settings"] or "")
        return cls(match["target"], dict(pairs), int(match["copy"] or 1))

    @property
    def file(self) -> tuple[Path, str] | None:
        """The path and the name in it, if the strategy is in a file."""
        match = re.fullmatch(r"(.+\.py)(?::(\w+))?", self.target)
        return (Path(match[1]), match[2] or "choose") if match else None

    def located(self) -> tuple["Spec", Path | None]:
        """An entry of a folder as a strategy in a file, and the folder that it runs in. Any other is as it was.

        `class/:bob.py` and `class/:alice` are entries of `class`. The second can also be written `class/alice`.
        """
        match = _ENTRY.fullmatch(self.target)
        path = Path(match[1], match[2]) if match else Path(self.target)
        if not (match or (is_folder(self.target) and (path / ENTRY_FILE).is_file())):
            return self, None
        file = (path / ENTRY_FILE if path.is_dir() else path).absolute()
        if file.suffix != ".py":
            raise StrategyError(f"{quoted(str(path))} is neither a folder with a {ENTRY_FILE} nor a .py file")
        return self._replace(target=f"{file}:choose", is_loose=not path.is_dir()), file.parent


def _entry_beginning(text: str) -> str | None:
    """The longest beginning of a strategy's name that is `FOLDER/:NAME` for something that exists."""
    for end in reversed([mark.start() for mark in re.finditer(r"[:,(#]|\Z", text)]):
        if (match := _ENTRY.fullmatch(text[:end])) and os.path.lexists(match[1] + match[2]):
            return match[0]
    return None


def is_folder(text: str) -> bool:
    """Does a strategy's name stand for a folder? An installed strategy comes before a folder of the same name."""
    return os.path.isdir(text) and text not in entry_points(group=GROUP).names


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

    def for_one_game(self) -> Callable[..., Any]:
        """What to call with each view. A class gives a new instance."""
        if inspect.isclass(self.source):
            player: Any = self.source(**self.settings)
            return player if callable(player) else player.choose  # type: ignore[no-any-return]
        return (lambda view: self.source(view, **self.settings)) if self.settings else self.source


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


def find(spec: Spec) -> Any:
    """Import what a spec names. This runs the strategy's module."""
    if is_folder(spec.target):
        raise StrategyError(f"this folder has no {ENTRY_FILE}; name one of its entries, as in FOLDER/:NAME")
    if spec.file:
        path, name = spec.file
        module = _import_file(path, spec.is_loose)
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


def is_built_in(spec: Spec) -> bool:
    """Does it name a strategy that comes with osama-solver?"""
    return any(
        entry.dist and entry.dist.name == "osama-solver" for entry in entry_points(group=GROUP, name=spec.target)
    )


def _find_installed(name: str) -> Any:
    entries = entry_points(group=GROUP)
    if name in entries.names:
        return entries[name].load()
    near = "".join(f"did you mean {match}? " for match in difflib.get_close_matches(name, entries.names, 1))
    raise StrategyError(f"no such strategy is installed; {near}`osama strategies` lists them, or give FILE.py:NAME")


def _import_file(path: Path, is_loose: bool) -> Any:
    if not path.is_file():
        raise StrategyError("there is no such file")
    folder, is_taken = path.resolve().parent, path.stem in sys.modules
    if is_loose:
        is_taken = is_taken or (path.stem.isidentifier() and importlib.util.find_spec(path.stem) is not None)
        share_helpers(folder)
    else:
        sys.path.insert(0, str(folder))
    name = f"{path.stem}_plugin" if is_taken else path.stem
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None  # noqa: PT018
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except ModuleNotFoundError as error:
        if is_loose and error.name and names_an_entry(error.name, folder):
            raise StrategyError(
                f"it imports {quoted(error.name)}, which is another entry; shared code goes in a file with no choose"
            ) from None
        raise
    return module
