"""The entries in a folder: each .py file that defines `choose`, and each subfolder that has a strategy.py."""

import os
import symtable
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from osama.arena.hosting.loading import ENTRY_FILE
from osama.errors import StrategyError
from osama.game.words import printable


class Entries(NamedTuple):
    strategies: list[tuple[str, str]]  # each one's label, and its name as a strategy
    passed_over: list[str]  # the other .py files and subfolders, in case one was meant as an entry


def entries_in(folder: str) -> Entries:
    """In order of name. Raises StrategyError if there are none."""
    found = Entries([], [])
    for path in sorted(Path(folder).iterdir()):
        if path.name.startswith((".", "__")) or not (path.is_dir() or path.suffix == ".py"):
            continue
        if not (os.path.isfile(path / ENTRY_FILE) if path.is_dir() else _defines_choose(path)):
            found.passed_over.append(str(path))
            continue
        label = path.name if path.is_dir() else path.absolute().parent.name if path.name == ENTRY_FILE else path.stem
        found.strategies.append((label, os.path.join(folder, f":{path.name}")))
    if not found.strategies:
        raise StrategyError(
            f"{printable(folder)}: it has no entries; an entry is a .py file that defines choose, or a folder with a"
            f" {ENTRY_FILE}"
        )
    return found


def _defines_choose(file: Path) -> bool:
    """A file that cannot be read as Python counts, so that it is listed with its error."""
    try:
        names = symtable.symtable(decode_source(file.read_bytes()), str(file), "exec").get_symbols()
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(name.get_name() == "choose" and (name.is_assigned() or name.is_imported()) for name in names)
