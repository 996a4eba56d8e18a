"""The entries in a folder: each .py file that defines `choose`, and each subfolder that has a strategy.py."""

import os
import symtable
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from osama.arena.entries.bundle import Bundle
from osama.arena.entries.entry import Entry
from osama.arena.entries.outputs import is_output
from osama.errors import LimitError, StrategyError
from osama.game.words import listed, printable, quoted

ENTRY_FILE = "strategy.py"

_MADE_BY_TOOLS = {"__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}


class Folder:
    """A contest's folder. It is listed once, and what its loose entries share is read once."""

    def __init__(self, text: str) -> None:
        self._text, self._path = text, Path(text)

    def names(self) -> list[tuple[str, str]]:
        """Each entry's label, and its name as a strategy, in order. Raises StrategyError if there are none."""
        if not self._entries:
            raise StrategyError(
                f"{printable(self._text)}: it has no entries; an entry is a .py file that defines choose, or a folder"
                f" with a {ENTRY_FILE}"
            )
        return [(_label(path), os.path.join(self._text, f":{path.name}")) for path in self._entries]

    def passed_over(self) -> list[str]:
        """The other .py files and subfolders, in case one was meant as an entry."""
        return [str(path) for path in self._others if _could_be_entry(path) and not _holds_only_output(path)]

    def entry(self, name: str) -> Entry:
        """The entry in one of its files or subfolders."""
        path = self._path / name
        is_loose = not path.is_dir()
        if is_loose and path.suffix != ".py":
            raise StrategyError(f"{quoted(str(path))} is neither a folder with a {ENTRY_FILE} nor a .py file")
        main = name if is_loose else ENTRY_FILE
        try:
            if not is_loose:
                return Entry(main, (Bundle(_files_in(path)),))
            rivals = frozenset(each.name.removesuffix(".py") for each in self._entries)
            return Entry(main, (self._shared, Bundle([(name, path)])), is_loose, rivals)
        except OSError as error:
            return Entry(main, fault=f"{printable(Path(error.filename or name).name)}: {error.strerror or error}")
        except LimitError as error:
            return Entry(main, fault=f"{error}, with whatever lies beside it" if is_loose else str(error))

    @cached_property
    def _listing(self) -> dict[Path, bool]:
        return {path: _is_entry(path) for path in sorted(self._path.iterdir())}

    @property
    def _entries(self) -> list[Path]:
        return [path for path, is_entry in self._listing.items() if is_entry]

    @property
    def _others(self) -> list[Path]:
        return [path for path, is_entry in self._listing.items() if not is_entry]

    @cached_property
    def _shared(self) -> Bundle:
        """The files beside the entries. A folder comes only with a file in it, as we may have made it ourselves."""
        around = frozenset([self._path.resolve()])
        found = (each for path in self._others for each in _with_contents(path.name, path, around))
        return Bundle((name, path) for name, path in found if _is_shared(path))


def not_entered(passed_over: Sequence[str], most: int = 5) -> str:
    """A sentence on what was passed over."""
    return f"Not entered, for want of a choose or a {ENTRY_FILE}: {listed([*map(printable, passed_over)], most)}."


def _label(path: Path) -> str:
    return path.name if path.is_dir() else path.absolute().parent.name if path.name == ENTRY_FILE else path.stem


def _could_be_entry(path: Path) -> bool:
    return not path.name.startswith((".", "__")) and (os.path.isdir(path) or path.suffix == ".py")


def _is_entry(path: Path) -> bool:
    if not _could_be_entry(path):
        return False
    return os.path.isfile(path / ENTRY_FILE) if path.is_dir() else _defines_choose(path)


def _defines_choose(file: Path) -> bool:
    """A file that cannot be read as Python counts, so that it is listed with its error."""
    try:
        names = symtable.symtable(decode_source(file.read_bytes()), str(file), "exec").get_symbols()
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(name.get_name() == "choose" and (name.is_assigned() or name.is_imported()) for name in names)


def _is_shared(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and not is_output(path)


def _holds_only_output(path: Path) -> bool:
    files = [file for _, file in _files_in(path) if file.is_file()] if path.is_dir() else []
    return bool(files) and all(map(is_output, files))


def _files_in(folder: Path, prefix: str = "", around: frozenset[Path] = frozenset()) -> Iterator[tuple[str, Path]]:
    """All that is in a folder or below it, by name. Links are followed, except back to a folder `around` it."""
    for path in sorted(folder.iterdir()):
        yield from _with_contents(prefix + path.name, path, around | {folder.resolve()})


def _with_contents(name: str, path: Path, around: frozenset[Path]) -> Iterator[tuple[str, Path]]:
    if path.name in _MADE_BY_TOOLS:
        return
    if os.path.isfile(path):
        yield name, path
    elif os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK) and path.resolve() not in around:
        yield name, path
        yield from _files_in(path, f"{name}/", around)
