"""Text in any encoding, as UTF-8."""

import codecs

import numpy as np
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.files import head, line_at, owned
from mfdmatch.terminal import progress

# What spreadsheets and databases save. Among all code pages, a rare one often fits a few accents by chance.
_COMMON_ENCODINGS = [
    *(f"cp{number}" for number in (874, 932, 949, 950, *range(1250, 1258))),
    *("gb18030", "euc_jp", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "mac_roman"),
]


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
    from charset_normalizer import from_bytes

    _refuse_damaged_utf8(content, name)
    guesses = from_bytes(
        content,
        steps=20,
        chunk_size=4096,
        cp_isolation=_COMMON_ENCODINGS,
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    if not (best := guesses.best()):
        raise MfdmatchError(f"{name} is not text in a known encoding; save it as UTF-8 CSV, or give --encoding")
    # The library breaks ties by name, which puts Polish letters into Spanish text. cp1252 is far more common.
    tied = [guess for guess in guesses if (guess.chaos, guess.coherence) == (best.chaos, best.coherence)]
    encoding = "cp1252" if any("cp1252" in guess.could_be_from_charset for guess in tied) else best.encoding
    if not best.bom:
        progress(f"reading {name} as {encoding}; if letters look wrong, give --encoding", at_once=True)
    return encoding


def _refuse_damaged_utf8(content: bytes, name: str) -> None:
    """One bad byte after lines of good accents is damage: any other encoding would garble them all."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if error.start - len(content[: error.start].decode()) >= 8:
            raise MfdmatchError(
                f"{name}, line {line_at(content, error.start)}: the text stops being UTF-8, so the file is truncated "
                "or mixes encodings; mend that line, or give --encoding"
            ) from None
