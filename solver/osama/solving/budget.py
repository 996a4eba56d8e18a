"""A limit on the work that searches may do."""

from collections.abc import Iterator
from contextlib import contextmanager

from osama.engine.kernels import Ints
from osama.errors import LimitError
from osama.solving.offers import BUDGET

UNLIMITED = 2**62


class Budget:
    """The states that some searches may try between them. Once those are spent, a search raises LimitError.

    Searches that run side by side each begin with all that is left, so together they may go that much further.
    """

    def __init__(self, states: int = UNLIMITED) -> None:
        self.states = min(states, UNLIMITED)
        self.spent = 0

    @contextmanager
    def lent_to(self, counters: Ints, overhead: int = 0) -> Iterator[None]:
        """Let a kernel count down in its counters. `overhead` is the work round it, counted as states."""
        allowed = counters[BUDGET] = self.states - self.spent
        yield
        self.spent += allowed - int(counters[BUDGET]) + overhead
        if counters[BUDGET] <= 0:
            raise LimitError("this takes a longer search than is allowed here; the commands have no such limit")
