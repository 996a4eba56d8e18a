"""The stand-in for an entry in Python, whose process runs `inside.py`."""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.loaded import SECONDS_TO_IMPORT, Loaded
from osama.arena.hosting.loops.batched import AskMany, BatchedLoop
from osama.arena.hosting.loops.dealer import FastLoop
from osama.arena.hosting.referee import messages
from osama.arena.hosting.referee.conversation import CHOICES, Conversation, disguised
from osama.arena.hosting.referee.replies import cell_in, loaded_in, message_in, status_in
from osama.arena.hosting.referee.stand_in import StandIn
from osama.arena.hosting.sandbox.warden import Shares
from osama.arena.hosting.scorecard import NOT_LOADED, FailureKind
from osama.arena.hosting.tracebacks import ReportedError, StoppedError
from osama.engine.kernels import Ints
from osama.engine.many_games import PASS_NUMBER, ManyGames
from osama.engine.view import View
from osama.errors import StrategyError
from osama.game.position import Choice

_PROGRAM = "__import__('osama.arena.hosting.referee.inside', fromlist=['main']).main()"  # leaves `__main__` empty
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
        request = messages.Load(self._plugin.spec, entry.found, self._rules, not confinement.trust, confinement.memory)
        try:
            said = self._expect(conversation, messages.LOADED, request)
            loaded: Loaded = self._checked(conversation, said, lambda text: loaded_in(text, self._rules))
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
        self._expect(self._conversation, messages.READY, (messages.BEGIN_CHUNK, self._chunk.settings))
        return self._conversation

    def _end_chunk(self, conversation: Conversation) -> None:
        conversation.warden.game += 1
        try:
            self._expect(conversation, messages.ENDED, (messages.END_CHUNK,))
        except ReportedError:
            self.close()
        if self._loaded.has_threads or conversation.warden.state() != self._state_at_load:
            self.close()
        conversation.warden.allow(None)

    def _asker(self, conversation: Conversation, stream: int) -> Callable[[View], Choice]:
        new_stream: int | None = disguised(stream)

        def ask(view: View) -> Choice:
            nonlocal new_stream
            lineup, _, unseen, pass_number, _, _, upcoming = view
            question = messages.VIEW, new_stream, lineup, unseen, pass_number, upcoming, view._key
            line, new_stream = conversation.ask(pickle.dumps(question)), None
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
            question = messages.VIEWS, new_stream, *map(bytearray, (*arrays, rng_states.take(seats, axis=0)))
            new_stream = None
            with self._timed(conversation, shares, seats):
                self._expect(conversation, messages.ACTIONS, question)
                if len(answer := conversation.read(9 * count)) < 9 * count:
                    raise self._stopped(conversation)
            rng_states[seats, 1] = np.frombuffer(answer, np.int64, offset=count)
            return np.frombuffer(answer, np.int8, count).astype(np.int64)

        return ask

    @contextmanager
    def _timed(self, conversation: Conversation, shares: Shares, seats: Ints) -> Iterator[None]:
        """A call about these games. The time limit holds for the call, and for each game's shares of all its calls."""
        warden, before = conversation.warden, shares.seconds.copy()
        warden.game, warden.shares = warden.game + 1, shares
        shares.ask(seats)
        try:
            yield
        except StoppedError:
            shares.seconds = before  # these views will be asked again, one at a time
            raise
        finally:
            warden.shares = None
        if shares.seconds[seats].max() > self._chunk.time_limit:
            warden.time_is_up()
            raise self._stopped(conversation)

    def _expect(self, conversation: Conversation, word: bytes, request: Any) -> bytes:
        """What follows this word in the answer to a request."""
        line = self._answer_in(conversation, conversation.ask(pickle.dumps(request)), may_end=word == messages.ENDED)
        said, _, rest = line.rstrip().partition(b" ")
        if said != word:
            raise self._stopped(conversation, line)
        return rest

    def _answer_in(self, conversation: Conversation, line: bytes, may_end: bool = False) -> bytes:
        """The first line from this one on that is an answer. Raises ReportedError or StoppedError if it failed."""
        word, _, rest = line.rstrip().partition(b" ")
        while word in (messages.COMPILING, messages.COMPILED, messages.CELL):
            if word == messages.CELL:
                self._cell = self._checked(conversation, rest, cell_in)
            else:
                conversation.warden.is_compiling = word == messages.COMPILING
            line = conversation.ask(b"")
            word, _, rest = line.rstrip().partition(b" ")
        if word == messages.FAILED:
            raise conversation.reported(self._checked(conversation, rest, message_in))
        if word == messages.ENDED and not may_end:
            raise self._stopped(conversation, status=self._checked(conversation, rest, status_in))
        return line

    def _checked(self, conversation: Conversation, text: bytes, read: Callable[[bytes], Any]) -> Any:
        try:
            return read(text)
        except ValueError:
            raise self._stopped(conversation, text or b"\n") from None
