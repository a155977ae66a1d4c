"""A column as guarantees read it: two cells are equal only if nothing between them could change the value."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.columns.column import (
    Aliases,
    Cells,
    Column,
    Reading,
    encode,
    merged,
    text_column,
    unformatted,
    with_aliases,
)
from mfdmatch.columns.distinct import Strings, from_arrow, hash_cells, hash_strings, mix
from mfdmatch.columns.meaning import EMAIL, IDENTIFIER, PHONE, POSTCODE, URL
from mfdmatch.columns.normalise import JOINT, SPACE, normalise
from mfdmatch.columns.signs import beyond_floats, sign_hashes
from mfdmatch.tables.arrow import to_numpy

Rewrites = Sequence[tuple[str, str]]

_LETTER, _WORD = r"[\pL\pM]", r"[\pL\pM\pN]"
_TYPESETTING = [(r"\p{Cf}", ""), (r"[\p{Pd}\x{2212}]", "-"), ("[‘’ʼ`]", "'"), ("[“”„]", '"'), (r"[\pZ\s]", " ")]
_ALL_PUNCTUATION = [(r"[^\pL\pM\pN]", "")]
_GROUPED_DIGITS = [(r"^(\d{3,})[ -](\d{2,})[ -](\d{4,})(?:[ -](\d{4}))?$", r"\1\2\3\4")]  # as cards and national ids
_OF_CODES = [(rf"({_LETTER})[ -]+(\d)", r"\1\2"), (rf"(\d)[ -]+({_LETTER})", r"\1\2")]
_OF_SENTENCES = [
    (r"(^|[^\pL.])(\pL)\. ?(\pL)(?:\.|$)(?:(\pL)(?:\.|$))?(?:(\pL)(?:\.|$))?", r"\1\2\3\4\5 "),  # U.S.A.
    (rf"({_LETTER})'({_LETTER})", r"\1\2"),
    (rf"({_LETTER})[-,]({_LETTER})", r"\1 \2"),
    (r"""[.,;:]+( |$)| - |(^| )["(\[]|[")\]]+[.,;:]*( |$)""", " "),
]
_ROUNDED_BY_A_SPREADSHEET = r"^\s*\d[.,]\d{1,5}E\+(1[1-9]|[2-9]\d)\s*$"  # 1.23457E+17
_CASE_IS_PART_OF_IT = r"^\S*(\p{Ll}\S*\p{Lu}|\p{Lu}\S*\p{Lu}\S*\p{Ll})\S*$"  # dQw4w9WgXcQ
_IS_EMAIL = r"^\s*[^\s@]+@[^\s@]+\s*$"


def _rewritten(text: pa.Array, rewrites: Rewrites) -> pa.Array:
    for pattern, replacement in rewrites:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _matching(text: pa.Array, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(text, pattern))


def _without_dress(values: Strings, reading: Reading, meaning: str) -> pa.Array:
    """The cells without the punctuation that is only a way of writing this kind of value."""
    text = (unformatted(values, reading) if reading.numeric else values).to_arrow()
    if values.data.max(initial=0) >= 128:
        text = _rewritten(pc.utf8_normalize(text, "NFKD"), _TYPESETTING)
    if meaning in (PHONE, POSTCODE):
        return _rewritten(text, _ALL_PUNCTUATION)
    text = pc.utf8_trim_whitespace(text)
    if meaning in (EMAIL, URL):
        return text
    if reading.kind == "code" or meaning == IDENTIFIER:
        return _rewritten(text, [*_GROUPED_DIGITS * (meaning == IDENTIFIER), *_OF_CODES])
    return _rewritten(text, _OF_SENTENCES)


def _exact_text(cells: Cells, reading: Reading, meaning: str, markers: tuple[str, ...], aliases: Aliases) -> Column:
    written, text = cells.values.to_arrow(), _without_dress(cells.values, reading, meaning)
    folded, _, missing = normalise(from_arrow(text), markers)
    missing |= normalise(cells.values, markers)[2]
    folded = with_aliases(folded, aliases, latin=False) if aliases else folded
    words = hash_strings(folded._replace(data=np.where(folded.data == JOINT, np.uint8(SPACE), folded.data)))
    keys = mix(words, hash_cells(_rewritten(text, [(rf" *{_WORD}[\pL\pM\pN ]*", "x"), (" ", "")])))
    if meaning not in (PHONE, POSTCODE):
        keys += sign_hashes(cells.values)
    if reading.kind == "code" or meaning in (IDENTIFIER, URL):
        missing |= _matching(written, _ROUNDED_BY_A_SPREADSHEET)
        if meaning not in (PHONE, POSTCODE):
            keys = np.where(_matching(text, _CASE_IS_PART_OF_IT), hash_cells(text), keys)
    if (cells.values.data == ord("@")).any():
        addresses = hash_cells(pc.utf8_lower(pc.utf8_trim_whitespace(written)))
        keys = np.where(_matching(written, _IS_EMAIL), addresses, keys)
    return merged(text_column(reading.kind, cells.codes, keys, folded), missing)


def encode_exactly(cells: Cells, reading: Reading, meaning: str, markers: tuple[str, ...], aliases: Aliases) -> Column:
    """A column of text or of numbers, as labels that are equal or not."""
    if reading.kind != "number":
        return _exact_text(cells, reading, meaning, markers, aliases)
    numbers = encode(cells._replace(codes=np.arange(cells.values.size, dtype=np.int32)), reading, markers)
    unreadable = np.isnan(numbers.numbers()) & (beyond_floats(cells.values, numbers.numbers()) == 0)
    unreadable |= _matching(cells.values.to_arrow(), _ROUNDED_BY_A_SPREADSHEET)
    return merged(text_column("code", cells.codes, numbers.row_keys(), cells.values), unreadable | (numbers.codes < 0))
