"""The process in which a strategy runs, so that nothing it does can bring down or garble a comparison.

The host loads the strategy once, and forks for each round, any number at a time: every round then starts
from the same state, and shares the host's memory. A host that is not to fork plays one round and ends.
A round has a folder of its own, in which its scores are written as they are made, so that they outlive a crash.
"""

import gc
import logging
import os
import pickle
import random
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from osama.arena.hosting import snapshot
from osama.arena.hosting.inputs import Inputs, Watcher, digest_of, files_in
from osama.arena.hosting.loading import Spec, Strategy, find
from osama.arena.hosting.parameters import Range, ranges_of
from osama.arena.hosting.plain_player import flush, open_files, own_traceback
from osama.arena.hosting.player import Player
from osama.arena.hosting.rounds import Paper, Round
from osama.arena.hosting.sources import Sources, files_named_in, home_of
from osama.arena.hosting.threads import has_threads
from osama.arena.hosting.timekeeper import Timed
from osama.errors import StrategyError
from osama.game.rules import Rules

REQUEST, ANSWER, SCORES, PRINTED, FAILURE, DONE = "request", "answer", "scores", "printed", "failure-", "done"
"""The files in the folder of a request. The pipes carry only its name."""
LOAD, COMPILING = "load", "compiling"
FORKING, ONE_ROUND = "forking", "one-round"
"""The two kinds of host."""
CANNOT_WRITE = 122
"""The status of a request whose files could not be written, which is no fault of the strategy's."""
SECONDS_TO_IMPORT = 60

_USUAL_COLLECTING = gc.get_threshold()


class Loading(NamedTuple):
    """A request to load a strategy."""

    spec: Spec
    packed: bytes | None  # the strategy itself, if it was given as an object
    search_path: list[str]
    rules: Rules
    folder: Path | None  # that it runs in, if it is an entry
    keeps_prints: bool  # with each request, and not on standard error


class Done(NamedTuple):
    """What a round leaves when it ends as it should."""

    seconds: float  # of processor time
    inputs: Inputs


class Loaded(NamedTuple):
    """What a host found out by loading a strategy."""

    sees: int
    is_compiled: bool
    is_batched: bool
    sources: Sources
    ranges: dict[str, Range]  # of the parameters that were not given
    settings: dict[str, Any]  # of those
    sees_by: str | None  # the one of those that says how many cards it sees
    has_threads: bool  # that a fork would lack


