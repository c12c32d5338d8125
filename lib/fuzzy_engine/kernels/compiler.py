"""Compiles each kernel once, as a whole.

Numba optimises every function that a kernel calls, its own `min` and `np.empty` among them, and
makes machine code for it. Then it does both again inside each caller, at every depth.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """A function that Python cannot call. It stays as LLVM IR, for its callers to link in."""

    @property
    def codegen(self) -> "_Part":
        return self

    def set_env(self, _name: str, _environment: Any) -> None:
        """There is no machine code to tell where its Python objects are."""

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Numba compiles under one lock, so a program's own functions never meet the change."""

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        usual = codegen.create_library

        def create_library(name: str) -> Any:
            called_by_python = not ConfigStack().top().no_cpython_wrapper
            return usual(name) if called_by_python else _Part(codegen, name)

        codegen.create_library = create_library
        try:
            return super().compile_extra(function)
        finally:
            codegen.create_library = usual
