"""Shortcuts through numba's compiler, which shorten a first run and the loading of cached kernels.

numba gives every function machine code and a wrapper for Python, and optimises it three times. Most kernels are only
called by other kernels. Here those stay LLVM's IR, and are linked into the kernel that Python calls, which alone is
optimised and cached. This leans on numba's private names, so `kernels` uses it only with versions that were tested.
"""

from functools import cache, cached_property, partialmethod
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen, compiler, registry

# These serve what no kernel has: `with`, inner functions, `literal_unroll`, array expressions and `inspect_types`.
_UNUSED_PASSES = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables", "LiteralUnroll"),
    *("LiteralPropagationSubPipelinePass", "NopythonRewrites", "AnnotateTypes"),
}


class _WholeLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel that Python calls. The passes that are left out serve reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            is_own = function.linkage == binding.Linkage.external and not function.is_declaration
            if is_own and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"  # so that it is not kept once its wrapper has inlined it
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _PartLibrary(_WholeLibrary):
    """The code of a kernel that others link in. It never runs by itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Only bitcode is kept, which takes a fraction of a module's memory."""
        self._finalized = True
        self._bitcode = super()._get_module_for_linking().as_bitcode()
        self._final_module = self._shared_module = None

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return binding.parse_bitcode(self._bitcode)

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _WholeCompiler(compiler.Compiler):  # type: ignore[misc]
    library = _WholeLibrary

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        result.fndesc.typemap = result.fndesc.calltypes = None
        return result._replace(metadata={}, call_helper=None)  # these and the types would keep numba's IR alive


class PartCompiler(_WholeCompiler):
    library = _PartLibrary


class _PartDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile once for each constant argument. LLVM folds constants anyway."""
        return super().get_call_template([numba.types.unliteral(each) for each in arguments], keywords)


class Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    """Python calls it whole, and other kernels see it as a part."""

    __init__ = partialmethod(registry.CPUDispatcher.__init__, pipeline_class=_WholeCompiler)

    def _compilation_chain_init_hook(self) -> None:
        """numba would search all installed packages for extensions, which our kernels do not use."""

    def compile(self, signature: Any) -> Any:
        return _with_deep_stack(super().compile, signature)

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_

    @cached_property
    def _part(self) -> Any:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _PartDispatcher(self.py_func, {}, options, pipeline_class=PartCompiler)


def _with_deep_stack(function: Any, argument: Any) -> Any:
    """Python maps and unmaps its stack in small chunks as numba recurses. A huge frame leaves one large chunk free."""
    return function(argument)


_with_deep_stack.__code__ = _with_deep_stack.__code__.replace(co_stacksize=(1 << 16) + 1)


def reduce(result: Any) -> tuple[Any, ...]:
    """What the cache keeps of a compiled `Kernel`: its machine code, and nothing that only a linker would need."""
    (name, kind, (code, _)), description, environment, signature, *_ = result._reduce()
    return (name, kind, (code, _empty_module())), description, environment, signature, False, (), "", (), ()


def rebuild(context: Any, reduced: tuple[Any, ...]) -> Any:
    """The reverse of `reduce`. It does not set up numba's compiler, which takes half a second."""
    context.codegen()._engine._defined_symbols.add(reduced[1].llvm_cpython_wrapper_name)
    return compiler.CompileResult._rebuild(context, *reduced)


@cache
def _empty_module() -> bytes:
    return bytes(binding.parse_assembly("").as_bitcode())
