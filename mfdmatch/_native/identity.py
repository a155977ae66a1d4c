"""A name for compiled code that changes whenever the code could."""

import hashlib
import os
import sys
from collections.abc import Callable, Container, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

import llvmlite
import numpy as np

Layout = Any  # None, "int", "float", (dtype name, dimensions) or (named tuple class, layouts)

_CONVENTION = 6  # raise when the way arguments are passed changes, so that cached code is left alone


def symbol_of(function: Callable[..., Any], layout: Layout, helpers: Container[Any]) -> str:
    sources = list(_sources(function, helpers, set()))
    returns = bool(function.__annotations__.get("return"))
    identity = repr((_CONVENTION, sources, returns, _describe(layout), _toolchain()))
    return f"{function.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:24]}"


@cache
def host() -> dict[str, str]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    return {"triple": llvm.get_process_triple(), "cpu": llvm.get_host_cpu_name(), "features": features}


@cache
def _toolchain() -> tuple[Any, ...]:
    versions = sys.version_info[:2], np.__version__, llvmlite.__version__, _numba_version()
    return host(), versions, os.environ.get("NUMBA_BOUNDSCHECK")


def _numba_version() -> str:
    """From the name of its installed metadata, since importing numba, or importlib.metadata, is slow."""
    spec = find_spec("numba")
    if spec and spec.origin and len(found := list(Path(spec.origin).parents[1].glob("numba-*.dist-info"))) == 1:
        return found[0].stem.removeprefix("numba-")
    import numba

    return numba.__version__


def _sources(function: Callable[..., Any], helpers: Container[Any], seen: set[Any]) -> Iterator[Any]:
    """The code of a function and of the helpers and constants that it uses, in whichever file."""
    seen.add(function)
    yield function.__defaults__
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    for code in _with_inner(function.__code__):
        yield code.co_code, code.co_names, [value for value in code.co_consts if not isinstance(value, CodeType)]
        values += map(function.__globals__.get, code.co_names)
    for value in values:
        if isinstance(value, np.ndarray):
            yield value.dtype.str, value.shape, value.tobytes()
        elif isinstance(value, int | float | tuple | np.generic):
            yield value
        elif callable(value) and value in helpers and value not in seen:
            yield from _sources(value, helpers, seen)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _describe(layout: Layout) -> Any:
    if isinstance(layout, tuple):
        return [_describe(part) for part in layout]
    return getattr(layout, "_fields", layout)