class Host:
    """Reads the name of a request from each line of standard input. Answers with that name and an exit status."""

    def __init__(self, folder: Path, forks: bool) -> None:
        self._folder, self._forks = folder, forks
        self._requests, self._replies = os.fdopen(os.dup(0)), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # what the strategy prints joins standard error
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        self._timed = Timed()
        notices = logging.getLogger("osama")
        notices.setLevel(logging.INFO)
        notices.addFilter(self._relay)

    def serve(self) -> None:
        """Returns when the comparison has gone, however it ended."""
        for name in map(str.strip, self._requests):
            folder = self._folder / name
            if name == LOAD:
                self._reply(name, self._answer_load(folder))
            elif not self._forks:
                threading.Thread(target=self._end_with_comparison, daemon=True).start()
                self._play_and_exit(folder)
            elif child := os.fork():
                threading.Thread(target=self._await, args=(name, child), daemon=True).start()
            else:
                self._play_and_exit(folder)

    def _play_and_exit(self, folder: Path) -> NoReturn:
        try:
            self._play(folder)
        except OSError:  # ours, since the strategy's errors are all caught
            os._exit(CANNOT_WRITE)
        finally:
            os._exit(0)

    def _end_with_comparison(self) -> None:
        self._requests.read()
        end(self._folder)

    def _await(self, name: str, child: int) -> None:
        self._reply(name, os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def _relay(self, notice: logging.LogRecord) -> bool:
        self._reply(COMPILING, 0)
        return False

    def _reply(self, name: str, status: int) -> None:
        with suppress(BrokenPipeError):
            os.write(self._replies, f"{name} {status}\n".encode())  # one short write, which no other can split

    def _answer_load(self, folder: Path) -> int:
        try:
            (folder / ANSWER).write_bytes(pickle.dumps(self._try_to_load(folder)))
        except OSError:
            return CANNOT_WRITE
        return 0

    def _begin(self, folder: Path) -> None:
        self._timed.begin(folder)
        if self._keeps_prints:
            with (folder / PRINTED).open("ab") as file:
                os.dup2(file.fileno(), 1)
                os.dup2(file.fileno(), 2)

    def _try_to_load(self, folder: Path) -> Loaded | str:
        request: Loading = pickle.loads((folder / REQUEST).read_bytes())
        self._keeps_prints = request.keeps_prints
        self._begin(folder)
        try:
            return self._load(request)
        except BaseException as error:
            return str(error) if isinstance(error, StrategyError) else f"\n{own_traceback(error)}"
        finally:
            flush([sys.stdout])

    def _load(self, request: Loading) -> Loaded:
        spec, packed, search_path, rules, own_folder, _ = request
        if own_folder and own_folder.is_dir():  # which it may not be on a cluster's worker
            os.chdir(own_folder)
        sys.path += [folder for folder in search_path if folder not in sys.path]
        sys.dont_write_bytecode = True  # a file edited twice in one second would run from stale bytecode
        random.seed(0)  # for whatever the strategy draws as it is imported
        np.random.seed(0)
        gc.set_threshold(100_000)  # importing and compiling make many objects, and little garbage
        self._watcher = Watcher(self._folder)
        if own_folder and not spec.is_loose:
            self._watcher.inputs.own_folder = str(own_folder)
            self._watcher.expect(files_in(str(own_folder)))
        source = snapshot.unpack(packed) if packed else find(spec)
        strategy = Strategy.of(source, spec.settings)
        sources = Sources.of(source, spec, packed, strategy.settings)
        self._expect_files(sources, home_of(source, spec))
        self._player = player = Player(strategy, spec.copy, rules)
        # A forked round ends abruptly, so the files that the strategy has open are flushed for it.
        self._files_at_load = open_files()
        flush(self._files_at_load)
        gc.freeze()  # which leaves only newer objects to be looked through then
        gc.set_threshold(*_USUAL_COLLECTING)
        ranges = {name: each for name, each in ranges_of(strategy.source).items() if name not in spec.settings}
        return Loaded(
            sees=strategy.sees,
            is_compiled=player.is_compiled,
            is_batched=player.is_batched,
            sources=sources,
            ranges=ranges,
            settings={name: strategy.settings[name] for name in ranges},
            sees_by=strategy.declared_sees if strategy.declared_sees in ranges else None,
            has_threads=has_threads(),
        )

    def _expect_files(self, sources: Sources, home: Path | None) -> None:
        self._watcher.expect(sources.named)
        if home:
            self._watcher.expect(home.parent / name for name in sources.files)
        if home and not sources.is_built_in:
            self._watcher.expect(files_named_in(sources.files.values(), {home.parent, Path.cwd()}))
        if sources.is_built_in:  # a release may change its source without changing its play, which `--resume` allows
            self._watcher.inputs.read = {path: digest_of(path) for path in map(str, sources.named)}

    def _play(self, folder: Path) -> None:
        self._begin(folder)
        round: Round = pickle.loads((folder / REQUEST).read_bytes())
        paper, began = Paper.over(np.memmap(folder / SCORES, np.uint8), round), time.process_time()
        for row, fault in self._player.play(round, paper):
            (folder / f"{FAILURE}{row}").write_bytes(pickle.dumps(fault))
        done = Done(time.process_time() - began, self._watcher.inputs)
        flush([sys.stdout, *self._files_at_load, *open_files()])
        (folder / DONE).write_bytes(pickle.dumps(done))


def end(folder: Path) -> NoReturn:
    """End a host that has outlived its comparison, when there may be no one else to tidy up."""
    shutil.rmtree(folder, ignore_errors=True)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)  # its own group: any rounds, and any processes that the strategy started
    os._exit(0)  # without waiting for threads that the strategy may have started


if __name__ == "__main__":
    from osama.arena.hosting import host  # under its own name, so that what it pickles can be found

    try:
        host.Host(Path(sys.argv[1]), forks=sys.argv[2] == FORKING).serve()
    finally:
        end(Path(sys.argv[1]))
