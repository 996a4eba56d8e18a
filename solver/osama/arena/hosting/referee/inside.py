"""The program in the sandbox of an entry in Python. It loads the entry, and puts the referee's questions to it.

Nothing rests on its honesty, since the entry can change it at will. It is told no seed, deck or score.
"""

import faulthandler
import json
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from traceback import walk_tb
from typing import Any, NoReturn

import numpy as np

from osama.arena.hosting.loaded import Loaded, on_failed_cells
from osama.arena.hosting.loops.plain import as_choice, prepare
from osama.arena.hosting.referee import messages
from osama.arena.hosting.rehearsal import rehearse
from osama.arena.hosting.setting_up import flush, keep_pipes_apart, loading_a_strategy, open_files, print_in
from osama.arena.hosting.threads import has_threads
from osama.arena.hosting.timekeeper import TIME_IS_UP, while_compiling
from osama.arena.hosting.tracebacks import CONFINED, LOOKED_FOR_PROGRAMS, own_traceback
from osama.arena.plugins.loading import Strategy, find_in_entry, seed_generators
from osama.arena.plugins.parameters import Between, Range
from osama.engine.compiled_game import DEAL_ON
from osama.engine.kernels import Ints
from osama.engine.packed_rows import WORDS, Small
from osama.engine.view import Rng, keyed_view
from osama.engine.views import Rngs, Views, actions_in
from osama.errors import StrategyError
from osama.game.rules import Move

_LONGEST_MESSAGE, _MOST_CELLS_NOTED = 8000, 100
_LINES = {None: b"deal\n"} | {move: move.name.encode() + b"\n" for move in Move}


