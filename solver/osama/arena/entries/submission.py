"""What one author handed in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from osama.arena.entries.files import Files
from osama.arena.entries.finding import Found, strategy_in
from osama.arena.entries.zips import DAMAGED
from osama.errors import StrategyError
from osama.game.words import listed, printable

_WHAT_IS_ENTERED = "a strategy is a function choose, or a class with that method, in Python or a notebook"


@dataclass
class Submission:
    """It is read when it is first asked about."""

    key: str  # what names it, after FOLDER/:
    name: str
    read: Callable[[], Files]
    number: str | None = None  # the student's, on a learning platform
    is_loose: bool = False  # is it a single file, which shares what lies beside it with others?
    is_meant: bool = False  # is it surely meant as an entry, and not as something for loose entries to share?

    @property
    def name_and_number(self) -> str:
        return f"{self.name} ({self.number})" if self.number else self.name

    @property
    def found(self) -> Found | None:
        return self._outcome if isinstance(self._outcome, Found) else None

    @property
    def is_entered(self) -> bool:
        """Does it take part, if only to be told why it cannot play?"""
        return self.is_meant or self.found is not None or isinstance(self._outcome, _UnclearError)

    @property
    def is_shared(self) -> bool:
        return not self.is_meant and isinstance(self._outcome, dict)

    @property
    def reason(self) -> str:
        """Why it has no strategy to play."""
        if not isinstance(self._outcome, dict):
            return str(self._outcome)
        names = [printable(PurePosixPath(name).name) for name, file in self._outcome.items() if file]
        return f"there is no strategy in {listed(names, 3)}; {_WHAT_IS_ENTERED}" if names else "it is empty"

    @cached_property
    def _outcome(self) -> Found | Files | StrategyError:
        """Its strategy, or its files if it has none, or what is wrong with it."""
        try:
            files = self.read()
        except StrategyError as error:
            return error
        except RecursionError:
            return StrategyError("its folders or links go on without end")
        except DAMAGED as error:
            return unreadable(error)
        try:
            return strategy_in(files) or files
        except StrategyError as error:
            return _UnclearError(str(error))
        except DAMAGED as error:
            return _UnclearError(str(unreadable(error)))


class _UnclearError(StrategyError):
    """It was meant to play, since it has code or a zip, but we cannot tell what."""


def unreadable(error: Exception) -> StrategyError:
    """It names no path, since its author will read it."""
    if isinstance(error, OSError) and error.filename:
        return StrategyError(f"{printable(PurePosixPath(error.filename).name)} cannot be read: {error.strerror}")
    return StrategyError("its zip is damaged")
