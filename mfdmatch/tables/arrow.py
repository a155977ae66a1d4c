"""Between Arrow, numpy and Python strings. pyarrow's own conversions import pandas, which takes 0.4 s."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

STRING_BYTES = 2**31 - 1  # the most that one array of pa.string() holds


def to_arrow(values: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> pa.Array:
    """Numbers (not copied) or booleans as an Arrow array, null where `missing` is true."""
    values = np.ascontiguousarray(values)
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        raise TypeError(f"expected a vector of numbers or booleans, not {values.ndim}-d {values.dtype}")
    if missing is not None and len(missing) != len(values):
        raise ValueError("values and missing differ in length")
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(values)
    validity = None if missing is None else _bitmap(np.logical_not(missing))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array | pa.ChunkedArray, fill: float | None = None) -> NDArray[Any]:
    """Numbers (a read-only view, where possible) or booleans. Nulls become `fill`, by default NaN, 0 or False."""
    array = one_array(array)
    if pa.types.is_boolean(array.type):
        values = _bits(array.buffers()[1], array)
    elif pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        kind = "f" if pa.types.is_floating(array.type) else "i" if pa.types.is_signed_integer(array.type) else "u"
        width = array.type.byte_width
        data = array.buffers()[1] if len(array) else b""
        values = np.frombuffer(data, f"{kind}{width}", len(array), array.offset * width if len(array) else 0)
        values.flags.writeable = False
    else:
        raise TypeError(f"expected numbers or booleans, not {array.type}")
    if not array.null_count:
        return values
    if fill is None:
        fill = np.nan if values.dtype.kind == "f" else 0
    return np.where(_bits(array.buffers()[0], array), values, values.dtype.type(fill))


def strings(texts: Iterable[str | None]) -> pa.Array:
    """Python strings as an Arrow array. `strings([text])[0]` is a scalar for pyarrow.compute."""
    texts = list(texts)
    encoded = [b"" if text is None else text.encode(errors="backslashreplace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    validity = _bitmap(np.array([text is not None for text in texts])) if None in texts else None
    kind, width = (pa.string(), np.int32) if offsets[-1] <= STRING_BYTES else (pa.large_string(), np.int64)
    buffers = [validity, pa.py_buffer(offsets.astype(width)), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(kind, len(encoded), buffers)


def cast(array: Any, kind: pa.DataType) -> Any:
    """`array.cast(kind)`, without the 40 ms that pyarrow.compute takes to write its docstrings when it is imported."""
    try:
        from pyarrow._compute import CastOptions, call_function
    except ImportError:
        return array.cast(kind)
    return call_function("cast", [array], CastOptions.safe(kind))


def string_buffers(array: pa.Array) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Views of a string array's offsets and bytes: value i is `data[offsets[i] : offsets[i + 1]]`."""
    width = np.dtype(np.int64 if pa.types.is_large_string(array.type) else np.int32)
    _, offsets, data = array.buffers()
    if not len(array):
        return np.zeros(1, width), np.zeros(0, np.uint8)
    return (
        np.frombuffer(offsets, width, len(array) + 1, array.offset * width.itemsize),
        np.frombuffer(data or b"", np.uint8),
    )


def string_bytes(array: pa.Array) -> NDArray[np.uint8]:
    """A view of all the values of a string array, end to end."""
    offsets, data = string_buffers(array)
    return data[offsets[0] : offsets[-1]]


def one_array(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column in one piece, copied only if it is in several."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks == 0:
        return pa.nulls(0, array.type)
    return array.chunk(0) if array.num_chunks == 1 else pa.concat_arrays(joinable(array).chunks)


def joinable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column whose chunks Arrow can join, as `take` does: over 2 GB of text needs 64-bit offsets."""
    if column.type not in (pa.string(), pa.binary()) or column.nbytes <= STRING_BYTES:
        return column
    return column.cast(pa.large_string() if column.type == pa.string() else pa.large_binary())


def runs_within(offsets: NDArray[Any], size: int) -> Iterator[slice]:
    """Split items, which start at these offsets, into runs of at most `size`; at least one item each, and one run."""
    start, count = 0, len(offsets) - 1
    while True:
        stop = min(max(int(np.searchsorted(offsets, int(offsets[start]) + size, "right")) - 1, start + 1), count)
        yield slice(start, stop)
        if (start := stop) == count:
            return


def as_small_strings(chunk: pa.Array) -> list[pa.Array]:
    """Large strings as arrays of pa.string(), as many as they need."""
    offsets, data = string_buffers(chunk)
    if len(data) <= STRING_BYTES:  # all of the buffer, even for a slice: some of Arrow's functions reserve as much
        return [chunk.cast(pa.string())]
    return [pa.concat_arrays([chunk[run]]).cast(pa.string()) for run in runs_within(offsets, STRING_BYTES)]


def _bitmap(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _bits(bitmap: pa.Buffer | None, array: pa.Array) -> NDArray[np.bool_]:
    packed = np.frombuffer(bitmap or b"", np.uint8)[array.offset // 8 :]
    first = array.offset % 8
    return np.unpackbits(packed, count=first + len(array), bitorder="little")[first:].view(bool)
