"""JSON Lines in and out."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from mfdmatch._native.threads import thread_count
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import one_array, string_bytes, strings, to_arrow, to_numpy
from mfdmatch.tables.files import head
from mfdmatch.tables.layout import SAMPLE_ROWS
from mfdmatch.tables.limits import MIB, check_column_count, check_expansion
from mfdmatch.tables.values import as_text, column_of, is_json, json_of

_NOT_A_RECORD = re.compile(rb"\s*(//.*|#.*|```\w*\s*)?")
_FLAT_TYPES = (pa.string(), pa.int64(), pa.float64(), pa.bool_())


def read_json_lines(data: pa.Buffer, name: str) -> tuple[pa.Table, int]:
    """The cells of one object a line, or of one array of objects, and how many lines were not records."""
    if head(data, 4096).lstrip().startswith(b"["):
        return _table(_objects_of_array(data.to_pybytes(), name), data.size, name), 0
    if data.size > MIB and (cells := _read_flat(data, name)) is not None:
        ends = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))
        return cells, max(int(ends) + 1 - cells.num_rows, 0)
    lines = data.to_pybytes().splitlines()
    cells = _table(_objects_of_lines(lines, name), data.size, name)
    return cells, len(lines) - cells.num_rows


def _read_flat(data: pa.Buffer, name: str) -> pa.Table | None:
    """Arrow's parser, for a file whose keys and types are those of its first lines. It is many times faster."""
    lines = head(data, MIB).splitlines()[:-1][:SAMPLE_ROWS]
    schema = _table(_objects_of_lines(lines, name), data.size, name).schema
    if not schema or any(kind not in _FLAT_TYPES for kind in schema.types):
        return None
    if 4 * len(schema) * np.count_nonzero(np.frombuffer(data, np.uint8) == ord("{")) > 4 * data.size:
        return None  # mostly absent keys, whose cost the other way measures
    try:
        cells = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=thread_count() > 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
    except pa.ArrowInvalid:
        return None
    floats = (to_numpy(column) for column in cells.columns if column.type == pa.float64())
    return None if any((np.abs(values) >= 2**53).any() for values in floats) else cells


def _objects_of_lines(lines: list[bytes], name: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.startswith(b"{") or not _NOT_A_RECORD.fullmatch(line):
            yield _object(_decode(line.rstrip(b", \t"), name, number), f"{name}, line {number}")


def _objects_of_array(content: bytes, name: str) -> Iterator[dict[str, Any]]:
    for number, value in enumerate(_decode(content, name, 1), 1):
        yield _object(value, f"{name}, item {number}")


def _object(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MfdmatchError(f'{place}: not a JSON object; write each row as {{"column": "value"}}')
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    number = float(text)
    is_exact = (len(text) <= 16 and 1e-300 < abs(number) < 1e300) or Decimal(repr(number)) == Decimal(text)
    return number if is_exact else Decimal(text)


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_number, strict=False)


def _decode(content: bytes, name: str, line: int) -> Any:
    try:
        return _DECODER.decode(content.decode())
    except json.JSONDecodeError as error:
        line, reason = line + error.lineno - 1, error.msg.removesuffix(" at").removesuffix(" starting")
    except (ValueError, ArithmeticError, RecursionError) as error:
        reason = str(error)[:80]
    raise MfdmatchError(
        f"{name}, line {line}: not valid JSON ({reason}); write one object a line, "
        "or export the file again if it is truncated"
    )


def _table(objects: Iterator[dict[str, Any]], file_bytes: int, name: str) -> pa.Table:
    rows: list[dict[str, Any]] = []
    keys: dict[str, Any] = {}
    for row in objects:
        rows.append(row)
        keys.update(row)
        check_column_count(len(keys), name)
    check_expansion(8 * len(rows) * len(keys), file_bytes, name)
    try:
        columns = [column_of([row.get(key) for row in rows], mixed_as_json=True) for key in keys]
    except RecursionError:
        raise MfdmatchError(f"{name} has values nested hundreds deep; flatten them") from None
    return pa.Table.from_arrays(columns, strings(keys).to_pylist())


def json_lines(cells: pa.Table) -> pa.Buffer:
    """Each row as a line of JSON."""
    parts = []
    for index, (header, column) in enumerate(zip(cells.column_names, cells.columns, strict=True)):
        key = strings([("," if index else "{") + json_of(header) + ":"])[0]
        parts += [key, one_array(_json_values(column))]
    end, glue = strings(["}\n", ""])
    lines = pc.binary_join_element_wise(*parts, end, glue, null_handling="replace", null_replacement="null")
    return pa.py_buffer(string_bytes(lines))


def _json_values(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    kind = column.type
    if is_json(kind):
        return one_array(column).storage.cast(pa.string())
    if pa.types.is_nested(kind):
        return strings(map(json_of, column.to_pylist()))
    text = one_array(as_text(column)).cast(pa.string())
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_decimal(kind):
        return text
    quote, glue = strings(['"', ""])
    quoted = pc.binary_join_element_wise(quote, text, quote, glue)
    if pa.types.is_floating(kind):
        return pc.if_else(to_arrow(np.isinf(to_numpy(column))), quoted, text)
    special = to_arrow(to_numpy(pc.match_substring_regex(text, r'["\\\x00-\x1f]')))
    return pc.replace_with_mask(quoted, special, strings(map(json_of, text.filter(special).to_pylist())))
