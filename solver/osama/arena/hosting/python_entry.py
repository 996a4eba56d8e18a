"""What passes between a referee and an entry in Python, and both ends of it.

`PythonEntry` is the referee's end. It sends pickles and the bytes of views, since the entry may trust it. `Inside` runs
in the sandbox, and sends lines: a choice, one of the words below, or a word and some JSON. The entry can change
`Inside` at will, so it is told no seed, deck or score, and all that it sends is checked.
"""

import faulthandler
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from textwrap import shorten
from traceback import walk_tb
from typing import Annotated, Any, Literal, NamedTuple, NoReturn

import numpy as np
from annotated_types import Interval, MaxLen, Predicate

from osama.arena.entries.entry import Found, MachineError
from osama.arena.hosting.clock import TIME_IS_UP, Shares, while_compiling
from osama.arena.hosting.loader import SECONDS_TO_IMPORT, Loaded, load, on_failed_cells, print_in
from osama.arena.hosting.loops import Ask, AskMany, BatchedLoop, FastLoop, InThisProcess
from osama.arena.hosting.scorecard import NOT_LOADED, FailureKind
from osama.arena.hosting.stand_in import CHOICES, Conversation, StandIn, disguised
from osama.arena.hosting.tracebacks import CONFINED, LOOKED_FOR_PROGRAMS, ReportedError, StoppedError, own_traceback
from osama.arena.plugins.loading import Strategy, find_in_entry, seed_generators
from osama.arena.plugins.parameters import Between, Range
from osama.arena.plugins.plugin import Spec
from osama.batch.processes import keep_pipes_apart, stay_awake_for
from osama.engine.compiled_game import DEAL_ON
from osama.engine.kernels import Ints
from osama.engine.many_games import PASS_NUMBER, ManyGames
from osama.engine.packed_rows import WORDS, Small
from osama.engine.views import Rngs, Views, actions_in
from osama.errors import StrategyError
from osama.game.position import Choice
from osama.game.rules import Move, Rules

_LONGEST_CELL_NOTE = 100


class LoadRequest(NamedTuple):
    """Answered by LOADED or FAILED."""

    spec: Spec
    found: Found
    rules: Rules
    is_confined: bool
    memory: float


# Each other request is a plain tuple, which begins with one of these.
BEGIN_CHUNK = "begin"  # settings; answered by READY
BEGIN_GAME = "game"  # its stream, and its first view's bytes; answered by a choice or FAILED
VIEWS = "views"  # a stream if a batch begins, positions, passes, upcoming, rng states; answered by ACTIONS or FAILED
END_CHUNK = "end"  # answered by ENDED
# A game's later views are sent as bare bytes, which is much quicker. The first byte of each is its size.
_START_OF_A_PICKLE = pickle.PROTO[0]  # which no view is long enough to begin with

LOADED = b"loaded"  # and what it is
FAILED = b"failed"  # and the traceback, as a string
ENDED = b"ended"  # and the exit status of the process that played the chunk, whether it was asked to end or not
READY = b"ready"
ACTIONS = b"actions"  # after this line, a byte for each view, and then eight for how many numbers its rng has given
CELL = b"cell"  # and its number, as each of a notebook's begins
COMPILING, COMPILED = b"compiling", b"compiled"  # at any time


_PROGRAM = "__import__('osama.arena.hosting.python_entry', fromlist=['_']).serve_inside()"  # leaves `__main__` empty
_COMMAND = sys.executable, "-P", "-u", "-X", "utf8", "-c", _PROGRAM
_CHOICE_LINES = {word + b"\n": choice for word, choice in CHOICES.items()}


