"""Decide which column of one file is which column of the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.column import Cells, Column, Reading, encode
from mfdmatch.columns.distinct import Numbering
from mfdmatch.columns.infer import infer_readings
from mfdmatch.columns.meaning import ABOUT_THE_ROW, CODES, DESCRIPTION, IDENTIFIER, LABEL, MONEY, OTHER
from mfdmatch.columns.recognise import Glance, recognise

_LEAST_LIKENESS = 0.35
_VAGUE = (OTHER, ABOUT_THE_ROW, IDENTIFIER, LABEL, DESCRIPTION, MONEY)  # two such columns need not say one thing
_BUCKETS = 1 << 16


def _profile(column: Column) -> Array:
    """A unit vector of what a column holds: its four-byte pieces, or the spread of its quantities."""
    if column.is_text:
        data = column.text.take(np.flatnonzero(column.keys <= np.sort(column.keys)[:20000].max(initial=0)))
        gaps = np.insert(np.append(data.data, [32, 32]), data.offsets[:-1], 32).astype(np.uint64)
        pieces = gaps[:-3] << np.uint64(24) | gaps[1:-2] << np.uint64(16) | gaps[2:-1] << np.uint64(8) | gaps[3:]
        buckets = (pieces * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)).astype(np.int64)
    else:
        numbers = column.numbers()
        numbers = numbers[np.isfinite(numbers)]
        steps = numbers / 3e6 if column.kind != "number" else np.arcsinh(numbers) * 4
        buckets = np.clip(steps, -1e9, 1e9).astype(np.int64) % _BUCKETS
    profile = np.sqrt(np.bincount(buckets, minlength=_BUCKETS))
    return profile / (np.linalg.norm(profile) or 1)


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


class _Look(NamedTuple):
    name: str
    column: Column
    profile: Array
    meaning: str


def _looks(columns: Sequence[tuple[str, Cells]]) -> list[_Look]:
    readings = [infer_readings([cells])[0] for _, cells in columns]
    glances = [Glance.at(name, way.kind, [cells]) for (name, cells), way in zip(columns, readings, strict=True)]

    def look(item: tuple[tuple[str, Cells], Reading, str]) -> _Look:
        (name, cells), reading, meaning = item
        column = encode(cells, reading)
        return _Look(plain_name(name), column, _profile(column), meaning)

    return in_parallel(look, zip(columns, readings, recognise(glances), strict=True))


def _comparable(left: Column, right: Column) -> bool:
    return left.is_text == right.is_text and (left.kind == "number") == (right.kind == "number")


def _likeness(left: _Look, right: _Look) -> float:
    same_meaning = left.meaning == right.meaning and left.meaning not in _VAGUE
    if not _comparable(left.column, right.column):
        return _LEAST_LIKENESS * (same_meaning and left.meaning in CODES)  # one file's phones may look like numbers
    fewer, more = sorted((left.column.keys, right.column.keys), key=len)
    shared = (Numbering(fewer).find(more) >= 0).sum() / (len(fewer) or 1)
    named_alike = left.name in right.name or right.name in left.name
    content = 0.7 * float(left.profile @ right.profile) + 0.3 * shared
    return content + 0.15 * named_alike + _LEAST_LIKENESS * same_meaning


def pair_columns(left: dict[int, tuple[str, Cells]], right: dict[str, Cells], last_resort: bool) -> dict[int, str]:
    """For the left columns, best first, the right ones that are like them in meaning and content.

    As a `last_resort`, two columns that are each other's only choice are paired however unlike they are.
    """
    if not (left and right):
        return {}
    lefts = dict(zip(left, _looks(list(left.values())), strict=True))
    rights = dict(zip(right, _looks(list(right.items())), strict=True))
    paired: dict[int, str] = {}
    for likeness, _, name, at in sorted(
        (-_likeness(lefts[a], rights[b]), left[a][0], b, a) for a in left for b in right
    ):
        if -likeness >= _LEAST_LIKENESS and at not in paired and name not in paired.values():
            paired[at] = name
    if last_resort and not paired and len(left) == len(right) == 1:
        return {at: name for at in left for name in right if _comparable(lefts[at].column, rights[name].column)}
    return paired
