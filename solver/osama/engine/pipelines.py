"""Ways to compile that leave out work whose result is never used. Each is a `pipeline_class` for Numba.

Numba makes optimised machine code for every function, and then again for each caller with that function inside it.
A kernel whose helpers are four deep pays five times, and only the last copy is ever run. Numba also searches every
function for things that kernels never have. This rests on Numba's private parts, hence the upper bound on Numba.
"""

from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from llvmlite.binding import create_new_function_pass_manager, parse_assembly
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_UNRESOLVED = ".numba.unresolved$"
_NEEDLESS_PASSES = {
    "inline_closure_likes",  # for comprehensions and inner functions
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",  # for arithmetic on whole arrays
    "inline_inlinables",  # LLVM does our inlining
    "inline_overloads",
    "with_lifting",
    "literal_unroll",
    "LiteralPropagation",
}


class _Tidied(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises each function in full, and then the whole module again. Here the first step only tidies up."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        builder, passes = self._codegen._pass_builder(), create_new_function_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        for function in module.functions:
            if not function.is_declaration:
                passes.run(function, builder)


class _OptimisedOnce(_Tidied):
    """Numba's first round of optimising a whole module is there to remove reference counts, and kernels have none."""

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Joined(_Tidied):
    """Where two functions call each other, one finds the other through a pointer that Numba would set at run time.

    Both are in this module, so here the pointer becomes a constant, and the call a direct one that can be cached.
    """

    def _optimize_final_module(self) -> None:
        pointers, module = ir.Module(), self._final_module
        pointers.triple, pointers.data_layout = module.triple, module.data_layout
        for name in (each.name for each in module.global_variables if each.name.startswith(_UNRESOLVED)):
            function = ir.Function(pointers, ir.FunctionType(ir.VoidType(), []), name.removeprefix(_UNRESOLVED))
            pointer = ir.GlobalVariable(pointers, ir.IntType(8).as_pointer(), name)
            pointer.initializer, pointer.global_constant = function.bitcast(pointer.value_type), True
        module.link_in(parse_assembly(str(pointers)))
        for name in (each.name for each in pointers.global_values if each.name.startswith(_UNRESOLVED)):
            module.get_global_variable(name).linkage = "internal"
        super()._optimize_final_module()


class _Unfinished(_Tidied):
    """Holds LLVM's intermediate code, and never gets to machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # only machine code has a place for one

    def _optimize_final_module(self) -> None:
        """The caller's optimisation takes in this code too."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnly(Compiler):  # type: ignore[misc]
    """For any function that only compiled code calls."""

    library: type[Any] = _Unfinished

    def __init__(self, *args: Any, **options: Any) -> None:
        _import_compiler()
        super().__init__(*args, **options)

    def define_pipelines(self) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class ForHelpers(LinkOnly):
    """For our own such functions, which are plain loops over numbers."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class ForKernels(ForHelpers):
    """For our own functions that Python calls."""

    library = _OptimisedOnce


class ForGames(ForHelpers):
    """For the loop around a strategy, which may have reference counts to remove."""

    library = _Joined


@cache
def _import_compiler() -> None:
    """Numba imports SciPy's linear algebra just to learn that it is there. We require SciPy, so skip that."""
    from numba.np import linalg

    ensure_blas, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import numba.np.arraymath  # noqa: F401
    finally:
        linalg.ensure_blas = ensure_blas
