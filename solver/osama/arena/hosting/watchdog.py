"""The time limit, which holds even in compiled code. Compiling never counts as playing."""

import faulthandler
import time
from pathlib import Path
from typing import Any

from numba.core import event


class Watchdog(event.Listener):  # type: ignore[misc]
    """Ends this process when its time is up. Then, or on a crash, it writes where the code was to a file."""

    def __init__(self) -> None:
        self._file: Any = None
        self._deadline: float | None = None
        self._compiling, self._paused_at = 0, 0.0
        event.register("numba:compiler_lock", self)

    def report_to(self, path: Path) -> None:
        file = path.open("w")
        faulthandler.enable(file)
        self._file = file

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True, file=self._file)

    def rest(self) -> None:
        self._deadline = None
        faulthandler.cancel_dump_traceback_later()

    def on_start(self, _: Any) -> None:
        self._compiling += 1
        if self._compiling == 1:
            self._paused_at = time.monotonic()
            faulthandler.cancel_dump_traceback_later()

    def on_end(self, _: Any) -> None:
        self._compiling -= 1
        if not self._compiling and self._deadline is not None:
            self.allow(self._deadline - self._paused_at)
