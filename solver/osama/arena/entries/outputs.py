"""Which files in a contest's folder are our own output, and so no part of any entry.

They are known by their look, since an earlier command may have written them. A file that is wrongly taken for ours
is missing from the entries' copies, so it cannot sway a game unnoticed.
"""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path

LEDGER_SUFFIX, LOG_SUFFIX = ".games", ".log"

_BEGINNINGS = (
    rb"[0-9,]+ games?, seed [0-9]",  # what `compare` prints
    rb'\{"games": [0-9]+, "seed": ',  # its summary
    rb'\{"index": [0-9]+, "strategy": ',  # its records
    rb"index,strategy,outcome,",
    rb"\xef\xbb\xbfname,number,rank,",  # marks
    rb"(?s:\s*<!doctype html>.*<title>Osama: )",  # a report, or feedback
)
_BEGINNING = re.compile(b"|".join(_BEGINNINGS))
_BYTES_READ = 400


def is_output(file: Path) -> bool:
    """Is it part of a ledger, a log, or the results of a comparison, finished or not?"""
    if file.suffix in (LEDGER_SUFFIX, LOG_SUFFIX, ".resume") or Path(f"{file}.resume").exists():
        return True
    with suppress(OSError, EOFError, zlib.error), (gzip.open if file.suffix == ".gz" else open)(file, "rb") as content:
        return bool(_BEGINNING.match(content.read(_BYTES_READ)))
    return False
