"""The one way in which this package is compiled, and the bit operations that its kernels share."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

# Kernels never allocate, so they can do without reference counts, which cost an atomic write for each
# array passed to a function.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

SCATTER = 0x9E3779B97F4A7C15 - (1 << 64)
"""2**64 over the golden ratio, as an int64. Multiplying by it spreads a key over the high bits."""


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL, and its code is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Let kernels call a function. It is compiled into them, and stays plain when Python calls it."""
    return cast(F, register_jitable(**_OPTIONS)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made stale by a change to any of our sources and not just the function's own file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _digest_of_sources()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, which costs more than the rest of our start-up.
        # Code that is already compiled needs only the runtime.
        rtsys.initialize(target_context)
        code = self._load_overload(sig, target_context)
        if code is None:
            _announce_compiling()
        return code

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk should not stop the run
            super().save_overload(sig, data)


@cache
def _digest_of_sources() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _announce_compiling() -> None:
    logging.getLogger("osama").info("Compiling for this machine. Later runs will start at once.")


def _bit_operation(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int], int]:
    """A function of an int64 that compiles to one instruction."""

    def operation(context: Any, bits: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0], context.get_constant(numba.boolean, False))

        return numba.int64(numba.int64), codegen

    return cast(Callable[[int], int], intrinsic(operation))


lowest_bit = _bit_operation(lambda builder, bits, false: builder.cttz(bits, false))
"""The place of the lowest set bit, or 64 if there is none. For kernels only."""
highest_bit = _bit_operation(lambda builder, bits, false: builder.xor(builder.ctlz(bits, false), bits.type(63)))
"""The place of the highest set bit, which must exist. For kernels only."""
