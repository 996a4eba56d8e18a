"""What lies beside a loose entry, which shares its folder: which of it is an entry, and what it may import."""

import os
import pkgutil
import symtable
import sys
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

ENTRY_FILE = "strategy.py"


def could_be_entry(path: Path) -> bool:
    """Is it a subfolder or a .py file, and not a hidden one?"""
    return not path.name.startswith((".", "__")) and (os.path.isdir(path) or path.suffix == ".py")


def is_entry(path: Path) -> bool:
    """Is it a .py file that defines `choose`, or a subfolder that has a strategy.py?"""
    if not (could_be_entry(path) and os.path.lexists(path)):
        return False
    return os.path.isfile(path / ENTRY_FILE) if path.is_dir() else _defines_choose(path)


def _defines_choose(file: Path) -> bool:
    """A file that cannot be read as Python counts, so that it is listed with its error."""
    try:
        names = symtable.symtable(decode_source(file.read_bytes()), str(file), "exec").get_symbols()
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(name.get_name() == "choose" and (name.is_assigned() or name.is_imported()) for name in names)


def names_an_entry(module: str, folder: Path) -> bool:
    """Would importing this from the folder give one of its entries?"""
    file = folder / f"{module}.py"
    is_file = file.is_file() and not os.path.isfile(folder / module / "__init__.py")
    return is_entry(file if is_file else folder / module)


def share_helpers(folder: Path) -> None:
    """Let this process import what is in the folder and is no entry, if nothing installed has the same name."""
    sys.path_importer_cache[str(folder)] = _Helpers(folder)
    sys.path.append(str(folder))


class _Helpers:
    """Stands in for Python's own finder for the folder, even if an entry puts the folder on the path itself."""

    def __init__(self, folder: Path) -> None:
        sys.path_importer_cache.pop(str(folder), None)
        self._folder, self._finder = folder, pkgutil.get_importer(str(folder))

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if self._finder is None or names_an_entry(name, self._folder):
            return None
        return self._finder.find_spec(name, target)
