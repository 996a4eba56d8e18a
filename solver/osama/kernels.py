"""The one way in which this package is compiled, and the bit operations that its kernels share."""

import contextlib
import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite.ir import IntType
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from osama.edition import digest_of_sources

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
    return cast(F, cached(_Dispatcher(function, {}, {"nopython": True, "nogil": True, **_OPTIONS}), function))


def checked(function: Callable[..., Any]) -> Any:
    """Compile someone else's function, with bounds checks."""
    return _Dispatcher(function, {}, {"nopython": True, "boundscheck": True, "forceinline": True})


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    """Compiles once for each list of types. Numba would for each constant, and such copies cannot recurse if cached."""

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        signature, types = self._compiler.fold_argument_types(args, kws)
        return signature, tuple(map(numba.types.unliteral, types))

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(self.fold_argument_types(args, kws)[1], {})


def cached(dispatcher: Any, owner: Callable[..., Any], variety: str = "") -> Any:
    """Keep a Numba function's code on disk beside `owner`'s source. `variety` must name all else it depends on."""
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
        dispatcher._cache = _Cache(owner, variety)
    return dispatcher


def helper(function: F) -> F:
    """Let kernels call a function. It is compiled into them, and stays plain when Python calls it."""
    return cast(F, register_jitable(**_OPTIONS)(function))


class _CacheFiles(CompileResultCacheImpl):  # type: ignore[misc]
    """Files of its own for each variety, so that processes which compile at once never share one."""

    def __init__(self, owner: Callable[..., Any], variety: str) -> None:
        super().__init__(owner)
        self._filename_base += variety


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made stale by a change to any of our sources and not just the function's own file."""

    def __init__(self, owner: Callable[..., Any], variety: str) -> None:
        self._impl_class = partial(_CacheFiles, variety=variety)
        super().__init__(owner)
        self._cache_file._source_stamp = digest_of_sources(), self._cache_file._source_stamp

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, which costs more than the rest of our start-up.
        # Code that is already compiled needs only the runtime.
        rtsys.initialize(target_context)
        code = self._load_overload(sig, target_context)
        if code is None:
            announce_compiling()
        return code

    def save_overload(self, sig: Any, data: Any) -> None:
        if "numba.unresolved" in data.library.get_llvm_str():
            return  # functions that call each other in a circle are linked at run time, and would crash if reloaded
        with contextlib.suppress(OSError):  # a full disk should not stop the run
            super().save_overload(sig, data)


@cache
def announce_compiling() -> None:
    """Say, once, why the run is slow to start."""
    logging.getLogger("osama").info("Compiling what this command needs, once for this machine.")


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


@intrinsic  # type: ignore[untyped-decorator]
def high_product(context: Any, one: Any, other: Any) -> Any:
    """The high half of the 128-bit product of two words, taken as unsigned. For kernels only."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in args))
        return builder.trunc(builder.lshr(product, wide(64)), args[0].type)

    return numba.int64(numba.int64, numba.int64), codegen
