"""Play games with a strategy compiled into the loop that deals to it."""

import inspect
import linecache
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numba
import numpy as np
from numba.extending import overload

import osama
from osama.arena.hosting.scorecard import GameChunk, Games, Scorecard, note_choice, note_ending, traced
from osama.arena.plugins.decorators import Compiled
from osama.arena.plugins.loading import Strategy
from osama.engine import compiled_moves, compiled_view
from osama.engine.code_digest import code_digest
from osama.engine.compiled_game import DEAL_ON, PLAYING, Setup, is_a_choice, step, undealt_game
from osama.engine.compiled_view import Surroundings, address_of, make_view
from osama.engine.kernels import Bytes, Ints, cached, game_loop, inlined
from osama.engine.packed import Packed, is_offered, offers
from osama.engine.packed_rows import Small, position_in
from osama.engine.pipelines import ForHelpers
from osama.engine.seeds import stream_of_player
from osama.errors import IllegalError, StrategyError
from osama.game.rules import STANDARD, Rules

_PLACE = re.compile(r'File "([^"]+)", line ([0-9]+)')
_UNKNOWN_NAME = re.compile(r"(?:Unknown attribute|Untyped global name) '(\w+)'")
_MAYBE_A_HELPER = re.compile(r"Numba type of <class 'function'>|of type Module\(<module '(?!osama'|numpy|math')")
_OUR_OWN_WORDS = re.compile(r"a strategy returns a move or None, not .*")
_HEADINGS = "Failed in", "- Resolution failure"  # in Numba's account, above the reason
_NONE = -(2**62)  # no strategy returns this by accident, as it might -1


class CompiledLoop:
    """Plays a chunk's games, writing each to its row of the scorecard."""

    is_compiled = True

    def __init__(self, strategy: Strategy, copy: int) -> None:
        """Compile now. Parameters are values at run time, so other settings of the same types share the code."""
        self._strategy, self._copy = strategy, copy
        nothing = GameChunk(np.zeros((0, 0), np.uint8), np.zeros(0, np.int64), STANDARD, 0, 1, 0)
        with _compiling(_loop, strategy) as self._loop:
            self.play(nothing, Scorecard.blank(nothing), 0)

    def with_strategy(self, strategy: Strategy) -> "CompiledLoop":
        """The same code, for the strategy with other settings."""
        other = copy(self)
        other._strategy = strategy
        return other

    def play(self, chunk: GameChunk, scorecard: Scorecard, start: int) -> None:
        setup, rng_state = Setup.of(chunk.rules, chunk.seed, chunk.max_passes), np.zeros(2, np.int64)
        log, arguments = (
            scorecard.log[start:] if chunk.keeps_choices else scorecard.log,
            tuple(self._strategy.settings.values()),
        )
        games = chunk.decks[start:], chunk.numbers[start:], scorecard.games[start:], scorecard.lines[start:]
        self._loop(setup, self._strategy.sees, self._copy, arguments, rng_state, log, *games)


class CompiledChooser:
    """Gives an action for each of many positions, for an entry, whose games are with its referee."""

    def __init__(self, strategy: Strategy, rules: Rules) -> None:
        self._setup = Setup.of(rules, 0, 0)
        none = np.zeros((0, 0), np.int64)
        with _compiling(_chooser, strategy) as self._choose:
            self(strategy, none, np.zeros(0, np.int64), none, none)

    def __call__(self, strategy: Strategy, positions: Ints, passes: Ints, upcoming: Small, rng_states: Ints) -> Ints:
        actions, arguments = np.empty(len(passes), np.int64), tuple(strategy.settings.values())
        self._choose(self._setup, arguments, positions, passes, upcoming.astype(np.int64), rng_states, actions)
        return actions


@contextmanager
def _compiling(around: Callable[[Callable[..., Any]], Any], strategy: Strategy) -> Iterator[Any]:
    """A loop of ours around a strategy, to be called once. Raises StrategyError if it cannot be compiled."""
    source = strategy.source
    assert isinstance(source, Compiled)
    loop = around(source)
    loop.py_func.__qualname__ += code_digest(loop)[:16]  # machine code is linked by name
    if source.cache:
        # Numba reaches the view's attributes by their types, and not by any name in the loop.
        modules = compiled_moves, compiled_view, sys.modules[__name__]
        cached(loop, source.function, [*map(inspect.getsource, modules), compiled_view.DEFINED])
    try:
        yield loop
    except Exception as error:  # Numba raises all sorts
        raise StrategyError(f"{_in_one_line(error)} Without @osama.compiled, a strategy runs as Python.") from None


