"""Fold text for comparing: no case, accents or invisible characters, and one mark between words.

Words are parted by a space where the cell had white space, and by `!` where it had only punctuation, so
that `NC-800` can be read both as two words and as one. Equality ignores both.
"""

import unicodedata
from functools import cache

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.distinct import Strings, hash_strings, running_total, strings_of
from mfdmatch.tables.arrow import to_numpy

SPACE, JOINT = 32, 33
CODE_POINTS = 0x110000
MARKERS = (
    "", "n/a", "nan", "nat", "null", "none", "nil", "unknown", "missing", "undefined", "not available",
    "not applicable", "not known", "not provided", "not specified", "tbd", "tba",
)  # fmt: skip
# As Excel writes them in several languages: #REF!, #DIV/0!, #NAME?, #¡VALOR!, #WERT!, #N/D
_SPREADSHEET_ERROR = r"^\s*#([¡¿]?\p{Lu}[\p{Lu}/0_]+[!?]|N/[ABD]|NV|Н/Д|GETTING_DATA)\s*$"
# Letters that Unicode does not decompose.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ħ": "h"}


@helper
def next_character(data: Array, at: int) -> tuple[int, int]:
    """The code point at a position of valid UTF-8, and the position after it."""
    point = np.int64(data[at])
    at += 1
    if point >= 0xC0:
        more = 1 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x3F >> more
        for _ in range(more):
            point = point << 6 | data[at] & 0x3F
            at += 1
    return point, at  # type: ignore[return-value]


@helper
def is_digit(point: int) -> bool:
    return (point >= 48) & (point <= 57)


@cache
def fold_character(character: str) -> str:
    folded = ""
    for part in unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()):
        category = unicodedata.category(part)
        if category == "Cf" or "\u0300" <= part <= "\u036f" or "\ufe00" <= part <= "\ufe0f":
            continue
        if category == "Nd":
            folded += str(unicodedata.digit(part))
        elif category[0] in "LMN" or part in "+#." or (category == "So" and part > "\u2600" and part != "\ufffd"):
            folded += _PLAIN.get(part, part)
        else:
            folded += " " if part.isspace() else "!"
    return folded


_ASCII = np.array([ord(fold_character(chr(point))) for point in range(128)], np.uint8)


@kernel
def _mark_characters(data: Array, seen: Array) -> None:
    at = 0
    while at < len(data):
        point, at = next_character(data, at)
        seen[point] = 1


@helper
def _entity_end(cell: Array, at: int) -> int:
    """The position after an HTML entity whose & was just read, or `at` if there is none."""
    for end in range(at, min(at + 8, len(cell))):
        if cell[end] == 59 and end > at + 1:
            return end + 1
        if cell[end] < 48 and cell[end] != 35:
            break
    return at


@kernel
def _fold(raw: Strings, places: Array, replacements: Strings, folded: Strings, filler: Array) -> None:
    out, end = folded.data, 0
    for i in range(len(filler)):
        cell = raw.data[raw.offsets[i] : raw.offsets[i + 1]]
        start, at, gap, dots, last, pending, stop = end, 0, 0, 0, 0, 0, 0
        for byte in cell:
            dots += byte == 46
        letters, repeats = 0, True
        while at < len(cell) or pending < stop:
            if pending < stop:
                byte = replacements.data[pending]
                pending += 1
            elif cell[at] < 128:
                byte = _ASCII[cell[at]]
                at = _entity_end(cell, at + 1) if cell[at] == 38 else at + 1
            else:
                point, at = next_character(cell, at)
                pending, stop = replacements.offsets[places[point]], replacements.offsets[places[point] + 1]
                continue
            if byte < 48:
                # These change a meaning (A+, C#, 1.5); all other punctuation only parts words.
                digit_next = at < len(cell) and is_digit(cell[at])
                if byte == 46:
                    meant = dots == 1 and digit_next and is_digit(last)
                else:
                    meant = byte > JOINT and end > start and not digit_next and not is_digit(last)
                if gap or not meant:
                    gap = SPACE if byte == SPACE or gap == SPACE else JOINT
                    continue
            if gap and end > start:
                out[end] = gap
                end += 1
            repeats &= letters == 0 or byte == last
            out[end] = byte
            end, gap, last, letters = end + 1, 0, byte, letters + 1
        folded.offsets[i + 1] = end
        filler[i] = repeats and letters >= (3 if last == 120 else 4 if last == 48 else 6 if last == 57 else 1 << 30)


def _in_latin(folded: str) -> str:
    """Greek, Cyrillic, Armenian and Georgian letters as Latin ones. Other scripts would lose too much."""
    if not ("\u0370" <= folded < "\u0590" or "\u10a0" <= folded < "\u1100"):
        return folded
    from anyascii import anyascii

    return "".join(filter(str.isalnum, anyascii(folded).lower()))


def _fold_all(raw: Strings, latin: bool = False) -> tuple[Strings, Array]:
    places, characters = np.zeros(1, np.int32), []
    if raw.data.max(initial=0) >= 128:
        places = np.zeros(CODE_POINTS, np.int32)
        _mark_characters(raw.data, places)
        points = np.flatnonzero(places)
        places[points], characters = np.arange(len(points)), [chr(point) for point in points]
    replacements = strings_of([(_in_latin if latin else str)(fold_character(character)) for character in characters])
    growth = np.ceil(np.diff(replacements.offsets) / np.diff(strings_of(characters).offsets)).max(initial=1)
    folded = Strings(running_total(np.zeros(raw.size, np.int8)), np.empty(len(raw.data) * int(growth), np.uint8))
    filler = np.empty(raw.size, np.bool_)
    _fold(raw, places, replacements, folded, filler)
    return Strings(folded.offsets, folded.data[: folded.offsets[-1]]), filler


def equality_keys(folded: Strings) -> Array:
    return hash_strings(folded, skip_below=JOINT + 1)


@cache
def _marker_keys(markers: tuple[str, ...], latin: bool) -> Array:
    return equality_keys(_fold_all(strings_of(markers), latin)[0])


def _spreadsheet_errors(raw: Strings) -> Array:
    suspects = np.searchsorted(raw.offsets, np.flatnonzero(raw.data == ord("#")), side="right") - 1
    if not len(suspects):
        return suspects
    import pyarrow.compute as pc

    return suspects[to_numpy(pc.match_substring_regex(raw.take(suspects).to_arrow(), _SPREADSHEET_ERROR))]


def normalise(raw: Strings, markers: tuple[str, ...] = (), latin: bool = False) -> tuple[Strings, Array, Array]:
    """Folded text, a hash that equal values share, and whether each value is missing.

    Missing are blanks, bare punctuation, MARKERS, the given markers, spreadsheet errors, and fillers such as 0000,
    999999 and xxx.
    """
    keys, missing = np.empty(raw.size, np.uint64), np.empty(raw.size, np.bool_)

    def fold(piece: Strings, places: slice) -> Strings:
        folded, missing[places] = _fold_all(piece, latin)
        keys[places] = equality_keys(folded)
        missing[places][_spreadsheet_errors(piece)] = True
        return folded

    folded = raw.rewritten(fold)
    for key in _marker_keys(MARKERS + markers, latin):
        missing |= keys == key
    return folded, keys, missing
