"""Compile a function only so far as is needed to link it into the compiled code that calls it.

Numba makes optimised machine code for every function, and then again for each caller with that function inside it.
A kernel whose helpers are four deep pays five times, and only the last copy is ever run. This skips the others.
It rests on Numba's private parts, hence the upper bound on Numba.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class LinkOnly(Compiler):  # type: ignore[misc]
    """A `pipeline_class` for functions that Python never calls."""

    def define_pipelines(self) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Holds LLVM's intermediate code, and never gets to machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # only machine code has a place for one

    def _optimize_final_module(self) -> None:
        """The caller's optimisation takes in this code too."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0
