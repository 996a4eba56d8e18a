"""Play games with a strategy compiled into the loop that deals to it."""

import inspect
import linecache
import os
import re
import sys
import textwrap
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

import osama
from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.scorecard import Games, Scorecard, traced
from osama.arena.plugins.loading import Strategy
from osama.arena.plugins.marks import Compiled
from osama.engine import compiled_moves, compiled_view
from osama.engine.code_digest import code_digest
from osama.engine.compiled_game import DEAL_ON, PLAYING, Setup, is_a_choice, step, undealt_game
from osama.engine.compiled_view import Surroundings, make_view
from osama.engine.kernels import Bytes, Ints, cached, game_loop, inlined
from osama.engine.packed import is_offered, offers
from osama.engine.pipelines import ForHelpers
from osama.engine.seeds import stream_of_player
from osama.errors import IllegalError, StrategyError
from osama.game.rules import STANDARD
from osama.solving.offers import step_of

_PLACE = re.compile(r'File "([^"]+)", line ([0-9]+)')
_UNKNOWN_NAME = re.compile(r"(?:Unknown attribute|Untyped global name) '(\w+)'")
_MAYBE_A_HELPER = re.compile(r"Numba type of <class 'function'>|of type Module\(<module '(?!osama'|numpy|math')")
_OUR_OWN_WORDS = re.compile(r"a strategy returns a move or None, not .*")
_NONE = -(2**62)  # no strategy returns this by accident, as it might -1


class CompiledLoop:
    """Plays a chunk's games, writing each to its row of the scorecard."""

    def __init__(self, strategy: Strategy, copy: int) -> None:
        """Compile now. Parameters are values at run time, so other settings of the same types share the code."""
        source = strategy.source
        assert isinstance(source, Compiled)
        self._copy = copy
        self._loop = _loop(source)
        self._loop.py_func.__qualname__ += code_digest(self._loop)[:16]  # machine code is linked by name
        if source.cache:
            # Numba reaches the view's attributes by their types, and not by any name in the loop.
            modules = compiled_moves, compiled_view, sys.modules[__name__]
            cached(self._loop, source.function, [*map(inspect.getsource, modules), compiled_view.DEFINED])
        nothing = Chunk(np.zeros((0, 0), np.uint8), np.zeros(0, np.int64), STANDARD, 0, 1, 0)
        try:
            self.play(strategy, nothing, Scorecard.blank(nothing), 0)
        except Exception as error:  # Numba raises all sorts
            raise StrategyError(f"{_in_one_line(error)} Without @osama.compiled, a strategy runs as Python.") from None

    def play(self, strategy: Strategy, chunk: Chunk, card: Scorecard, start: int) -> None:
        """Play the games from this row on. Whatever the strategy raises is passed on."""
        setup, rng_state = Setup.of(chunk.rules, chunk.seed, chunk.max_passes), np.zeros(2, np.int64)
        log = card.log[start:] if chunk.keeps_choices else card.log
        games = chunk.decks[start:], chunk.numbers[start:], card.games[start:], card.lines[start:]
        self._loop(setup, strategy.sees, self._copy, tuple(strategy.settings.values()), rng_state, log, *games)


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
    reason = next((each for each in text.splitlines() if each.strip() and not each.startswith("Failed in")), "")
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
        safe, stock, rng_state = _borrowed(setup.safe), _borrowed(setup.stock), _borrowed(rng_state)
        for row in range(len(decks)):
            rng_state[0], rng_state[1] = stream_of_player(setup.seed, numbers[row], copy), 0
            turn, count, removals, trace = undealt_game(setup, decks[row], numbers[row]), 0, 0, 0
            game, choices = games[row], log[row if len(log) > 1 else 0]
            while turn.outcome == PLAYING:  # one `step` compiles sooner than `first_turn` and `next_turn`
                choice = DEAL_ON
                if is_a_choice(setup, turn):
                    game["passes"], dealt = turn.pass_number, turn.size - turn.position.stock_size
                    around = Surroundings(setup.totals, setup.target, setup.goal, turn.pass_number, safe, rng_state)
                    view = make_view((turn.position, around, stock[dealt : min(turn.size, dealt + sees)]))
                    choice = _as_choice(_as_integer(choose(view, *arguments)), offers(turn.position, setup.totals))
                    choices[count], trace = choice, traced(trace, choice)
                    game["choices"] = count = count + 1
                    if choice != DEAL_ON and turn.pass_number == 1:
                        lines[row, removals] = step_of(dealt, choice)
                        removals += 1
                turn = step(setup, turn, choice)
            game["passes"], game["first_left"] = turn.pass_number, turn.first_left
            game["trace"], game["dead_key"] = trace, turn.dead_key
            game["outcome"] = turn.outcome

    return play


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _borrowed(typing: Any, array: Any = None) -> Any:
    """The array, known to own no memory, so that a strategy counts no references as it passes views achunk."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        alias = context.make_array(array)(context, builder, args[0])
        alias.meminfo = alias.meminfo.type(None)
        return alias._getvalue()

    return array(array), codegen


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
