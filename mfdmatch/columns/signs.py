"""What folding a cell drops, though it changes the value: `A-` is not `A`, nor `<5` `>5`, nor `a.lee@` `al.ee@`."""

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.distinct import Strings, mix
from mfdmatch.columns.normalise import is_digit, next_character

_AT, _MINUS, _SLASH, _COMMA, _PLUS, _STAR, _PERCENT, _EQUALS = b"@-/,+*%="
_LESS, _GREATER, _TILDE = b"<>~"
_AT_MOST, _AT_LEAST, _PLUS_MINUS, _TRUE_MINUS, _EN_DASH = map(ord, "≤≥±−–")
_LONGEST_GRADE = 3  # AA-, B*, 65+
_FEWEST_PHONE_DIGITS = 7  # from here on, a slash or comma between digits is only a way of grouping them
_EXACT_DIGITS = 15  # of a float


@helper
def _is_alphanumeric(point: int) -> bool:
    return is_digit(point) or 97 <= point | 32 <= 122


@helper
def _digits_from(cell: Array, at: int) -> int:
    end = at
    while end < len(cell) and is_digit(cell[end]):
        end += 1
    return end - at


@helper
def _is_sign(cell: Array, point: int, before: int, at: int, short: bool) -> bool:
    """`before` is the character before this one, and `at` the position after it. A `short` cell has few digits."""
    if point in (_LESS, _GREATER, _TILDE, _AT_MOST, _AT_LEAST, _PLUS_MINUS):
        while at < len(cell) and cell[at] in (32, _EQUALS):
            at += 1
        return _digits_from(cell, at) > 0
    if point == _EQUALS:
        return before in (_LESS, _GREATER)
    digits = _digits_from(cell, at)
    if digits and is_digit(before):
        return short and (point == _SLASH or (point == _COMMA and digits != 3))
    if digits:
        return point == _MINUS and before <= 32
    if point == _PERCENT:
        return is_digit(before) or before == 32
    ends_grade = (at == len(cell) or cell[at] == 32) and at <= _LONGEST_GRADE + 3 and _is_alphanumeric(before)
    return ends_grade and (point in (_MINUS, _STAR) or (point == _PLUS and is_digit(before)))


@kernel
def _hash_signs(values: Strings, hashes: Array) -> None:
    for value in range(len(hashes)):
        cell = values.data[values.offsets[value] : values.offsets[value + 1]]
        marks, digits, is_email = 0, 0, False
        for byte in cell:
            digits += is_digit(byte)
            marks += byte > 32 and not _is_alphanumeric(byte)
            is_email |= byte == _AT
        state, at, before, letters, digits_seen = np.uint64(0), 0, 0, 0, 0
        while marks and at < len(cell):
            point, at = next_character(cell, at)
            point = _MINUS if point in (_TRUE_MINUS, _EN_DASH) else point
            if _is_alphanumeric(point):
                letters, digits_seen = letters + 1, digits_seen + is_digit(point)
            elif is_email and 32 < point < 128 and letters and at < len(cell):
                state = mix(state, letters << 32 | point)
            elif point > 32 and _is_sign(cell, point, before, at, digits < _FEWEST_PHONE_DIGITS):
                state = mix(state, digits_seen << 32 | point)
            before = point
        hashes[value] = state


def sign_hashes(values: Strings) -> Array:
    """A hash of the signs in each value and of where they stand; 0 for one that has none."""
    hashes = np.empty(values.size, np.uint64)
    values.in_pieces(lambda piece, places: _hash_signs(piece, hashes[places]))
    return hashes


@kernel
def _hash_digits(values: Strings, hashes: Array) -> None:
    for value in range(len(hashes)):
        state, zeros = np.uint64(0), 0
        for byte in values.data[values.offsets[value] : values.offsets[value + 1]]:
            if byte == 48:
                zeros += state != 0
            elif is_digit(byte):
                state, zeros = mix(state, zeros << 8 | byte), 0
        hashes[value] = state


def beyond_floats(values: Strings, numbers: Array) -> Array:
    """A hash of what each cell says that its number does not: the bound in `<5`, or a long id's last digits; else 0."""
    hashes, bounded = np.zeros(values.size, np.uint64), np.flatnonzero(np.isnan(numbers))
    hashes[bounded] = sign_hashes(values.take(bounded))
    chosen = np.flatnonzero((np.abs(numbers) >= 10**_EXACT_DIGITS) | (hashes != 0))
    digits = np.empty(len(chosen), np.uint64)
    _hash_digits(values.take(chosen), digits)
    hashes[chosen] += digits
    return hashes
