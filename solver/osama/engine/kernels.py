"""The one way in which this package is compiled, and the bit operations that its kernels share."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite.ir import IntType
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic
from numpy.typing import NDArray

from osama.engine.code_cache import CodeCache
from osama.engine.pipelines import ForGames, ForHelpers, ForKernels, LinkOnly

F = TypeVar("F", bound=Callable[..., Any])
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Kernels never allocate, so they can do without reference counts, which cost an atomic write for each
# array passed to a function.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

SCATTER = 0x9E3779B97F4A7C15 - (1 << 64)
"""2**64 over the golden ratio, as an int64. Multiplying by it spreads a key over the high bits."""

unsigned: Callable[[Any], Any] = np.uint64
"""For an index in a hot loop: it spares Numba's test for a negative one."""


def records(count: int, fields: Sequence[str]) -> Any:
    """An array of zeroed records of int64 fields, which kernels read and write by name: `memo[slot].state`."""
    return np.zeros(count, record_type(*fields))


@cache
def record_type(*fields: str) -> np.dtype[Any]:
    """The type of such a record."""
    return np.dtype((np.record, np.dtype([(field, np.int64) for field in fields], align=True)))


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL, and its code is cached on disk."""
    dispatcher = _dispatcher(function, ForKernels, nogil=True, **_OPTIONS)
    return cast(F, cached(dispatcher, function, _OPTIONS))


def checked(function: Callable[..., Any]) -> Any:
    """Compile someone else's function, with bounds checks, for compiled code to call."""
    function.is_strategy_code = True  # type: ignore[attr-defined]
    return _linked(function, LinkOnly, boundscheck=True, forceinline=True, _nrt=True)


def game_loop(function: Callable[..., Any]) -> Any:
    """Compile a function of ours that Python calls, and that calls a `checked` one."""
    return _dispatcher(function, ForGames, **_OPTIONS)


def may_compile_strategies() -> bool:
    """NUMBA_DISABLE_JIT asks for one's own code to run as Python, for a debugger or for coverage."""
    return not numba.config.DISABLE_JIT


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    """Compiles once for each list of types. Numba would for each constant, and such copies cannot recurse if cached."""

    def compile(self, signature: Any) -> Any:
        """Also under NUMBA_DISABLE_JIT: kernels rely on machine arithmetic, and cannot run as Python."""
        with global_compiler_lock:
            was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
            try:
                return super().compile(signature)
            finally:
                numba.config.DISABLE_JIT = was_disabled

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        signature, types = self._compiler.fold_argument_types(args, kws)
        return signature, tuple(map(numba.types.unliteral, types))

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(self.fold_argument_types(args, kws)[1], {})


def cached(dispatcher: Any, owner: Callable[..., Any], also: Any = ()) -> Any:
    """Keep a Numba function's code on disk, as CodeCache says."""
    dispatcher._cache = CodeCache(dispatcher.py_func, owner, also)
    return dispatcher


def helper(function: F) -> F:
    """Let kernels call a function. It is compiled into them, and stays plain when Python calls it."""
    return _callable_by_kernels(function, _linked(function, ForHelpers, **_OPTIONS))


def inlined(function: F) -> F:
    """A helper that is always compiled into its caller, so that the tuples it is given stay in registers."""
    return _callable_by_kernels(function, _linked(function, ForHelpers, forceinline=True, **_OPTIONS))


def _linked(function: Callable[..., Any], pipeline: type[LinkOnly], **options: Any) -> Any:
    return _dispatcher(function, pipeline, no_cpython_wrapper=True, **options)


def _dispatcher(function: Callable[..., Any], pipeline: type[LinkOnly], **options: Any) -> Any:
    return _Dispatcher(function, {}, {"nopython": True, "no_cfunc_wrapper": True, **options}, pipeline_class=pipeline)


def _callable_by_kernels(function: F, dispatcher: Any) -> F:
    """Numba asks an object for its `_numba_type_`. That holds the dispatcher weakly, so the function keeps it too."""
    vars(function).update(_numba_type_=dispatcher._numba_type_, dispatcher=dispatcher)
    return function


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
leading_zeros = _bit_operation(lambda builder, bits, false: builder.ctlz(bits, false))
"""The clear bits above the highest set one, or 64. For kernels only."""


@intrinsic  # type: ignore[untyped-decorator]
def high_product(context: Any, one: Any, other: Any) -> Any:
    """The high half of the 128-bit product of two words, taken as unsigned. For kernels only."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in args))
        return builder.trunc(builder.lshr(product, wide(64)), args[0].type)

    return numba.int64(numba.int64, numba.int64), codegen
