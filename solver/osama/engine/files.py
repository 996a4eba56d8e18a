"""Writing files so that a crash, or another run, cannot leave half of one."""

import errno
import os
import sys
import time
from pathlib import Path
from typing import BinaryIO

_TRIES_TO_REPLACE = 50


def write_whole(path: Path, content: bytes, *, sync: bool = True) -> None:
    """Replace a file in one step, once its new content is safely on disk.

    A file that is checked when it is read, and can be done without, need not wait for the `sync`.
    """
    path = Path(os.path.realpath(path))  # write through a link, as `open` would
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        _replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for tries_left in reversed(range(_TRIES_TO_REPLACE)):
        try:
            os.replace(draft, path)
            return
        except PermissionError:  # Windows refuses for as long as anyone is reading the file
            if not tries_left:
                raise
            time.sleep(0.02)


def try_to_lock(file: BinaryIO) -> bool:
    """Keep other runs from locking this file until it is closed. False if one of them has it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some file systems have no locks at all
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