def _in_one_line(error: Exception) -> str:
    """What Numba could not compile, and where. Its own account runs to dozens of lines about our loop."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    ours = os.path.dirname(osama.__file__), os.path.dirname(numba.__file__)
    places = ((os.path.abspath(file), int(line)) for file, line in _PLACE.findall(text))
    file, line = next((place for place in places if not place[0].startswith(ours)), ("", 0))
    where = f"{os.path.basename(file)} line {line}: " if file else ""
    if named := _UNKNOWN_NAME.search(text):
        hint = " If it is your own function, add @osama.compiled to it too." if _MAYBE_A_HELPER.search(text) else ""
        return f"{where}`{named[1]}` cannot be compiled.{hint}"
    if wrong := _OUR_OWN_WORDS.search(text):
        return f"it cannot be compiled: {wrong[0]}."
    reason = next((each for each in text.splitlines() if each.strip() and not each.startswith(_HEADINGS)), "")
    source = linecache.getline(file, line).strip()
    return f"{where}{f'`{source}`' if source else 'it'} cannot be compiled ({textwrap.shorten(reason, 150)})."


def _loop(choose: Callable[..., Any]) -> Any:
    @game_loop
    def play(
        setup: Setup,
        sees: int,
        copy: int,
        arguments: Any,
        rng_state: Ints,
        log: Bytes,
        decks: Bytes,
        numbers: Ints,
        games: Games,
        lines: Bytes,
    ) -> None:
        for row in range(len(decks)):
            rng_state[0], rng_state[1] = stream_of_player(setup.seed, numbers[row], copy), 0
            turn, count, trace = undealt_game(setup, decks[row], numbers[row]), 0, 0
            game, choices = games[row], log[row if len(log) > 1 else 0]
            while turn.outcome == PLAYING:  # one `step` compiles sooner than `first_turn` and `next_turn`
                choice = DEAL_ON
                if is_a_choice(setup, turn):
                    game["passes"], dealt = turn.pass_number, turn.size - turn.position.stock_size
                    upcoming = setup.stock[dealt : min(turn.size, dealt + sees)]
                    view = _view(setup, turn.position, turn.pass_number, rng_state, upcoming)
                    choice = _as_choice(_as_integer(choose(view, *arguments)), offers(turn.position, setup.totals))
                    note_choice(game, lines[row], choices, count, turn, choice)
                    count, trace = count + 1, traced(trace, choice)
                turn = step(setup, turn, choice)
            note_ending(game, turn, trace)

    return play


def _chooser(choose: Callable[..., Any]) -> Any:
    @game_loop
    def choose_for_each(
        setup: Setup, arguments: Any, positions: Ints, passes: Ints, upcoming: Ints, rng_states: Ints, actions: Ints
    ) -> None:
        for at in range(len(positions)):
            position = position_in(positions[at])
            view = _view(setup, position, passes[at], rng_states[at], upcoming[at][: position.stock_size])
            actions[at] = _as_choice(_as_integer(choose(view, *arguments)), offers(position, setup.totals))

    return choose_for_each


@inlined
def _view(setup: Setup, position: Packed, pass_number: int, rng_state: Ints, upcoming: Ints) -> Any:
    addresses = address_of(setup.safe), address_of(rng_state), address_of(upcoming)
    around = Surroundings(setup.totals, setup.target, setup.goal, pass_number, *addresses)
    return make_view((position, around, (0, len(upcoming))))


@inlined
def _as_choice(answer: int, legal: int) -> int:
    if answer == _NONE:
        return DEAL_ON
    if not is_offered(legal, answer):
        raise IllegalError("the strategy returned a move that is not on offer")
    return answer


def _as_integer(answer: Any) -> int:
    raise NotImplementedError("only its compiled forms, below, are ever called")


@overload(_as_integer, strict=False, jit_options={"pipeline_class": ForHelpers})  # type: ignore[untyped-decorator]
def _compiled_forms(answer: Any) -> Any:
    kind = answer.type if isinstance(answer, numba.types.Optional) else answer
    if isinstance(kind, numba.types.NoneType):
        return lambda answer: _NONE
    if isinstance(kind, numba.types.Integer | numba.types.IntEnumMember):
        return lambda answer: _NONE if answer is None else np.int64(answer + 0)
    raise numba.core.errors.TypingError(f"a strategy returns a move or None, not {kind}")