class PythonEntry(StandIn):
    """Its process forks for each chunk. If it cannot, or a fork would lack its threads, it is loaded for each.

    So it is after a chunk that changed its files, since the next must find them as loading left them.
    """

    _loaded: Loaded
    _state_at_load: object
    _cell = 0  # of a notebook, the last that it began

    def load(self) -> Loaded:
        if self._conversation and not self._conversation.warden.verdict:
            return self._loaded
        self.close()
        entry = self._entry
        self._conversation = conversation = Conversation(entry.copy_to, _COMMAND, entry.confinement)
        conversation.warden.allow(SECONDS_TO_IMPORT)
        confinement, self._cell = entry.confinement, 0
        request = LoadRequest(self._plugin.spec, entry.found, self._rules, not confinement.trust, confinement.memory)
        try:
            said = self._expect(conversation, LOADED, request)
            loaded: Loaded = self._checked(conversation, said, lambda text: _loaded_in(text, self._rules))
        except StoppedError as error:
            if self._cell:
                raise StrategyError(f"loading it {error.what}, in code cell {self._cell}.") from None
            raise StrategyError(f"loading it{error.message.removeprefix('It')}") from None
        except ReportedError as error:
            self.close()
            raise StrategyError(error.message) from None
        conversation.warden.allow(None)
        self._loaded = loaded._replace(printed=conversation.take_printed())
        self._state_at_load = conversation.warden.state()
        return self._loaded

    def _begin_chunk(self) -> Conversation:
        try:
            self.load()
        except MachineError:
            raise
        except StrategyError as error:
            raise StoppedError(FailureKind.CRASHED, NOT_LOADED, str(error).strip()) from None
        assert self._conversation
        self._conversation.warden.allow(self._chunk.time_limit)
        self._expect(self._conversation, READY, (BEGIN_CHUNK, self._chunk.settings))
        return self._conversation

    def _end_chunk(self, conversation: Conversation) -> None:
        conversation.warden.game += 1
        try:
            self._expect(conversation, ENDED, (END_CHUNK,))
        except ReportedError:
            self.close()
        if self._loaded.has_threads or conversation.warden.state() != self._state_at_load:
            self.close()
        conversation.warden.allow(None)

    def _asker(self, conversation: Conversation, stream: int) -> Ask:
        is_first = True

        def ask(shown: bytes) -> Choice:
            nonlocal is_first
            question, is_first = pickle.dumps((BEGIN_GAME, disguised(stream), shown)) if is_first else shown, False
            line = conversation.ask(question)
            if line not in _CHOICE_LINES and (line := self._answer_in(conversation, line)) not in _CHOICE_LINES:
                raise self._stopped(conversation, line)
            return _CHOICE_LINES[line]

        return ask

    def _fast_loop(self, loaded: Loaded) -> FastLoop | None:
        if not (loaded.is_compiled or loaded.is_batched):
            return None
        return BatchedLoop(self._many_asker, self.sees, self._plugin.spec.copy, is_compiled=not loaded.is_batched)

    def _many_asker(self, games: ManyGames) -> AskMany:
        """The games' times and random numbers stay with us, so that the games can go on in a new process."""
        rng_states = np.array([(disguised(stream), 0) for stream in games.rng_states[:, 0].tolist()], np.int64)
        new_stream: int | None = int(rng_states[0, 0])
        shares = Shares(len(rng_states))

        def ask(seats: Ints) -> Ints:
            nonlocal new_stream
            conversation, count = self._in_chunk(), len(seats)
            arrays = games.positions.take(seats, axis=0), games.turns[seats, PASS_NUMBER], games.upcoming(seats)
            question = VIEWS, new_stream, *map(bytearray, (*arrays, rng_states.take(seats, axis=0)))
            new_stream = None
            with self._timed(conversation, shares, seats):
                self._expect(conversation, ACTIONS, question)
                if len(answer := conversation.read(9 * count)) < 9 * count:
                    raise self._stopped(conversation)
            rng_states[seats, 1] = np.frombuffer(answer, np.int64, offset=count)
            return np.frombuffer(answer, np.int8, count).astype(np.int64)

        return ask

    @contextmanager
    def _timed(self, conversation: Conversation, shares: Shares, seats: Ints) -> Iterator[None]:
        """A call about these games. The time limit holds for the call, and for each game's shares of all its calls."""
        warden, before = conversation.warden, shares.seconds.copy()
        warden.game, warden.clock.shares = warden.game + 1, shares
        shares.ask(seats)
        try:
            yield
        except StoppedError:
            shares.seconds = before  # these views will be asked again, one at a time
            raise
        finally:
            warden.clock.shares = None
        if shares.seconds[seats].max() > self._chunk.time_limit:
            warden.time_is_up()
            raise self._stopped(conversation)

    def _expect(self, conversation: Conversation, word: bytes, request: Any) -> bytes:
        """What follows this word in the answer to a request."""
        line = self._answer_in(conversation, conversation.ask(pickle.dumps(request)), may_end=word == ENDED)
        said, _, rest = line.rstrip().partition(b" ")
        if said != word:
            raise self._stopped(conversation, line)
        return rest

    def _answer_in(self, conversation: Conversation, line: bytes, may_end: bool = False) -> bytes:
        """The first line from this one on that is an answer. Raises ReportedError or StoppedError if it failed."""
        word, _, rest = line.rstrip().partition(b" ")
        while word in (COMPILING, COMPILED, CELL):
            if word == CELL:
                self._cell = self._checked(conversation, rest, partial(_from_json, _CellNumber))
            else:
                conversation.warden.is_compiling = word == COMPILING
            line = conversation.ask(b"")
            word, _, rest = line.rstrip().partition(b" ")
        if word == FAILED:
            raise conversation.reported(self._checked(conversation, rest, partial(_from_json, str)))
        if word == ENDED and not may_end:
            raise self._stopped(conversation, status=self._checked(conversation, rest, partial(_from_json, _Status)))
        return line

    def _checked(self, conversation: Conversation, text: bytes, read: Callable[[bytes], Any]) -> Any:
        try:
            return read(text)
        except ValueError:
            raise self._stopped(conversation, text or b"\n") from None


