"""Compile a kernel with numba into machine code that needs nothing but the C library."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

# No reference counts and no exceptions, so the code does not call back into numba or Python.
_OPTIONS: Any = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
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


_INSTRUCTIONS: dict[str, Callable[..., Any]] = {
    "popcount": lambda bits: lambda bits: _popcount(bits),  # type: ignore[call-arg]
    "prefetch": lambda array, flat_index: lambda array, flat_index: _prefetch(array, flat_index),  # type: ignore[call-arg]
}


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
        words = (builder.load(builder.gep(args[0], [cgutils.intp_t(at)])) for at in count())
        return _rebuild(target, builder, kind, words)

    return intrinsic(lambda context, words: (kind(words), emit))


def compile_kernel(
    function: Callable[..., Any],
    layout: Any,
    symbol: str,
    helpers: set[Callable[..., Any]],
    instructions: dict[str, Callable[..., Any]],
    machine: Any,
) -> bytes:
    """An object file whose `symbol` runs the function on arguments of this layout, by numba's calling convention."""
    for name, stand_in in instructions.items():
        if stand_in not in _known:
            overload(stand_in, jit_options=_OPTIONS, strict=False)(_INSTRUCTIONS[name])
    for new in (helpers | {function}) - _known:
        register_jitable(**_OPTIONS)(new)
    _known.update(helpers, instructions.values(), [function])

    unpack = _unpacker(layout)

    def returning(words: Any) -> int:
        return function(*unpack(words))

    def silent(words: Any) -> int:
        function(*unpack(words))
        return 0

    entry = returning if function.__annotations__.get("return") else silent
    compiled: Any = numba.njit(types.int64(types.CPointer(types.int64)), **_OPTIONS)(entry)
    (signature,) = compiled.signatures
    module, name = (
        llvm.parse_assembly(compiled.inspect_llvm(signature)),
        compiled.overloads[signature].fndesc.mangled_name,
    )
    for defined in (*module.functions, *module.global_variables):
        if not defined.is_declaration and defined.name != name:
            defined.linkage = "internal"
    module.get_function(name).name = symbol
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    if runtime := [f.name for f in module.functions if f.name.startswith(("numba_", "NRT_", "Py"))]:
        raise TypeError(f"kernel {function.__name__} needs a runtime: it calls {', '.join(runtime)}")
    return machine.emit_object(module)
