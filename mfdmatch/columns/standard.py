"""Give each value of a column one standard spelling, by what the column means: `Street` and `St.` become `st`."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.distinct import Strings, running_total, strings_of
from mfdmatch.columns.knowledge import ANYWHERE, WHOLE_VALUE, calling_codes, phrases_for
from mfdmatch.columns.normalise import JOINT, SPACE, is_digit, normalise

_DENSE_LEAD = 0xE3  # UTF-8 from this first byte on is of scripts without spaces, where a phrase may start anywhere
_BEGINNING = -1
_MULTIPLIER, _MASK = 257, (1 << 54) - 1


class _Phrases(NamedTuple):
    """A hash table of phrases, and of their first words, by their letters alone."""

    keys: Array
    entries: Array  # the phrase's number, or _BEGINNING
    standards: Strings
    where: Array
    growth: int  # no standard spelling is this many times as long as its phrase


@helper
def _slot(keys: Array | list[int], key: int) -> int:
    slot = (key ^ key >> 11 ^ key >> 27) * 61 & len(keys) - 1
    while keys[slot] != 0 and keys[slot] != key:
        slot = slot + 1 & len(keys) - 1
    return slot


@cache
def _phrases(meaning: str) -> _Phrases | None:
    if not (phrases := phrases_for(meaning)):
        return None
    folded = normalise(strings_of([phrase.spelling for phrase in phrases]), latin=True)[0]
    found: dict[int, int] = {}
    for number in range(len(phrases)):
        key = 0
        for byte in folded.text(number).encode():
            if key and (byte <= JOINT or byte >= _DENSE_LEAD or len(phrases[number].spelling) < 6):  # s.a.r.l.
                found.setdefault(key, _BEGINNING)
            key = (key * _MULTIPLIER + byte) & _MASK if byte > JOINT else key
        found[key] = number
    keys, entries = [0] * (4 << len(found).bit_length()), [0] * (4 << len(found).bit_length())
    for key, entry in found.items():
        slot = _slot(keys, key)
        keys[slot], entries[slot] = key, entry
    standards = normalise(strings_of([phrase.standard for phrase in phrases]), latin=True)[0]
    marks = ["" if phrase.standard[:1].isalnum() else phrase.standard[:1] for phrase in phrases]
    marked = strings_of([mark + standards.text(at) for at, mark in enumerate(marks)])
    growth = int(((np.diff(marked.offsets) + 2) // (np.diff(folded.offsets) // 2).clip(1)).max()) + 1
    return _Phrases(np.array(keys), np.array(entries), marked, np.array([phrase.where for phrase in phrases]), growth)


@helper
def _word_end(cell: Array, at: int) -> int:
    """A word is one character of a dense script, or else runs to the next gap or to the end of its digits."""
    dense, digits = cell[at] >= _DENSE_LEAD, is_digit(cell[at])
    at += 1
    while at < len(cell) and JOINT < cell[at] < _DENSE_LEAD and not (dense and cell[at] >> 6 != 2):
        if digits and cell[at] > 57:
            break
        at += 1
    return at


@kernel
def _replace_phrases(text: Strings, phrases: _Phrases, out: Strings) -> None:
    data, end = out.data, 0
    for value in range(len(text.offsets) - 1):
        cell, at, first, gap = text.data[text.offsets[value] : text.offsets[value + 1]], 0, end, 0
        while at < len(cell):
            if cell[at] <= JOINT:
                gap, at = SPACE if gap == SPACE else cell[at], at + 1
                continue
            stop = reach = _word_end(cell, at)
            key, read, phrase = 0, at, -1
            while True:  # the longest phrase from here
                for byte in cell[read:reach]:
                    key = (key * _MULTIPLIER + byte) & _MASK
                slot = _slot(phrases.keys, key)
                if phrases.keys[slot] == 0:
                    break
                entry, alone = phrases.entries[slot], cell[at] < _DENSE_LEAD or reach - at > 3
                # One character is a phrase only where it was set apart, as in (株).
                alone |= (at == 0 or cell[at - 1] <= JOINT) and (reach == len(cell) or cell[reach] <= JOINT)
                where, whole = phrases.where[max(entry, 0)], at == 0 and reach == len(cell)
                if entry != _BEGINNING and alone and (whole if where == WHOLE_VALUE else at > 0 or where == ANYWHERE):
                    phrase, stop = entry, reach
                read = reach + (reach < len(cell) and cell[reach] <= JOINT)
                # Single letters run together only by their dots: `a b` is two initials, and `a.b.` a legal form.
                if read >= len(cell) or (reach - at == 1 and cell[reach] == SPACE):
                    break
                reach = _word_end(cell, read)
            word = cell[at:stop]
            if phrase >= 0:
                word = phrases.standards.data[phrases.standards.offsets[phrase] : phrases.standards.offsets[phrase + 1]]
                gap = gap if gap or cell[at] < _DENSE_LEAD else SPACE
            if len(word):
                data[end] = gap
                end += gap != 0 and end > first
                for byte in word:
                    data[end] = byte
                    end += 1
                gap = SPACE if phrase >= 0 and cell[at] >= _DENSE_LEAD else 0
            at = stop
        for byte in cell[: len(cell) * (end == first)]:  # nothing is left of it, so it stays as it was
            data[end] = byte
            end += 1
        out.offsets[value + 1] = end


def standardised(folded: Strings, meaning: str) -> Strings:
    """
    >>> standardised(strings_of(["14 north high street apt 2"]), "address").text(0)
    '14 n high st ~unit 2'
    """
    if (phrases := _phrases(meaning)) is None:
        return folded
    room = phrases.growth * len(folded.data) + 8  # pages that are not written cost nothing
    out = Strings(running_total(np.zeros(folded.size, np.int8)), np.empty(room, np.uint8))
    _replace_phrases(folded, phrases, out)
    return Strings(out.offsets, out.data[: out.offsets[-1]])


@kernel
def _national_numbers(written: Strings, is_code: Array, out: Strings) -> int:
    """Returns how many numbers have a country's code."""
    data, end, abroad = out.data, 0, 0
    for value in range(len(written.offsets) - 1):
        first, plus = end, False
        cell = written.data[written.offsets[value] : written.offsets[value + 1]]
        last = len(cell) - 1
        for byte in cell[: len(cell) - 2 * (last > 1 and cell[last - 1] == 46 and cell[last] == 48)]:  # 5551234.0
            plus |= byte == 43 and end == first
            data[end] = byte
            end += is_digit(byte)
        start = first
        if end - first > 11 and data[first] == 48 and data[first + 1] == 48:
            plus, start = True, first + 2
        if end - start > 7 and (plus or (end - start == 11 and data[start] == 49)):
            code, abroad = 0, abroad + 1
            for length in range(1, 4):
                code = code * 10 + data[start + length - 1] - 48
                if is_code[code]:
                    start += length
                    break
        start += end - start > 6 and data[start] == 48  # the trunk prefix, which spreadsheets also drop
        for at in range(start, end if start > first else 0):
            data[first + at - start] = data[at]
        end -= start - first
        out.offsets[value + 1] = end
    return abroad


def national_numbers(written: Strings) -> Strings:
    """The digits of phone numbers, without a country's code or a leading zero.

    >>> [national_numbers(strings_of([phone])).text(0) for phone in ("+44 (0)20 7946 0958", "020-7946-0958")]
    ['2079460958', '2079460958']
    """
    out = Strings(running_total(np.zeros(written.size, np.int8)), np.empty(len(written.data) + 1, np.uint8))
    is_code = np.zeros(1000, np.bool_)
    if _national_numbers(written, is_code, out):
        is_code[calling_codes()] = True
        _national_numbers(written, is_code, out)
    return Strings(out.offsets, out.data[: out.offsets[-1]])
