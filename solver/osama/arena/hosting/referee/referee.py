"""The program of a referee. It serves the run that started it, one request at a time, and ends when that does."""

import logging
import os
import pickle
import queue
import signal
import threading
import traceback
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO, NoReturn

from osama.arena.hosting.loops.plain import prepare
from osama.arena.hosting.referee.program import Program
from osama.arena.hosting.referee.python_entry import PythonEntry
from osama.arena.hosting.referee.referees import Reply, Request
from osama.arena.hosting.referee.stand_in import StandIn
from osama.arena.hosting.sandbox.sandbox import close_all_sandboxes
from osama.arena.hosting.sandbox.warden import WAKE_UP
from osama.arena.hosting.setting_up import keep_pipes_apart
from osama.errors import OsamaError
from osama.game.rules import Rules

_SECONDS_THAT_SUGGEST_A_COLD_CACHE = 1.0


class Referee:
    def __init__(self) -> None:
        self._entries: dict[str, StandIn] = {}  # by their players' tokens
        self._notices: list[tuple[int, str]] = []
        notices = logging.getLogger("osama")
        notices.setLevel(logging.INFO)
        notices.addFilter(self._keep_for_the_run)

    def _keep_for_the_run(self, notice: logging.LogRecord) -> bool:
        self._notices.append((notice.levelno, notice.getMessage()))
        return False

    def reply_to(self, request: Request) -> Reply:
        try:
            outcome = self._outcome_of(request)
        except (OsamaError, OSError) as error:
            outcome = error
        notices, self._notices = self._notices, []
        return Reply(outcome, notices)

    def _outcome_of(self, request: Request) -> Any:
        for token in self._entries.keys() - request.tokens:
            self._entries.pop(token).close()
        token, plugin = request.tokens[-1], request.plugin
        if plugin and plugin.entry:
            self._entries[token] = (Program if plugin.entry.found.is_program else PythonEntry)(plugin, request.rules)
            prepare(request.rules)  # an entry can read our machine code, but cannot add to it
        entry = self._entries[token]
        if request.chunk is None:
            return entry.load()
        card = entry.play(request.chunk)
        if card.compiling > _SECONDS_THAT_SUGGEST_A_COLD_CACHE and isinstance(entry, PythonEntry):
            _compile_what_entries_call(request.rules)
        return card


@cache
def _compile_what_entries_call(rules: Rules) -> None:
    """Or each entry that uses these would compile them for itself, in every run."""
    import osama

    position = osama.Position.start("seed:1:1", rules)
    osama.best_line(position)
    for view in (osama.View.of(position), osama.View.of(position.deal(len(position.stock) - 3))):
        osama.estimate(view), osama.estimate(osama.Views.of([view])), osama.network_chance(view)


def _listen(pipe: BinaryIO, requests: "queue.SimpleQueue[Request]") -> NoReturn:
    """The run may end while we are in mid-game, so a thread of its own waits for that."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        close_all_sandboxes()
        os._exit(0)


def _main() -> None:
    incoming, outgoing = keep_pipes_apart()
    if WAKE_UP:
        signal.signal(WAKE_UP, lambda *_: None)
    requests, referee = queue.SimpleQueue[Request](), Referee()
    threading.Thread(target=_listen, args=(os.fdopen(incoming, "rb"), requests), daemon=True).start()
    with suppress(BrokenPipeError), os.fdopen(outgoing, "wb") as replies:
        while True:
            pickle.dump(referee.reply_to(requests.get()), replies)
            replies.flush()


if __name__ == "__main__":
    try:
        _main()
    except Exception:
        traceback.print_exc()
    finally:
        close_all_sandboxes()
        os._exit(1)
