"""A strategy's process ends abruptly, so the files that it left open are flushed for it."""

import gc
import io
from contextlib import suppress
from typing import Any


def open_files() -> list[io.IOBase]:
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)]


def flush(files: list[Any]) -> None:
    for file in files:
        with suppress(ValueError, OSError):
            file.flush()
