"""numba kernels that start without numba.

Importing numba and loading its own cache takes half a second, which is most of a small run. So a kernel
is compiled once to self-contained machine code, and later runs load that with llvmlite alone.

A kernel takes C-contiguous arrays, numbers, and named tuples of those, and returns an int or nothing. It
releases the GIL. It cannot allocate or assign slices, and indexes are not checked: callers own the buffers.
"""

import ctypes
import hashlib
import os
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mfdmatch.terminal import progress

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Layout = Any  # "int", "float", (dtype name, dimensions) or (named tuple class, layouts)

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)  # result, exception, words
_CONVENTION = 3  # raise when the way arguments are passed changes, so that cached code is left alone
_helpers: set[Callable[..., Any]] = set()
_addresses: dict[str, int] = {}
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


def helper(function: Function) -> Function:
    """Mark a function that kernels call. It is inlined there, and stays plain Python elsewhere."""
    _helpers.add(function)
    return function


def popcount(bits: Any) -> int:
    """The number of set bits of a 64-bit integer: one instruction in a kernel."""
    return (int(bits) & (2**64 - 1)).bit_count()


def prefetch(array: Array, flat_index: Any) -> None:
    """In a kernel, start loading an element that is needed soon. Any index is safe."""


class kernel:
    """Decorator: compile for each layout of arguments on first use, or load from the cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._entries: dict[Layout, Callable[..., int]] = {}
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> int:
        words: list[int] = []
        layout = tuple(_flatten(argument, words) for argument in arguments)
        if layout not in self._entries:
            with _loading:
                if layout not in self._entries:
                    self._entries[layout] = _load(self.function, layout)
        result, exception = ctypes.c_int64(), ctypes.c_void_p()
        if self._entries[layout](ctypes.byref(result), ctypes.byref(exception), struct.pack(f"{len(words)}q", *words)):
            raise RuntimeError(f"kernel {self.function.__name__} failed")
        return result.value


def _flatten(value: Any, words: list[int]) -> Layout:
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("kernels take C-contiguous arrays")
        words += (value.ctypes.data, *value.shape)
        return value.dtype.char, value.ndim
    if isinstance(value, tuple):
        return type(value), tuple(_flatten(field, words) for field in value)
    if isinstance(value, float | np.floating):
        words += struct.unpack("q", struct.pack("d", value))
        return "float"
    words.append(int(value))
    return "int"


def _fingerprint(function: Callable[..., Any], seen: dict[Any, str]) -> dict[Any, str]:
    """The code of a function and of the helpers and constants that it uses, in whichever file."""
    code = function.__code__
    seen[function] = ""
    parts: list[Any] = [code.co_code, code.co_consts, code.co_names, function.__defaults__]
    for name in code.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, np.ndarray):
            parts.append((value.dtype.str, value.shape, value.tobytes()))
        elif isinstance(value, int | float | tuple | np.generic):
            parts.append(value)
        elif callable(value) and value in _helpers and value not in seen:
            _fingerprint(value, seen)
    seen[function] = repr(parts)
    return seen


def _describe(layout: Layout) -> Any:
    if isinstance(layout, tuple):
        return [_describe(part) for part in layout]
    return getattr(layout, "_fields", layout)


@cache
def _cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("MFDMATCH_CACHE") or user_cache_dir("mfdmatch"))


@cache
def _host() -> dict[str, str]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}


def _target_machine() -> Any:
    import llvmlite.binding as llvm

    host = _host()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(**host, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


def _machine_code(function: Callable[..., Any], layout: Layout, symbol: str) -> bytes:
    path = _cache_folder() / f"{symbol}.o"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == hashlib.sha256(stored[32:]).digest():
            return stored[32:]
    _announce_compiling()
    from mfdmatch._native.compiler import compile_kernel

    instructions: dict[str, Callable[..., Any]] = {"popcount": popcount, "prefetch": prefetch}
    code = compile_kernel(function, layout, symbol, _helpers, instructions, _target_machine())
    with suppress(OSError):  # with nowhere to write, each process compiles for itself
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(hashlib.sha256(code).digest() + code)
        partial.replace(path)
    return code


@cache
def _announce_compiling() -> None:
    progress("compiling kernels for this machine; later runs reuse them", at_once=True)


@cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    machine = _target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _load(function: Callable[..., Any], layout: Layout) -> Callable[..., int]:
    import llvmlite.binding as llvm

    identity = repr((_CONVENTION, list(_fingerprint(function, {}).values()), _describe(layout), _host()))
    symbol = f"{function.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:24]}"
    if symbol not in _addresses:
        _engine().add_object_file(llvm.ObjectFileRef.from_data(_machine_code(function, layout, symbol)))
        _engine().finalize_object()
        _addresses[symbol] = _engine().get_function_address(symbol)
    return _ENTRY(_addresses[symbol])
