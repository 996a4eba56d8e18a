"""A limit on the work that searches may do."""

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

    def lent_to(self, counters: Ints, overhead: int = 0) -> "_Loan":
        """Let a kernel count down in its counters. `overhead` is the work round it, counted as states."""
        return _Loan(self, counters, overhead)


class _Loan:
    """A context manager. One made from a generator would add a tenth to the time of solving a deal."""

    def __init__(self, budget: Budget, counters: Ints, overhead: int) -> None:
        self._budget, self._counters, self._overhead = budget, counters, overhead

    def __enter__(self) -> None:
        self._allowed = self._counters[BUDGET] = self._budget.states - self._budget.spent

    def __exit__(self, error: object, *_: object) -> None:
        left = self._counters.item(BUDGET)
        self._budget.spent += self._allowed - left + self._overhead
        if left <= 0 and not error:
            raise LimitError("this takes a longer search than is allowed here; the commands have no such limit")
