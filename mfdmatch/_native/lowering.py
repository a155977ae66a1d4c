"""Lower kernels and their helpers to LLVM's language with numba, each once, and stop there.

numba would also optimise and emit machine code for every helper by itself, which takes longer than all the rest.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, type_callable

from mfdmatch._native.kernel import popcount, prefetch

# Passes for what kernels do not have: array expressions, closures and reference counts.
_NEEDLESS = ("NopythonRewrites", "InlineOverloads", "IRLegalization", "InlineClosureLikes")


class _Unfinished(JITCodeLibrary):
    """Code that is only for linking into other code."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes[:] = [step for step in pipeline.passes if step[0].__name__ not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


@cache
def _typing_context() -> Any:
    """numba's own, but it remembers the type of each call, such as that of adding two integers."""
    context, resolve = copy(cpu_target.typing_context), cpu_target.typing_context.resolve_function_type
    remembered = cache(lambda function, arguments: resolve(function, arguments, {}))
    context.resolve_function_type = lambda function, arguments, named: (
        resolve(function, arguments, named)
        if named or isinstance(function, str)
        else remembered(function, tuple(arguments))
    )
    context.refresh = cpu_target.typing_context.refresh
    return context


@cache
def lowered(function: Callable[..., Any], arguments: tuple[Any, ...], returns: Any = None) -> Any:
    """With no reference counts and no exceptions, so the code does not call back into numba or Python."""
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.nrt, flags.error_model = False, "numpy"
    contexts = _typing_context(), cpu_target.target_context
    library = _Unfinished(contexts[1].codegen(), function.__name__)
    return compiler.compile_extra(*contexts, function, arguments, returns, flags, {}, library, _Pipeline)


def _widened(kind: Any) -> Any:
    """Arithmetic is in 64 bits anyway, and one version of a helper then serves every width."""
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


@cache
def make_callable(function: Callable[..., Any]) -> None:
    """Let compiled code call this function."""

    class Call(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return lowered(function, tuple(map(_widened, args))).signature

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code = lowered(function, signature.args)
        context.add_linking_libs([code.library])
        return context.call_internal(builder, code.fndesc, signature, args)

    infer_global(function, types.Function(type(function.__name__, (Call,), {"key": staticmethod(function)})))
    lower_builtin(function, types.VarArg(types.Any))(call)


type_callable(popcount)(lambda context: lambda bits: types.int64(types.uint64))
lower_builtin(popcount, types.uint64)(lambda context, builder, signature, args: builder.ctpop(args[0]))
type_callable(prefetch)(lambda context: lambda array, index: types.none(array, types.int64))


@lower_builtin(prefetch, types.Any, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    address = builder.bitcast(builder.gep(builder.extract_value(args[0], 0), [args[1]]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep close, data
