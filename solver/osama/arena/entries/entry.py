"""An entry, with all the files that it may read."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from osama.arena.entries.bundle import Bundle
from osama.arena.entries.confinement import Confinement
from osama.errors import StrategyError

ENTRY_FILE, PROGRAM_FILE = "strategy.py", "strategy.sh"

_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'\Z")


@dataclass(frozen=True)
class Entry:
    """Its files were read once, so an edit in mid-run changes nothing."""

    confinement: Confinement
    main: str = ""  # the file that holds the strategy, by its path in the copy
    attribute: str = "choose"  # the strategy's name in that file
    bundles: tuple[Bundle, ...] = ()
    is_loose: bool = False  # is it a single file, which shares what lies beside it with others?
    rivals: frozenset[str] = frozenset()  # the names that a loose one cannot import
    fault: str | None = None  # why it has no files to play from

    @property
    def main_name(self) -> str:
        return PurePosixPath(self.main).name

    @property
    def is_program(self) -> bool:
        """Is it run by `sh`, and so in any language?"""
        return self.main_name.lower() == PROGRAM_FILE

    def copy_to(self, folder: Path) -> Path:
        """Make a new private copy, and give the folder in it to start from. Raises StrategyError if we cannot."""
        if self.fault:
            raise StrategyError(self.fault)
        try:
            for bundle in self.bundles:
                bundle.unpack(folder)
        except OSError as error:
            raise StrategyError(f"its files cannot be laid out: {error.strerror}") from None
        return (folder / self.main).parent

    def explained(self, reason: str) -> str:
        """Why it could not be loaded, with what it could not know from inside its copy."""
        if (missing := _NO_MODULE.search(reason)) and missing[1] in self.rivals:
            return "it imports a module which is another entry; shared code goes in a file with no choose"
        return reason
