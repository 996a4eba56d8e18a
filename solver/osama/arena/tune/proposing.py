"""The settings that a search tries: the defaults first, and never one twice."""

import itertools
import random
from collections.abc import Iterator
from math import inf, prod
from typing import Any

from osama.arena.plugins.parameters import Between, Range
from osama.errors import StrategyError

Settings = dict[str, Any]
Places = dict[str, float]
"""A setting as Optuna sees it: each value's index in its range, or for a float how far along it is, from 0 to 1."""

_DRAWS = 10_000


class Proposer:
    """Iterate for settings, and `tell` how each did before taking the next.

    If there are no more settings than trials, it gives them all in order. Otherwise Optuna proposes them.
    """

    def __init__(self, ranges: dict[str, Range], defaults: Settings, trials: int, seed: int) -> None:
        self._ranges, self._defaults, self._trials = ranges, defaults, trials
        self._study, self._random = _new_study(seed), random.Random(seed)
        self._played: set[str] = set()  # the repr of each setting
        self._asked: Any = None  # Optuna's trial for the latest of them, if it has one

    def __iter__(self) -> Iterator[Settings]:
        yield self._give(self._defaults, self._places_of(self._defaults))
        if prod(map(_size, self._ranges.values())) <= self._trials:
            for values in itertools.product(*self._ranges.values()):  # type: ignore[arg-type]
                if repr(settings := dict(zip(self._ranges, values, strict=True))) not in self._played:
                    yield self._give(settings, None)
            return
        while len(self._played) < self._trials and (proposed := self._propose()):
            yield proposed

    def tell(self, settings: Settings, worths: list[float], *, is_whole: bool) -> None:
        """How the latest setting did after each stage that it played."""
        from optuna.trial import TrialState

        self._played.add(repr(settings))
        if self._asked is None:
            return
        for stage, worth in enumerate(worths):
            self._asked.report(worth, stage)
        if is_whole:
            self._study.tell(self._asked, worths[-1])
        else:
            self._study.tell(self._asked, state=TrialState.PRUNED)

    def _propose(self) -> Settings | None:
        """Optuna's choice, or a random one if that has been played. None if no new setting can be found."""
        from optuna.trial import TrialState

        self._asked = self._study.ask(self._distributions())
        settings = self._settings_at(self._asked.params)
        if repr(settings) not in self._played:
            return settings
        self._study.tell(self._asked, state=TrialState.FAIL)  # from which it learns nothing
        for _ in range(_DRAWS):
            places = {name: self._random_place(allowed) for name, allowed in self._ranges.items()}
            if repr(settings := self._settings_at(places)) not in self._played:
                return self._give(settings, places)
        return None

    def _give(self, settings: Settings, places: Places | None) -> Settings:
        """A setting of our own choosing. Optuna learns from it too, if it has a place in the ranges."""
        self._asked = None
        if places is not None:
            self._study.enqueue_trial(places)
            self._asked = self._study.ask(self._distributions())
        return settings

    def _distributions(self) -> dict[str, Any]:
        from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

        def distribution(allowed: Range) -> Any:
            if isinstance(allowed, Between):
                return FloatDistribution(0, 1)
            if isinstance(allowed, range):
                return IntDistribution(0, int(_size(allowed)) - 1)
            return CategoricalDistribution(range(len(allowed)))

        return {name: distribution(allowed) for name, allowed in self._ranges.items()}

    def _random_place(self, allowed: Range) -> float:
        return self._random.random() if isinstance(allowed, Between) else self._random.randrange(int(_size(allowed)))

    def _settings_at(self, places: Places) -> Settings:
        return {
            name: allowed.at(places[name]) if isinstance(allowed, Between) else allowed[int(places[name])]
            for name, allowed in self._ranges.items()
        }

    def _places_of(self, settings: Settings) -> Places | None:
        """None if some value lies outside its range, as a default of None does."""
        if any(settings[name] is None or settings[name] not in each for name, each in self._ranges.items()):
            return None
        return {
            name: allowed.place_of(settings[name]) if isinstance(allowed, Between) else allowed.index(settings[name])
            for name, allowed in self._ranges.items()
        }


def _new_study(seed: int) -> Any:
    try:
        import optuna
    except ImportError:
        raise StrategyError("tuning needs Optuna: install osama-solver with its extra [tune]") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed % 2**32))


def _size(allowed: Range) -> float:
    if isinstance(allowed, Between):
        return inf
    return allowed.index(allowed[-1]) + 1 if isinstance(allowed, range) else len(allowed)  # `len` overflows
