"""The process in which a strategy runs, so that nothing it does can bring down or garble a comparison.

The host loads the strategy once, and forks for each round: every round then starts from the same
state, whichever worker plays it. Where there is no fork, a host plays one round and ends. Scores go to
a shared file as they are made, so they outlive a crash.
"""

import faulthandler
import gc
import io
import logging
import os
import pickle
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from osama.arena import games
from osama.arena.games import Round
from osama.arena.loading import Spec, Strategy, find
from osama.arena.marks import Compiled
from osama.arena.plain_play import PlainPlayer
from osama.arena.sources import digest_of, files_of
from osama.errors import StrategyError
from osama.game.rules import Rules
from osama.kernels import Ints

SCORES, FAULTS = "scores", "faults"
MOST_FAILURES_IN_A_ROW = 25
FAILURES_SHOWN = 3
SECONDS_TO_IMPORT = 60
_BEAT = 0.05  # seconds between signs of life


class Loaded(NamedTuple):
    """What a host found out by loading a strategy."""

    sees: int
    is_compiled: bool
    files: dict[str, bytes]  # the strategy's own source and the neighbours it imported, by relative path
    digest: str


class Host:
    """Answers the requests on standard input with messages of the form (kind, content)."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # what the strategy prints joins standard error
        self._faults = (folder / FAULTS).open("w")
        faulthandler.enable(self._faults)
        notices = logging.getLogger("osama")
        notices.setLevel(logging.INFO)
        notices.addFilter(self._relay)

    def serve(self) -> None:
        try:
            self._send("loaded", self._load(*pickle.load(self._requests)))
        except BaseException as error:
            self._send("refused", str(error) if isinstance(error, StrategyError) else f"\n{_traceback(error)}")
            return
        while self._requests.peek(1):
            round = pickle.load(self._requests)
            if not hasattr(os, "fork"):
                self._play(round)
                return
            if (child := os.fork()) == 0:
                try:
                    self._play(round)
                finally:
                    os._exit(0)
            self._send("ended", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def _load(self, spec: Spec, pickled: bytes | None, search_path: list[str], rules: Rules) -> Loaded:
        sys.path += [folder for folder in search_path if folder not in sys.path]
        sys.dont_write_bytecode = True  # a file edited twice in one second would run from stale bytecode
        faulthandler.dump_traceback_later(SECONDS_TO_IMPORT, exit=True, file=self._faults)
        source = pickle.loads(pickled) if pickled else find(spec)
        faulthandler.cancel_dump_traceback_later()
        self._strategy, self._copy = Strategy.of(source, spec.settings), spec.copy
        files = {} if pickled else files_of(source, spec)
        digest = digest_of(files, pickled or b"", self._strategy.settings)
        self._seeds_numpy = any(b"random" in code for code in [pickled or b"", *files.values()])
        self._compiled = None
        if isinstance(source, Compiled):
            from osama.arena.compiled_play import CompiledPlayer

            self._compiled = CompiledPlayer(self._strategy, spec.copy, digest.encode())
        PlainPlayer.prepare(rules)
        # A forked round ends abruptly, so the files that the strategy has open are flushed for it.
        self._files_at_load = _open_files()
        _flush(self._files_at_load)
        gc.freeze()  # which leaves only newer objects to be looked through then
        return Loaded(self._strategy.sees, bool(self._compiled), files, digest)

    def _play(self, round: Round) -> None:
        sheet, log = games.sheet_and_log(np.memmap(self._folder / SCORES, np.int64), round)
        plain = PlainPlayer(self._strategy, self._copy, round, sheet, log, self._seeds_numpy)
        compiled = None if round.plain else self._compiled
        row, stride, failures, beat = 0, 1, 0, 0.0
        while row < len(sheet):
            if (now := time.monotonic()) > beat:
                beat = now + _BEAT
                self._send("alive", None)  # fails, and so ends this process, if the comparison is gone
                faulthandler.dump_traceback_later(round.time_limit + _BEAT, exit=True, file=self._faults)
            stop = min(row + stride, len(sheet))
            try:
                if compiled:
                    compiled.play(round, sheet, log, row, stop)
                    stride = 2 * stride if time.monotonic() - now < _BEAT / 4 else max(1, stride // 2)
                else:
                    plain.play(row)
                row = stop
            except BaseException as error:
                row += int(np.argmin(sheet[row:stop, games.OUTCOME] != games.UNPLAYED))
                if (failures := failures + 1) <= FAILURES_SHOWN:
                    self._send(
                        "failure", (row, _traceback(_raised_plainly(plain.play, row, error) if compiled else error))
                    )
                sheet[row, games.OUTCOME] = games.ERROR
                row += 1
                if keeps_failing(sheet, row):
                    break
        faulthandler.cancel_dump_traceback_later()
        _flush(self._files_at_load + _open_files())
        self._send("done", None)

    def _relay(self, notice: logging.LogRecord) -> bool:
        self._send("compiling", None)
        return False

    def _send(self, kind: str, content: Any) -> None:
        sys.stdout.flush()
        self._replies.write(pickle.dumps((kind, content)))
        self._replies.flush()


def keeps_failing(sheet: Ints, played: int) -> bool:
    """Were the last of these games so many errors in a row that the strategy should be retired?"""
    latest = sheet[max(0, played - MOST_FAILURES_IN_A_ROW) : played, games.OUTCOME]
    return int((latest == games.ERROR).sum()) == MOST_FAILURES_IN_A_ROW


def _raised_plainly(play: Callable[[int], None], row: int, error: BaseException) -> BaseException:
    """Compiled code leaves no traceback, so try for the same failure as Python."""
    try:
        play(row)
    except BaseException as plain_error:
        return plain_error
    return error


def _traceback(error: BaseException) -> str:
    """The error with the strategy's own frames, and not the arena's above them."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent) + os.sep, "<frozen ")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(report.format()).rstrip()


def _open_files() -> list[io.IOBase]:
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)]


def _flush(files: list[io.IOBase]) -> None:
    for file in files:
        with suppress(ValueError, OSError):
            file.flush()


if __name__ == "__main__":
    from osama.arena import host  # under its own name, so that what it pickles can be found

    try:
        host.Host(Path(sys.argv[1])).serve()
    finally:
        if hasattr(os, "fork"):  # it has outlived its requests, so there may be no one else to tidy up
            shutil.rmtree(sys.argv[1], ignore_errors=True)
        os._exit(0)  # without waiting for threads that the strategy may have started
