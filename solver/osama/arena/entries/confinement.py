"""What the entries of a run may do."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from osama.errors import MalformedError
from osama.game.defaults import MEMORY

MOST_PROCESSES, MOST_THREADS = 32, 256
MOST_WRITTEN = 500_000_000  # bytes

_LEAST_MEMORY, _MOST_MEMORY = 0.5, 1000


@dataclass(frozen=True)
class Confinement:
    trust: bool = False  # then nothing is confined, and only time is limited
    memory: float = MEMORY  # in GB
    secrets: tuple[Path, ...] = ()  # never to be read, even if they lie among the entries or the libraries

    def __post_init__(self) -> None:
        if not _LEAST_MEMORY <= self.memory <= _MOST_MEMORY:
            raise MalformedError(f"an entry's memory is from {_LEAST_MEMORY} to {_MOST_MEMORY:,} GB")

    def hiding(self, paths: Iterable[object]) -> "Confinement":
        """With more secrets. Whatever is no path, such as an open stream, is passed over."""
        more = (Path(os.path.realpath(path)) for path in paths if isinstance(path, str | os.PathLike))
        return replace(self, secrets=(*self.secrets, *more))