def _from_json(kind: Any, text: bytes) -> Any:
    """Raises ValueError unless it is JSON of this type."""
    return _reader_of(kind).validate_json(text, strict=True)


@cache
def _reader_of(kind: Any) -> Any:
    from pydantic import TypeAdapter  # which the sandbox's end need not wait for

    return TypeAdapter(kind)


_Value = bool | int | float | str | None
_Whole = Annotated[int, Interval(gt=-(2**1000), lt=2**1000)]
_Span = (
    tuple[Literal["range"], _Whole, _Whole, _Whole]
    | tuple[Literal["between"], float, float]
    | tuple[Literal["values"], tuple[_Value, ...]]
)
_Status = Annotated[int, Interval(ge=-255, le=255)]
_CellNumber = Annotated[int, Interval(ge=1, le=10**6)]


@dataclass
class _Said:
    """What an entry says of itself once it is loaded."""

    sees: Annotated[int, Interval(ge=0)]
    is_compiled: bool
    is_batched: bool
    parameters: dict[Annotated[str, Predicate(str.isidentifier)], tuple[_Value, _Span]]  # each one's default and range
    sees_by: str | None
    has_threads: bool
    failed_cells: tuple[Annotated[str, MaxLen(_LONGEST_CELL_NOTE)], ...]


def _loaded_in(text: bytes, rules: Rules) -> Loaded:
    said: _Said = _from_json(_Said, text)
    ranges = {name: _range(span) for name, (_, span) in said.parameters.items()}
    settings = {name: default for name, (default, _) in said.parameters.items()}
    if said.sees_by is not None:
        cards = ranges.get(said.sees_by, ())
        values = [cards[0], cards[-1]] if isinstance(cards, range) else cards if isinstance(cards, tuple) else [None]
        if not all(type(value) is int and value >= 0 for value in [*values, settings.get(said.sees_by)]):
            raise ValueError("sees must be a number of cards")
    sees = min(said.sees, len(rules.deck))
    loaded = Loaded(sees, said.is_compiled, said.is_batched, ranges, settings, said.sees_by, said.has_threads)
    return loaded._replace(failed_cells=said.failed_cells)


def _range(span: _Span) -> Range:
    values: Range = range(*span[1:]) if span[0] == "range" else Between(*span[1:]) if span[0] == "between" else span[1]
    if not values:
        raise ValueError("a range needs a value")
    return values


_LONGEST_MESSAGE, _MOST_CELLS_NOTED = 8000, 100
_LINES = {None: b"deal\n"} | {move: move.name.encode() + b"\n" for move in Move}


