"""Machine code kept on disk.

Numba's own cache misses changes outside a function's file, and keeps an index that a failed write leaves
wrong. Here a file's name says all that its code depends on, so there is nothing to fall out of step. Any failure,
a change in the private parts of Numba that this uses included, is a miss: the function is compiled again.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba

from osama.engine.code_digest import code_digest
from osama.engine.files import write_whole

SHARED_CACHE = "OSAMA_SHARED_CACHE"
"""Tells a confined process where the user's own cache is, which it can read but not write."""

_CHECK_BYTES = hashlib.sha256().digest_size


class CodeCache:
    """Stands in for the cache of one Numba function. Its files go beside the source of `owner`."""

    cache_path = None

    def __init__(self, function: Callable[..., Any], owner: Callable[..., Any], also: Any = ()) -> None:
        """`also` is whatever else the code depends on, that its names do not lead to."""
        self._function, self._also = function, also
        self._source = Path(owner.__code__.co_filename).absolute()
        self._stem = re.sub(r"[^\w.]", "", f"{self._source.stem}.{owner.__qualname__}")

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            from numba.core.compiler import CompileResult

            name = self._name(signature, context)
            for folder in self._folders():
                if (payload := _checked(folder / name)) is not None:
                    if b"NRT_" in payload:  # compiled code needs no more of Numba than its runtime, and seldom that
                        from numba.core.runtime import rtsys

                        rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            # Addresses, and our own functions that call each other in a circle, are linked at run time.
            if result.library.has_dynamic_globals or "numba.unresolved" in result.library.get_llvm_str():
                return
            name, payload = self._name(signature, result.target_context), dumps(result._reduce())
            for folder in self._folders():
                with suppress(OSError):
                    folder.mkdir(parents=True, exist_ok=True)
                    write_whole(folder / name, hashlib.sha256(payload).digest() + payload, sync=False)
                    self._drop_older(folder / name)
                    return

    def flush(self) -> None:
        """Nothing is held in memory."""

    @cached_property
    def _digest(self) -> str:
        return code_digest(self._function, self._also)[:16]

    def _name(self, signature: Any, context: Any) -> str:
        machine = sys.implementation.cache_tag, numba.__version__, context.codegen().magic_tuple()
        settings = numba.config.BOUNDSCHECK, numba.config.OPT  # a run for debugging keeps its code apart
        return f"{self._stem}-{code_digest(machine, settings, str(signature))[:16]}-{self._digest}.nbc"

    def _folders(self) -> Iterator[Path]:
        """From the best place to the last resort."""
        own = own_cache(self._source.parent)
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            yield Path(chosen, own)
            return
        if self._source.is_file():
            yield self._source.parent / "__pycache__"
        if shared := os.environ.get(SHARED_CACHE):
            yield Path(shared, own)
        yield shared_cache() / own

    @staticmethod
    def _drop_older(file: Path) -> None:
        """Remove what earlier code left for the same function, types, machine and settings."""
        for other in file.parent.glob(file.name.rpartition("-")[0] + "-*.nbc"):
            if other != file:
                other.unlink()


def own_cache(sources: Path) -> str:
    """The name, in a shared cache, of the folder for the code that is written in this one."""
    return f"{sources.name}-{code_digest(str(sources))[:16]}"


def shared_cache() -> Path:
    """Where machine code goes that is not kept beside its source."""
    import platformdirs

    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("osama-solver")).absolute()


def _checked(file: Path) -> bytes | None:
    with suppress(OSError):
        content = file.read_bytes()
        if hashlib.sha256(content[_CHECK_BYTES:]).digest() == content[:_CHECK_BYTES]:
            return content[_CHECK_BYTES:]
    return None


@cache
def announce_compiling() -> None:
    """Say, once, why the run is slow to start."""
    logging.getLogger("osama").info("Compiling what this command needs, once for this machine.")