class Inside:
    def __init__(self) -> None:
        questions, self._answers = keep_pipes_apart()
        self._questions = os.fdopen(questions, "rb")
        self._cell, self._failed_cells = 0, dict[int, str]()
        faulthandler.enable()
        if TIME_IS_UP:
            faulthandler.register(TIME_IS_UP, all_threads=False, chain=True)
        while_compiling(lambda: self._say(messages.COMPILING), lambda: self._say(messages.COMPILED))

    def serve(self) -> None:
        self._request: messages.Load = pickle.load(self._questions)
        try:
            loaded = self._load(self._request)
        except BaseException as error:
            self._say_failed(error, before_traceback="\n", after=on_failed_cells([*self._failed_cells.values()]))
            return
        self._say(messages.LOADED, _as_json(loaded))
        while True:
            _, settings = pickle.load(self._questions)
            if loaded.has_threads or not (child := os.fork()):
                self._play(self._strategy.with_settings(settings))
            self._say(messages.ENDED, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def _load(self, request: messages.Load) -> Loaded:
        print_in("utf-8")
        with loading_a_strategy() as self._files_at_load:
            code = Path(request.found.main_name).read_bytes()
            source = find_in_entry(request.found, self._begin_cell, self._note_failure)
            self._strategy = strategy = Strategy.of(source, request.spec.settings)
            loaded = Loaded.of(strategy, request.spec, request.rules)
            self._choose_many: Callable[[Strategy, Ints, Ints, Small, Ints], Ints] = self._choose_batched
            if loaded.is_compiled:
                from osama.arena.hosting.loops.compiled import CompiledChooser

                self._choose_many = CompiledChooser(strategy, request.rules)
            elif loaded.is_batched:
                from osama.arena.hosting.loops.batched import load_kernels

                load_kernels(request.rules, strategy.sees)
            prepare(request.rules)
            rehearse(loaded, code, request.rules)
        self._is_only_chunk = has_threads() or not hasattr(os, "fork")
        return loaded._replace(has_threads=self._is_only_chunk, failed_cells=(*self._failed_cells.values(),))

    def _begin_cell(self, number: int) -> None:
        self._cell = number
        self._say(messages.CELL, number)

    def _note_failure(self, error: BaseException) -> None:
        print(own_traceback(error), file=sys.stderr)
        cause = " ".join(f"{type(error).__name__}: {getattr(error, 'msg', None) or error}".split()).removesuffix(":")
        note = _as_text(f"{self._cell} ({cause}")[: messages.LONGEST_CELL_NOTE - 1] + ")"
        if len(self._failed_cells) < _MOST_CELLS_NOTED:
            self._failed_cells.setdefault(self._cell, note)

    def _play(self, strategy: Strategy) -> NoReturn:
        rules, questions, answers = self._request.rules, self._questions, self._answers
        self._say(messages.READY)
        try:
            while (question := pickle.load(questions))[0] != messages.END_CHUNK:
                try:
                    if question[0] == messages.VIEWS:
                        self._answer_many(strategy, *question[1:])
                        continue
                    _, stream, lineup, unseen, pass_number, upcoming, key = question
                    if stream is not None:
                        rng, choose = Rng(stream), strategy.for_one_game(stream)
                    view = keyed_view((lineup, rules.moves(lineup), unseen, pass_number, rules, rng, upcoming), key)
                    os.write(answers, _LINES[as_choice(choose(view), view)])
                except BaseException as error:
                    self._say_failed(error)
            flush([sys.stdout, *self._files_at_load, *open_files()])
            if self._is_only_chunk:
                self._say(messages.ENDED, 0)
        finally:
            os._exit(0)

    def _answer_many(self, strategy: Strategy, stream: int | None, *arrays: bytearray) -> None:
        if stream is not None:
            seed_generators(stream)
        positions, passes, rng_states = (np.frombuffer(arrays[place], np.int64) for place in (0, 1, 3))
        count = len(passes)
        upcoming = (
            np.frombuffer(arrays[2], np.int16).reshape(count, -1) if arrays[2] else np.zeros((count, 0), np.int16)
        )
        rng_states = rng_states.reshape(count, 2)
        actions = self._choose_many(strategy, positions.reshape(count, WORDS), passes, upcoming, rng_states)
        self._send(b"".join([messages.ACTIONS, b"\n", actions.astype(np.int8).tobytes(), rng_states[:, 1].tobytes()]))

    def _choose_batched(self, strategy: Strategy, positions: Ints, passes: Ints, upcoming: Small, states: Ints) -> Ints:
        views = Views(positions, passes, upcoming, self._request.rules, Rngs(states, np.arange(len(passes))))
        actions = actions_in(strategy.source(views, **strategy.settings), len(views))
        return np.minimum(actions.view(np.uint64), DEAL_ON + 1).view(np.int64)  # what is no action still fits a byte

    def _say_failed(self, error: BaseException, before_traceback: str = "", after: str = "") -> None:
        message = str(error) if isinstance(error, StrategyError) else before_traceback + own_traceback(error)
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
        if self._request.is_confined and isinstance(error, MemoryError):
            message += f" (An entry may use {self._request.memory:g} GB of memory.)"
        elif self._request.is_confined and _was_refused(error):
            message += f" ({CONFINED} {LOOKED_FOR_PROGRAMS})" if _was_starting(error) else f" ({CONFINED})"
        self._say(messages.FAILED, _as_text(f"{message}. {after}" if after else message))

    def _say(self, word: bytes, *more: Any) -> None:
        self._send(b" ".join([word, *(json.dumps(each).encode() for each in more)]) + b"\n")

    def _send(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._answers, data) :]


def _was_refused(error: BaseException) -> bool:
    return any(isinstance(each, OSError) for each in (error, error.__cause__, error.__context__))


def _was_starting(error: BaseException) -> bool:
    """Did it fail to start another program?"""
    return any(frame.f_globals.get("__name__") == "subprocess" for frame, _ in walk_tb(error.__traceback__))


def _as_text(message: str) -> str:
    return message.encode(errors="backslashreplace").decode()


def _as_json(loaded: Loaded) -> dict[str, Any]:
    """A parameter whose values JSON cannot hold is left out, and so cannot be tuned."""
    parameters = {name: [loaded.settings[name], _span(values)] for name, values in loaded.ranges.items()}
    plain = {name: each for name, each in parameters.items() if _is_plain(each)}
    facts = {
        name: getattr(loaded, name) for name in ("sees", "is_compiled", "is_batched", "has_threads", "failed_cells")
    }
    return facts | {"parameters": plain, "sees_by": loaded.sees_by if loaded.sees_by in plain else None}


def _span(values: Range) -> list[Any]:
    if isinstance(values, range):
        return ["range", values.start, values.stop, values.step]
    return ["between", values.low, values.high] if isinstance(values, Between) else ["values", list(values)]


def _is_plain(value: Any) -> bool:
    return (
        all(map(_is_plain, value)) if type(value) is list else value is None or type(value) in (bool, int, float, str)
    )


def main() -> NoReturn:
    try:
        Inside().serve()
    finally:
        os._exit(0)  # without waiting for threads that the entry may have started
