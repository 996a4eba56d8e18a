"""Making a process fit for a strategy to run in."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from osama.arena.plugins.loading import seed_generators, while_loading


def keep_pipes_apart() -> tuple[int, int]:
    """Standard input and output, moved to where nothing reads or prints by accident. Prints join standard error."""
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def print_in(encoding: str) -> None:
    """No character that a strategy prints may raise an error, whatever the system's own encoding lacks."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]


@contextmanager
def loading_a_strategy() -> Iterator[list[io.IOBase]]:
    """Gives a list, which afterwards holds the files that the strategy left open."""
    sys.dont_write_bytecode = True  # a file edited twice in one second would run from stale bytecode
    seed_generators(0)  # for whatever the strategy draws as it is imported
    usual = gc.get_threshold()
    gc.set_threshold(100_000)  # importing and compiling make many objects, and little garbage
    gc.freeze()  # which leaves only newer objects to be looked through for open files
    gc.enable()
    files: list[io.IOBase] = []
    with while_loading():
        yield files
    files += open_files()
    flush(files)
    gc.freeze()
    gc.set_threshold(*usual)


def open_files() -> list[io.IOBase]:
    """A strategy's process ends abruptly, so these are flushed for it."""
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)]


def flush(files: list[Any]) -> None:
    for file in files:
        with suppress(ValueError, OSError):
            file.flush()
