"""The files of a submission, wherever they lie: on disk, in a zip, or only in memory."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from osama.errors import StrategyError

MOST_BYTES, MOST_FILES = 1_000_000_000, 10_000

MADE_BY_TOOLS = frozenset(
    {"__pycache__", ".git", ".venv", "venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"}
    | {"__MACOSX", ".DS_Store"}
)


class File(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]
    is_executable: bool = False

    @classmethod
    def at(cls, path: Path) -> "File":
        status = path.stat()
        return cls(status.st_size, lambda: path.open("rb"), bool(status.st_mode & stat.S_IXUSR))

    @classmethod
    def holding(cls, content: bytes) -> "File":
        return cls(len(content), partial(io.BytesIO, content))

    def read(self) -> bytes:
        with self.open() as content:
            return content.read(self.size)


Files = dict[str, File | None]
"""By their paths, with `/` between the parts. None is a folder."""


def within_limits(files: Iterable[tuple[str, File | None]]) -> Files:
    """Raises StrategyError as soon as they are too much."""
    found: Files = {}
    size = 0
    for name, file in files:
        found[name], size = file, size + (file.size if file else 0)
        if size > MOST_BYTES or len(found) > MOST_FILES:
            raise StrategyError(f"it has more than {MOST_FILES:,} files, or more than {MOST_BYTES / 1e9:g} GB")
    return found


def paths_in(folder: Path, prefix: str = "", around: frozenset[Path] = frozenset()) -> Iterator[tuple[str, Path]]:
    """All that is in a folder or below it, by name. Links are followed, except back to a folder `around` it."""
    around |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name in MADE_BY_TOOLS:
            continue
        if os.path.isfile(path):
            yield prefix + path.name, path
        elif os.path.isdir(path) and path.resolve() not in around:
            yield prefix + path.name, path
            yield from paths_in(path, f"{prefix}{path.name}/", around)