class Inside:
    def __init__(self) -> None:
        questions, self._answers = keep_pipes_apart()
        self._questions = os.fdopen(questions, "rb")
        self._stay_awake = stay_awake_for(self._questions)
        self._cell, self._failed_cells = 0, dict[int, str]()
        faulthandler.enable()
        if TIME_IS_UP:
            faulthandler.register(TIME_IS_UP, all_threads=False, chain=True)
        while_compiling(lambda: self._say(COMPILING), lambda: self._say(COMPILED))

    def serve(self) -> None:
        self._request: LoadRequest = pickle.load(self._questions)
        try:
            loaded = self._load(self._request)
        except BaseException as error:
            self._say_failed(error, before_traceback="\n", after=on_failed_cells([*self._failed_cells.values()]))
            return
        self._say(LOADED, _as_json(loaded))
        while True:
            _, settings = pickle.load(self._questions)
            if loaded.has_threads or not (child := os.fork()):
                self._play(self._running.strategy.with_settings(settings))
            self._say(ENDED, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def _load(self, request: LoadRequest) -> Loaded:
        print_in("utf-8")

        def run_it() -> tuple[Any, bytes]:
            code = Path(request.found.main_name).read_bytes()
            return find_in_entry(request.found, self._begin_cell, self._note_failure), code

        def compile_it(strategy: Strategy) -> Any:
            from osama.arena.hosting.compiled import CompiledChooser

            return CompiledChooser(strategy, request.rules)

        self._running = load(run_it, request.spec, request.rules, compile_it)
        self._is_only_chunk = self._running.loaded.has_threads or not hasattr(os, "fork")
        failed_cells = tuple(self._failed_cells.values())
        return self._running.loaded._replace(has_threads=self._is_only_chunk, failed_cells=failed_cells)

    def _begin_cell(self, number: int) -> None:
        self._cell = number
        self._say(CELL, number)

    def _note_failure(self, error: BaseException) -> None:
        print(own_traceback(error), file=sys.stderr)
        cause = _as_text(f"{type(error).__name__}: {getattr(error, 'msg', None) or error}".removesuffix(": "))
        note = shorten(f"{self._cell} ({cause}", _LONGEST_CELL_NOTE - 1, placeholder="...") + ")"
        if len(self._failed_cells) < _MOST_CELLS_NOTED:
            self._failed_cells.setdefault(self._cell, note)

    def _play(self, strategy: Strategy) -> NoReturn:
        self._say(READY)
        try:
            while (request := pickle.load(self._questions))[0] != END_CHUNK:
                try:
                    if request[0] == BEGIN_GAME:
                        self._answer_each(strategy, *request[1:])
                    else:
                        self._answer_many(strategy, *request[1:])
                except BaseException as error:
                    self._say_failed(error)
            self._running.flush()
            if self._is_only_chunk:
                self._say(ENDED, 0)
        finally:
            os._exit(0)

    def _answer_each(self, strategy: Strategy, stream: int, shown: bytes) -> None:
        """The first view of a game, and those that follow it."""
        questions, answers, stay_awake = self._questions, self._answers, self._stay_awake
        ask = InThisProcess(strategy, self._request.rules).asker(stream)
        while True:
            os.write(answers, _LINES[ask(shown)])
            stay_awake()
            if (size := questions.peek(1)[0]) == _START_OF_A_PICKLE:
                return
            shown = questions.read(size)

    def _answer_many(self, strategy: Strategy, stream: int | None, *arrays: bytearray) -> None:
        if stream is not None:
            seed_generators(stream)
        positions, passes, rng_states = (np.frombuffer(arrays[place], np.int64) for place in (0, 1, 3))
        count = len(passes)
        upcoming = (
            np.frombuffer(arrays[2], np.int16).reshape(count, -1) if arrays[2] else np.zeros((count, 0), np.int16)
        )
        rng_states = rng_states.reshape(count, 2)
        choose = self._running.compiled or self._choose_batched
        actions = choose(strategy, positions.reshape(count, WORDS), passes, upcoming, rng_states)
        self._send(b"".join([ACTIONS, b"\n", actions.astype(np.int8).tobytes(), rng_states[:, 1].tobytes()]))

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
        self._say(FAILED, _as_text(f"{message}. {after}" if after else message))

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


def serve_inside() -> NoReturn:
    try:
        Inside().serve()
    finally:
        os._exit(0)  # without waiting for threads that the entry may have started
