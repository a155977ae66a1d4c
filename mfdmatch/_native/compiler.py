"""Compile a kernel with numba: into machine code that needs only the C library, or for numba itself to run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from mfdmatch._native.kernel import LANES, helpers
from mfdmatch._native.lanes import lanes
from mfdmatch._native.lowering import lowered, make_callable
from mfdmatch._native.views import View

_SIGNATURE = (types.intp,)  # the address of the flattened arguments


def _numba_type(layout: Any) -> Any:
    if not isinstance(layout, tuple):
        return {"int": types.int64, "float": types.float64, None: types.none}[layout]
    kind, detail = layout
    if isinstance(kind, str):
        return View(lanes if kind == LANES.char else numba.from_dtype(np.dtype(kind)), detail)
    return types.BaseTuple.from_types([_numba_type(field) for field in detail], None if kind is tuple else kind)


def _rebuild(target: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """Emit the code that makes one value from the next of the flattened words."""
    if isinstance(kind, types.BaseTuple):
        return target.make_tuple(builder, kind, [_rebuild(target, builder, field, words) for field in kind])  # type: ignore[attr-defined]
    if kind == types.none:
        return target.get_dummy_value()
    if not isinstance(kind, View):
        return builder.bitcast(next(words), target.get_value_type(kind))
    header = ir.ArrayType(ir.IntType(8), object.__basicsize__)
    fields = [header, target.get_data_type(kind.dtype).as_pointer(), cgutils.int32_t, cgutils.intp_t.as_pointer()]
    array = builder.inttoptr(next(words), ir.LiteralStructType(fields).as_pointer())  # the start of a PyArrayObject
    data, shape = (builder.load(cgutils.gep_inbounds(builder, array, 0, field)) for field in (1, 3))
    lengths = [builder.load(cgutils.gep_inbounds(builder, shape, axis)) for axis in range(kind.ndim)]
    return cgutils.make_anonymous_struct(builder, [data, *lengths])


def _unpacker(layout: Any) -> Any:
    kind = _numba_type((tuple, layout))

    def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.inttoptr(args[0], ir.IntType(64).as_pointer())
        words = (builder.load(builder.gep(start, [cgutils.intp_t(at)])) for at in count())
        return _rebuild(target, builder, kind, words)

    return intrinsic(lambda context, address: (kind(address), emit))


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the user's own code. Ours needs machine integers, which Python's are not."""
    config: Any = numba.config
    disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
    try:
        yield
    finally:
        config.DISABLE_JIT = disabled


def _returning(address: int) -> int:
    return run(*unpack(address))  # type: ignore[name-defined]  # noqa: F821


def _silent(address: int) -> int:
    run(*unpack(address))  # type: ignore[name-defined]  # noqa: F821
    return 0


def _entry(function: Callable[..., Any], layout: Any, symbol: str) -> Callable[[int], int]:
    """A function named `symbol` that unpacks the arguments and calls the kernel."""
    for called in (*helpers, function):
        make_callable(called)
    # Globals and not a closure, which numba cannot cache. It files code by name, and so follows the kernel's helpers.
    code = (_returning if function.__annotations__.get("return") else _silent).__code__
    names = {"__name__": __name__, "run": function, "unpack": _unpacker(layout)}
    return FunctionType(code.replace(co_name=symbol, co_qualname=symbol), names)


@_jit_enabled()
def plain_entry(
    function: Callable[..., Any], layout: Any, symbol: str, on_compiling: Callable[[], None]
) -> Callable[[bytes], int]:
    """The kernel on packed arguments, as numba compiles, caches and loads any function."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(_entry(function, layout, symbol))
    with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
        compiled.enable_caching()
    compiled.compile(_SIGNATURE)
    if compiled.stats.cache_misses:
        on_compiling()
    return lambda words: int(compiled(np.frombuffer(words, np.int64).ctypes.data))


@_jit_enabled()
@global_compiler_lock
def object_file(function: Callable[..., Any], layout: Any, symbol: str, machine: Any) -> bytes:
    """Machine code whose `symbol` runs the function on arguments of this layout, by numba's calling convention."""
    code = lowered(_entry(function, layout, symbol), _SIGNATURE, types.int64)
    module, name = code.library._get_module_for_linking(), code.fndesc.mangled_name
    for defined in (*module.functions, *module.global_variables):
        if not defined.is_declaration:
            defined.linkage = "external" if defined.name == name else "internal"
    module.get_function(name).name = symbol
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if runtime := [f.name for f in module.functions if f.name.startswith(("numba_", "NRT_", "Py"))]:
        raise TypeError(f"it needs a runtime, for {', '.join(runtime)}")
    return machine.emit_object(module)
