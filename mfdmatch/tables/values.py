"""Typed columns and Python values as text, the way a person would write them."""

import datetime
import json
import math
import numbers
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch.tables.arrow import as_small_strings, cast, one_array, strings, to_arrow, to_numpy

_EXACT_WHOLE = 2**63
_CALENDAR_DAYS = 10_000_000  # either side of 1970; Arrow's years end at 32,767


def text_of(value: Any) -> str | None:
    """One value as text: 1996.0 is `1996`, dates are ISO, and a list or dictionary is JSON."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        return str(int(value)) if math.fabs(value) < _EXACT_WHOLE and value == int(value) else str(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, rest = divmod(abs(value), datetime.timedelta(minutes=1))
        seconds = f"{rest.total_seconds():09.6f}".rstrip("0").rstrip(".")
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.hex()
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json_of(value)
    return format(value, "f") if isinstance(value, Decimal) and abs(value.adjusted()) < 100 else str(value)


def json_of(value: Any) -> str:
    """One value as JSON, which has no NaN, dates or keys other than strings."""
    if isinstance(value, dict):
        items = (f"{json_of(text_of(key) or '')}:{json_of(item)}" for key, item in value.items())
        return "{" + ",".join(items) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ",".join(map(json_of, value)) + "]"
    if isinstance(value, numbers.Integral | np.bool_):
        return text_of(value) or ""
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value):
        return str(value)
    return json.dumps(text_of(value), ensure_ascii=False)


def column_of(values: Sequence[Any], mixed_as_json: bool = False) -> pa.Array:
    """Python values as a column of their common type, or as text if they have none."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return strings(values)
    if kinds == {bool} or (kinds <= {int, float} and _fit_in_64_bits(values, exact_floats=float in kinds)):
        missing = np.array([value is None for value in values])
        dtype = bool if kinds == {bool} else np.float64 if float in kinds else np.int64
        return to_arrow(np.array([0 if value is None else value for value in values], dtype), missing)
    if mixed_as_json:
        encoded = strings(None if value is None else json_of(value) for value in values)
        return pa.ExtensionArray.from_storage(pa.json_(encoded.type), encoded)
    texts = strings(map(text_of, values))
    if kinds <= {datetime.date, datetime.datetime} and not any(getattr(value, "tzinfo", None) for value in values):
        return texts.cast(pa.date32() if kinds == {datetime.date} else pa.timestamp("us"))
    return texts


def _fit_in_64_bits(values: Sequence[Any], exact_floats: bool) -> bool:
    limit = 2**53 if exact_floats else _EXACT_WHOLE
    return all(-limit <= value < limit for value in values if type(value) is int)


def is_json(kind: pa.DataType) -> bool:
    return getattr(kind, "extension_name", None) == "arrow.json"


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as strings, with NaN as null."""
    kind = column.type
    if kind == pa.string():
        return column
    if pa.types.is_dictionary(kind):
        decoded = [chunk.dictionary.take(chunk.indices) for chunk in _with_takeable_values(column).chunks]
        return as_text(pa.chunked_array(decoded, decoded[0].type if decoded else pa.string()))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _moment_text(column)
    if pa.types.is_time(kind):
        return _without_zero_fraction(column.cast(pa.string()))
    if pa.types.is_floating(kind):
        return _by_chunk(_float_text, column)
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        chunks = column.cast(pa.large_string()).chunks
        return pa.chunked_array([part for chunk in chunks for part in as_small_strings(chunk)], pa.string())
    if any(test(kind) for test in (pa.types.is_integer, pa.types.is_boolean, pa.types.is_null)):
        return column.cast(pa.string())
    if is_json(kind):
        return _by_chunk(lambda chunk: strings(map(_json_text, chunk.storage.to_pylist())), column)
    return _by_chunk(lambda chunk: strings(map(text_of, chunk.to_pylist())), column)


def _with_takeable_values(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_string_view(column.type.value_type):
        return column
    return column.cast(pa.dictionary(column.type.index_type, pa.large_string()))


def _by_chunk(convert: Callable[[pa.Array], pa.Array], column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array(list(map(convert, column.chunks)), pa.string())


def _json_text(encoded: str | None) -> str | None:
    return json.loads(encoded) if encoded and encoded.startswith('"') else encoded


def _float_text(chunk: pa.Array) -> pa.Array:
    values = to_numpy(chunk)
    values = values.astype(np.float32) if values.itemsize < 4 else values
    text = cast(to_arrow(values, np.isnan(values)), pa.string())
    # Arrow gives these an exponent, but they are phone numbers and ids that a missing value turned into floats.
    long = (np.abs(values) >= 1e10) & (np.abs(values) < _EXACT_WHOLE)
    if not long.any():
        return text
    import pyarrow.compute as pc

    spelled = to_arrow(values[long].astype(np.int64)).cast(pa.string())
    if (fractional := values[long] % 1 != 0).any():
        spelled = pc.replace_with_mask(spelled, to_arrow(fractional), strings(map(str, values[long][fractional])))
    return pc.replace_with_mask(text, to_arrow(long), spelled)


def _moment_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates or timestamps. Arrow garbles those at the ends of its range, which databases use for infinity."""
    import pyarrow.compute as pc

    kind = column.type
    unit: Any = "D" if kind == pa.date32() else "ms" if kind == pa.date64() else kind.unit
    ticks = to_numpy(column.cast(pa.int32() if unit == "D" else pa.int64()))
    ticks_a_day, end = int(np.timedelta64(1, "D") / np.timedelta64(1, unit)), np.iinfo(ticks.dtype).max
    bound = min(_CALENDAR_DAYS * ticks_a_day, end - ticks_a_day)
    far = (ticks > bound) | (ticks < -bound)
    if far.any():
        column = pc.if_else(to_arrow(far), pa.nulls(len(far), kind), column)
    text = column.cast(pa.string()) if pa.types.is_date(kind) else _timestamp_text(column)
    if not far.any():
        return text
    zone = "Z" if getattr(kind, "tz", None) else ""
    ends = {end: "infinity", -end: "-infinity", -end - 1: "-infinity"}
    words = (ends.get(tick) or str(np.datetime64(tick, unit)).replace("T", " ") + zone for tick in ticks[far].tolist())
    return pa.chunked_array([pc.replace_with_mask(one_array(text), to_arrow(far), strings(words))])


def _timestamp_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    if column.type.tz is not None:
        try:
            text = pc.replace_substring_regex(column.cast(pa.string()), r"([+-]\d\d)(\d\d)$", r"\1:\2")
        except pa.ArrowInvalid:  # a zone that this machine does not know: the same moments in UTC
            in_utc = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
            text = pc.replace_substring_regex(in_utc, "(.)$", r"\1Z")
        return _without_zero_fraction(text)
    ticks_a_second = 1000 ** ("s", "ms", "us", "ns").index(column.type.unit)
    ticks = to_numpy(column.cast(pa.int64()))
    if not (ticks % (86_400 * ticks_a_second)).any():
        return column.cast(pa.date32()).cast(pa.string())
    if not (ticks % ticks_a_second).any():
        return column.cast(pa.timestamp("s")).cast(pa.string())
    return _without_zero_fraction(column.cast(pa.string()))


def _without_zero_fraction(text: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    return pc.replace_substring_regex(text, r"(?:(\.\d*[1-9])|\.)0*($|[Z+-])", r"\1\2")
