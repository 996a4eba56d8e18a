"""What takes an entry's place in the game loops."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.loops.dealer import FastLoop, play_chunk
from osama.arena.hosting.referee.conversation import Conversation
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.hosting.tracebacks import StoppedError
from osama.arena.plugins.plugin import Plugin
from osama.engine.view import View
from osama.game.position import Choice
from osama.game.rules import Rules


class StandIn(ABC):
    """It starts the entry whenever there is none running, each time from a new copy.

    No game is ever played again for a score, since the entry has then seen its cards.
    """

    def __init__(self, plugin: Plugin, rules: Rules) -> None:
        assert plugin.entry
        self._plugin, self._entry, self._rules = plugin, plugin.entry, rules
        self._conversation: Conversation | None = None  # if the entry is running
        self.sees = 0
        self._card: Scorecard
        self._chunk: Chunk
        self._time_at_start: float | None = None  # None unless the entry is in the middle of a chunk
        self._compiling_at_start = self._compiling_noted = 0.0

    @abstractmethod
    def load(self) -> Loaded:
        """Raises StrategyError if the entry cannot be loaded."""

    def play(self, chunk: Chunk) -> Scorecard:
        """Raises StrategyError if the entry cannot be loaded."""
        loaded = self.load()
        self._chunk, self._card = chunk, (card := Scorecard.blank(chunk))
        self.sees = card.sees = loaded.sees_with(chunk.settings)
        card.is_batched, card.printed_at_load = loaded.is_batched, loaded.printed
        card.failed_cells = loaded.failed_cells
        with _on_one_core():
            for row, fault in play_chunk(self, self._fast_loop(loaded), self._plugin.spec.copy, chunk, card):
                card.faults[row] = fault
        if self._conversation and self._time_at_start is not None:
            self._take_stock(self._conversation)
            with suppress(StoppedError):  # its games are all played
                self._end_chunk(self._conversation)
        return card.finished()

    def for_one_game(self, stream: int) -> Callable[[View], Choice]:
        conversation = self._in_chunk()
        conversation.warden.game += 1
        ask = self._asker(conversation, stream)
        if not self._chunk.keeps_prints_by_turn:
            return ask

        def ask_and_note_prints(view: View) -> Choice:
            choice = ask(view)
            self._card.printed_by_turn.append(conversation.take_printed())
            return choice

        return ask_and_note_prints

    def close(self) -> None:
        if conversation := self._conversation:
            self._conversation, self._time_at_start, self._compiling_noted = None, None, 0.0
            conversation.close()

    @abstractmethod
    def _begin_chunk(self) -> Conversation:
        """Get the entry ready to play, in the state that loading leaves it in."""

    @abstractmethod
    def _asker(self, conversation: Conversation, stream: int) -> Callable[[View], Choice]: ...

    def _fast_loop(self, loaded: Loaded) -> FastLoop | None:
        return None

    def _end_chunk(self, conversation: Conversation) -> None:
        self.close()

    def _in_chunk(self) -> Conversation:
        if self._conversation is None or self._time_at_start is None:
            self._conversation = self._begin_chunk()
            self._conversation.warden.join_us_on_our_cores()
            self._time_at_start = self._conversation.warden.processor_time()
            self._compiling_at_start = self._conversation.warden.compiling
            self._conversation.warden.allow(self._chunk.time_limit)
        return self._conversation

    def _take_stock(self, conversation: Conversation) -> None:
        """Put the time that it has used, and what it has printed, on the scorecard."""
        if self._time_at_start is not None:
            used, compiling = conversation.warden.processor_time() - self._time_at_start, conversation.warden.compiling
            self._card.seconds += max(0.0, used - (compiling - self._compiling_at_start))
            self._card.compiling += compiling - self._compiling_noted  # with any as it loaded
            self._compiling_noted = compiling
            self._card.printed += conversation.take_printed()
            self._time_at_start = None

    def _stopped(self, conversation: Conversation, said: bytes = b"", status: int | None = None) -> StoppedError:
        """The entry cannot go on."""
        error = conversation.stopped(said, status)
        self._take_stock(conversation)
        self.close()
        return error


@contextmanager
def _on_one_core() -> Iterator[None]:
    """A referee and its entry take turns. Waking another core for each turn can take longer than the turn does."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {psutil.Process().cpu_num()})  # the system woke us on one that was idle, if any was
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
