"""An entry, with all the files that it may read."""

import re
from dataclasses import dataclass
from pathlib import Path

from osama.arena.entries.bundle import Bundle
from osama.arena.entries.confinement import Confinement
from osama.errors import StrategyError
from osama.game.words import quoted

ENTRY_FILE, PROGRAM_FILE = "strategy.py", "strategy.sh"

_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'\Z")


@dataclass(frozen=True)
class Entry:
    """Its files were read once, so an edit in mid-run changes nothing."""

    main: str  # the file that holds the strategy, by its name in the copy
    confinement: Confinement
    bundles: tuple[Bundle, ...] = ()
    is_loose: bool = False  # is it a single file, which shares what lies beside it with others?
    rivals: frozenset[str] = frozenset()  # the names that a loose one cannot import
    fault: str | None = None  # why its files could not be read

    @property
    def is_program(self) -> bool:
        """Is it run by `sh`, and so in any language?"""
        return self.main == PROGRAM_FILE

    def copy_to(self, folder: Path) -> None:
        """Make a new private copy. Raises StrategyError if there is nothing to make it from."""
        if self.fault:
            raise StrategyError(self.fault)
        for bundle in self.bundles:
            bundle.unpack(folder)

    def explained(self, reason: str) -> str:
        """Why it could not be loaded, with what it could not know from inside its copy."""
        if (missing := _NO_MODULE.search(reason)) and missing[1] in self.rivals:
            return f"it imports {quoted(missing[1])}, which is another entry; shared code goes in a file with no choose"
        return reason
