"""The entries in a folder: each .py file that defines `choose`, and each subfolder that has a strategy.py."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from osama.arena.hosting.inputs import MADE_BY_TOOLS
from osama.arena.hosting.neighbours import ENTRY_FILE, could_be_entry, is_entry
from osama.arena.outputs import Outputs
from osama.errors import StrategyError
from osama.game.words import listed, printable


class Entries(NamedTuple):
    strategies: list[tuple[str, str]]  # each one's label, and its name as a strategy
    passed_over: list[str]  # the other .py files and subfolders, in case one was meant as an entry


def entries_in(folder: str) -> Entries:
    """In order of name. Raises StrategyError if there are none."""
    found = Entries([], [])
    for path in filter(could_be_entry, sorted(Path(folder).iterdir())):
        if not is_entry(path):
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


def not_entered(passed_over: Sequence[str], most: int = 5) -> str:
    """A sentence on what was passed over."""
    return f"Not entered, for want of a choose or a {ENTRY_FILE}: {listed([*map(printable, passed_over)], most)}."


def names_shared_in(folder: Path, outputs: Outputs) -> list[str]:
    """The path of all that is in a folder or below it, but for its entries, our outputs and tools' caches."""
    names, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        below = sorted({*folders, *files} - MADE_BY_TOOLS)
        real_parent, subfolders = os.path.realpath(parent), set(folders)
        folders.clear()
        if real_parent in visited:  # links can form a loop
            continue
        visited.add(real_parent)
        for name in below:
            path, real = Path(parent, name), Path(os.path.realpath(Path(parent, name)))
            if outputs.include(real) or (path.parent == folder and is_entry(path)):
                continue
            if name in subfolders:
                folders.append(name)
            if not outputs.lie_in(real):
                names.append(str(path))
    return names
