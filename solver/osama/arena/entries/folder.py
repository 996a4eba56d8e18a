"""The entries in a folder: each .py file that defines `choose`, and each subfolder that has a strategy.py or .sh."""

import os
import stat
import symtable
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib.util import decode_source
from pathlib import Path

from osama.arena.entries.bundle import Bundle
from osama.arena.entries.confinement import Confinement
from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE, Entry
from osama.arena.entries.outputs import is_output
from osama.errors import LimitError, StrategyError
from osama.game.words import listed, printable, quoted

_MADE_BY_TOOLS = {"__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}


class Folder:
    """A contest's folder. It is listed once, and what its loose entries share is read once."""

    def __init__(self, text: str, confinement: Confinement) -> None:
        self._text, self._path = text, Path(text)
        self._secrets, self._confinement = confinement.secrets, confinement.hiding([text])

    def names(self) -> list[tuple[str, str]]:
        """Each entry's label, and its name as a strategy, in order. Raises StrategyError if there are none."""
        if not self._entries:
            raise StrategyError(
                f"{printable(self._text)}: it has no entries; an entry is a .py file that defines choose, or a folder"
                f" with a {ENTRY_FILE} or a {PROGRAM_FILE}"
            )
        return [(_label(path), os.path.join(self._text, f":{path.name}")) for path in self._entries]

    def passed_over(self) -> list[str]:
        """The other .py files and subfolders, in case one was meant as an entry."""
        return [str(path) for path in self._others if _could_be_entry(path) and not _holds_only_output(path)]

    def entry(self, name: str) -> Entry:
        """The entry in one of its files or subfolders."""
        path = self._path / name
        is_loose = not path.is_dir()
        if is_loose and path.suffix != ".py" and name != PROGRAM_FILE:
            raise StrategyError(f"{quoted(str(path))} is neither a folder with a {ENTRY_FILE} nor a .py file")
        entry = Entry(name if is_loose else main_file_in(path) or ENTRY_FILE, self._confinement, is_loose=is_loose)
        try:
            if not is_loose:
                return replace(entry, bundles=(Bundle(self._own_files(path)),))
            rivals = frozenset(each.name.removesuffix(".py") for each in self._entries)
            return replace(entry, bundles=(self._shared, Bundle([(name, path)])), rivals=rivals)
        except OSError as error:
            return replace(entry, fault=f"{printable(Path(error.filename or name).name)}: {error.strerror or error}")
        except (LimitError, StrategyError) as error:
            return replace(entry, fault=f"{error}, with whatever lies beside it" if is_loose else str(error))

    def _own_files(self, folder: Path) -> Iterator[tuple[str, Path]]:
        """Its author made its links, and we follow them with the user's rights. So they may not lead just anywhere."""
        own, contest = folder.resolve(), self._path.resolve()
        for name, path in _files_in(folder):
            real = path.resolve()
            if not real.is_relative_to(own):
                is_private = path.is_file() and (is_output(real) or not path.stat().st_mode & stat.S_IROTH)
                if is_private or contest.is_relative_to(real) or self._is_secret(real) or self._is_of_an_entry(real):
                    raise StrategyError(f"{quoted(name)} is a link to something that is private")
            if not self._is_secret(real):
                yield name, path

    def _is_secret(self, real: Path) -> bool:
        return real in self._secrets

    def _is_of_an_entry(self, real: Path) -> bool:
        return any(map(real.is_relative_to, self._real_entries))

    @cached_property
    def _real_entries(self) -> list[Path]:
        return [path.resolve() for path in self._entries]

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
        return Bundle((name, path) for name, path in found if self._is_shared(path))

    def _is_shared(self, path: Path) -> bool:
        if not (path.is_file() and os.access(path, os.R_OK)) or is_output(real := path.resolve()):
            return False
        return not (self._is_secret(real) or self._is_of_an_entry(real))


class Folders:
    """Those of one run, whose entries are all confined alike."""

    def __init__(self, confinement: Confinement) -> None:
        self._opened = cache(partial(Folder, confinement=confinement))

    def open(self, text: str) -> Folder:
        return self._opened(os.path.join(text, ""))  # `class` and `class/` are one


def not_entered(passed_over: Sequence[str], most: int = 5) -> str:
    """A sentence on what was passed over."""
    return f"Not entered, for want of a choose or a {ENTRY_FILE}: {listed([*map(printable, passed_over)], most)}."


def main_file_in(folder: Path) -> str | None:
    """The name of the file that makes a folder an entry."""
    return next((name for name in (ENTRY_FILE, PROGRAM_FILE) if os.path.isfile(folder / name)), None)


def _label(path: Path) -> str:
    if path.is_dir():
        return path.name
    return path.absolute().parent.name if path.name in (ENTRY_FILE, PROGRAM_FILE) else path.stem


def _could_be_entry(path: Path) -> bool:
    return not path.name.startswith((".", "__")) and (os.path.isdir(path) or path.suffix == ".py")


def _is_entry(path: Path) -> bool:
    if not _could_be_entry(path):
        return path.name == PROGRAM_FILE and main_file_in(path.parent) == PROGRAM_FILE
    return bool(main_file_in(path)) if path.is_dir() else _defines_choose(path)


def _defines_choose(file: Path) -> bool:
    """A file that cannot be read as Python counts, so that it is listed with its error."""
    try:
        names = symtable.symtable(decode_source(file.read_bytes()), str(file), "exec").get_symbols()
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(name.get_name() == "choose" and (name.is_assigned() or name.is_imported()) for name in names)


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
