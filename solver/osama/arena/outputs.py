"""What a comparison itself writes. It may lie in the folder of entries, and is then no part of any entry."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

PathLike = str | os.PathLike[str]

_ACCOUNT = re.compile(r"[0-9a-f]{24}")


class Outputs:
    """Its methods take paths whose links have been resolved."""

    def __init__(self, ledger: PathLike | None, logs: PathLike | None, files: Iterable[PathLike]) -> None:
        self._ledger = None if ledger is None else Path(os.path.realpath(ledger))
        self._logs = None if logs is None else Path(os.path.realpath(logs))
        self._files = {Path(os.path.realpath(f"{os.fspath(file)}{end}")) for file in files for end in ("", ".resume")}

    def include(self, path: Path) -> bool:
        """Is it an output file, a log, or an account of the ledger?"""
        is_log = path.parent == self._logs and path.suffix == ".log"
        is_account = path.parent == self._ledger and bool(_ACCOUNT.fullmatch(path.name))
        return path in self._files or is_log or is_account

    def lie_in(self, folder: Path) -> bool:
        """Are the ledger or the logs in it? Then this run may have made it, though it may hold other things too."""
        return any(ours.is_relative_to(folder) for ours in (self._ledger, self._logs) if ours)
