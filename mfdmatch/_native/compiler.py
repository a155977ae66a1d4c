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
from numba.extending import intrinsic, overload, register_jitable

from mfdmatch._native.kernel import helpers, popcount, prefetch

# No reference counts and no exceptions, so the code does not call back into numba or Python.
_OPTIONS: Any = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_SIGNATURE = (types.intp,)  # the address of the flattened arguments
_known: set[Callable[..., Any]] = set()


@intrinsic
def _popcount(context: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = target.make_array(array)(target, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep close, data
        return target.get_dummy_value()

    return types.none(array, types.int64), emit


@overload(popcount, jit_options=_OPTIONS, strict=False)
def _popcount_in_kernels(bits: Any) -> Any:
    return lambda bits: _popcount(bits)  # type: ignore[call-arg]


@overload(prefetch, jit_options=_OPTIONS, strict=False)
def _prefetch_in_kernels(array: Any, flat_index: Any) -> Any:
    return lambda array, flat_index: _prefetch(array, flat_index)  # type: ignore[call-arg]


def _numba_type(layout: Any) -> Any:
    if layout in ("int", "float"):
        return types.int64 if layout == "int" else types.float64
    kind, detail = layout
    if isinstance(kind, str):
        return types.Array(numba.from_dtype(np.dtype(kind)), detail, "C")
    return types.BaseTuple.from_types([_numba_type(field) for field in detail], None if kind is tuple else kind)


def _rebuild(target: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """Emit the code that makes one value from the next of the flattened words."""
    if isinstance(kind, types.BaseTuple):
        return target.make_tuple(builder, kind, [_rebuild(target, builder, field, words) for field in kind])  # type: ignore[attr-defined]
    if not isinstance(kind, types.Array):
        return builder.bitcast(next(words), target.get_value_type(kind))
    array = target.make_array(kind)(target, builder)
    data, shape = builder.inttoptr(next(words), array.data.type), [next(words) for _ in range(kind.ndim)]
    item = cgutils.intp_t(target.get_abi_sizeof(target.get_data_type(kind.dtype)))
    strides = [item]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    target.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item, meminfo=None)
    return array._getvalue()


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
    for new in (helpers | {function}) - _known:
        register_jitable(**_OPTIONS)(new)
    _known.update(helpers, [function])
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
def object_file(function: Callable[..., Any], layout: Any, symbol: str, machine: Any) -> bytes:
    """Machine code whose `symbol` runs the function on arguments of this layout, by numba's calling convention."""
    entry = _entry(function, layout, symbol)
    compiled: Any = numba.njit(types.int64(*_SIGNATURE), **_OPTIONS)(entry)
    module = llvm.parse_assembly(compiled.inspect_llvm(_SIGNATURE))
    name = compiled.overloads[_SIGNATURE].fndesc.mangled_name
    for defined in (*module.functions, *module.global_variables):
        if not defined.is_declaration and defined.name != name:
            defined.linkage = "internal"
    module.get_function(name).name = symbol
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if runtime := [f.name for f in module.functions if f.name.startswith(("numba_", "NRT_", "Py"))]:
        raise TypeError(f"it needs a runtime, for {', '.join(runtime)}")
    return machine.emit_object(module)
