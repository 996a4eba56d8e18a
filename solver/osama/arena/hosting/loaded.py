"""What loading a strategy tells of it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from osama.arena.plugins.loading import Strategy
from osama.arena.plugins.marks import Batched, Compiled
from osama.arena.plugins.parameters import Range, ranges_of
from osama.arena.plugins.sources import Sources
from osama.arena.plugins.spec import Spec
from osama.engine.kernels import may_compile_strategies
from osama.game.rules import Rules
from osama.game.words import listed

SECONDS_TO_IMPORT = 60

_CELLS_LISTED = 12


class Loaded(NamedTuple):
    sees: int
    is_compiled: bool = False
    is_batched: bool = False
    ranges: Mapping[str, Range] = {}  # of the parameters that were not given
    settings: Mapping[str, Any] = {}  # of those
    sees_by: str | None = None  # the one of those that says how many cards it sees
    has_threads: bool = False  # that a fork would lack
    sources: Sources | None = None  # an entry has its copy instead
    printed: str = ""  # as it loaded, if its prints are kept
    failed_cells: tuple[str, ...] = ()  # of a notebook, each with its first error

    @classmethod
    def of(cls, strategy: Strategy, spec: Spec, rules: Rules) -> "Loaded":
        ranges = {name: each for name, each in ranges_of(strategy.source).items() if name not in spec.settings}
        return cls(
            sees=min(strategy.sees, len(rules.deck)),
            is_compiled=isinstance(strategy.source, Compiled) and may_compile_strategies(),
            is_batched=isinstance(strategy.source, Batched),
            ranges=ranges,
            settings={name: strategy.settings[name] for name in ranges},
            sees_by=strategy.declared_sees if strategy.declared_sees in ranges else None,
        )

    def sees_with(self, settings: Mapping[str, Any] | None) -> int:
        """How many cards it sees if some of its parameters have these values."""
        return int((settings or {}).get(self.sees_by or "", self.sees))


def on_failed_cells(cells: Sequence[str]) -> str:
    """A sentence, or nothing if there are none."""
    return f"Code cell{'s' * (len(cells) > 1)} {listed(cells, most=_CELLS_LISTED)} failed." if cells else ""
