"""Text in any encoding, as UTF-8."""

import codecs

import numpy as np
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.files import head, line_at, owned
from mfdmatch.terminal import progress


def as_one_value(data: pa.Buffer, kind: pa.DataType) -> pa.Array:
    """A whole file as one large string or binary value, for Arrow's functions to work on."""
    return pa.Array.from_buffers(kind, 1, [None, pa.py_buffer(np.array([0, data.size], np.int64)), data])


def to_utf8(data: pa.Buffer, name: str, encoding: str | None) -> pa.Buffer:
    """Valid UTF-8 with no byte-order mark; the same buffer when it is that already."""
    if encoding or not _is_utf8(data):
        content = data.to_pybytes()
        encoding = encoding or _detect(content, name)
        try:
            data = owned(content.decode(encoding).encode())
        except LookupError:
            raise MfdmatchError(f"unknown encoding {encoding!r}; use a name such as utf-8, cp1252 or utf-16") from None
        except UnicodeError as error:
            line = line_at(content, getattr(error, "start", 0))
            raise MfdmatchError(f"{name}, line {line}: not {encoding} text; give the right --encoding") from None
    return data[3:] if head(data, 3) == codecs.BOM_UTF8 else data


def decode_text(content: bytes, name: str, encoding: str | None = None) -> str:
    """A small file of any kind, such as rules, as a string."""
    return to_utf8(owned(content), name, encoding).to_pybytes().decode()


def _is_utf8(data: pa.Buffer) -> bool:
    try:
        as_one_value(data, pa.large_string()).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in head(data, 2)  # UTF-16 with no mark is valid UTF-8 too


def _detect(content: bytes, name: str) -> str:
    import chardet

    sample = content[max(_end_of_utf8(content, name) - 1000, 0) // 4 * 4 :]  # chardet weighs only the start
    in_use = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC  # a rarer one can fit an accent by chance
    guess = chardet.detect(sample, encoding_era=in_use, max_bytes=len(sample), prefer_superset=True)
    if not (encoding := guess["encoding"]):
        raise MfdmatchError(f"{name} is not text in a known encoding; save it as UTF-8 CSV, or give --encoding")
    if not encoding.lower().startswith("utf"):
        progress(f"reading {name} as {encoding}; if letters look wrong, give --encoding", at_once=True)
    return encoding


def _end_of_utf8(content: bytes, name: str) -> int:
    """The first bad byte. One after lines of good accents is damage: any other encoding would garble them all."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if error.start - len(content[: error.start].decode()) >= 8:
            raise MfdmatchError(
                f"{name}, line {line_at(content, error.start)}: the text stops being UTF-8, so the file is truncated "
                "or mixes encodings; mend that line, or give --encoding"
            ) from None
        return error.start
    return 0
