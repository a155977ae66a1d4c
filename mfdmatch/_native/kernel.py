"""numba kernels that start without numba.

Importing numba and loading its own cache takes half a second, which is most of a small run. So a kernel
is compiled once to self-contained machine code, and later runs load that with llvmlite alone. Where
that cannot be relied on, numba itself runs and caches the same kernel.

A kernel takes C-contiguous arrays, numbers, None and named tuples of those, and returns an int or nothing. It
releases the GIL. It cannot allocate or assign slices, and sees arrays as `views`: callers own the buffers.
"""

import os
import struct
import threading
import warnings
from collections.abc import Callable
from functools import cache, update_wrapper
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mfdmatch import terminal
from mfdmatch._native import machine_code
from mfdmatch._native.identity import Layout, symbol_of
from mfdmatch._native.machine_code import Entry
from mfdmatch.errors import MfdmatchError

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

LANE_COUNT = 32
LANES = np.dtype((np.void, 4 * LANE_COUNT))  # view an array of float32 as this, to work on that many at once
helpers: set[Callable[..., Any]] = set()
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release)


def helper(function: Function) -> Function:
    """Mark a function that kernels call. It is inlined there, and stays plain Python elsewhere."""
    helpers.add(function)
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
        self._entries: dict[Layout, Entry] = {}
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> int:
        words: list[int] = []
        layout = tuple([_flatten(argument, words) for argument in arguments])
        if layout not in self._entries:
            with _loading:
                if layout not in self._entries:
                    self._entries[layout] = _load(self.function, layout)
        return self._entries[layout](struct.pack(f"{len(words)}q", *words))


def _flatten(value: Any, words: list[int]) -> Layout:
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("kernels take C-contiguous arrays")
        words.append(id(value))  # the compiled code reads its address and shape, ten times faster than Python
        return value.dtype.char, value.ndim
    if value is None:
        return None
    if isinstance(value, tuple):
        return type(value), tuple([_flatten(field, words) for field in value])
    if isinstance(value, float | np.floating):
        words += struct.unpack("q", struct.pack("d", value))
        return "float"
    words.append(int(value))
    return "int"


def _load(function: Callable[..., Any], layout: Layout) -> Entry:
    _require_executable_memory()
    symbol, failure = symbol_of(function, layout, helpers), None

    def compile_for(machine: Any) -> bytes:
        _announce_compiling()
        if terminal.is_command_line():  # in a library, the setting would slow the caller's own numba code
            os.environ.setdefault("NUMBA_OPT", "0")  # the kernel is optimised once, whole, afterwards
        from mfdmatch._native.compiler import object_file

        return object_file(function, layout, symbol, machine)

    if folder := machine_code.cache_folder():
        try:
            return machine_code.load(folder / f"{symbol}.o", compile_for)
        except Exception as error:  # a fault of the kernel's own is raised again below
            failure = error
    from mfdmatch._native.compiler import plain_entry

    entry = plain_entry(function, layout, symbol, _announce_compiling)
    if failure:
        warnings.warn(f"kernel {function.__name__} runs through numba, which is slower: {failure}", stacklevel=3)
    return entry


@cache
def _require_executable_memory() -> None:
    import llvmlite.binding as llvm

    try:
        llvm.check_jit_execution()
    except PermissionError:
        raise MfdmatchError(
            "this system does not let the process run code that it compiles, which mfdmatch needs; allow that for "
            "Python (systemd: MemoryDenyWriteExecute=no; SELinux: execmem), or run it elsewhere"
        ) from None


@cache
def _announce_compiling() -> None:
    terminal.progress("compiling kernels for this machine; later runs reuse them", at_once=True)
