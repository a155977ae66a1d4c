"""Decide which column of one file is which column of the other."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.column import Cells, Column, encode
from mfdmatch.columns.infer import infer_readings

_LEAST_LIKENESS = 0.35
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


def _likeness(names: tuple[str, str], left: tuple[Column, Array], right: tuple[Column, Array]) -> float:
    if left[0].is_text != right[0].is_text or (left[0].kind == "number") != (right[0].kind == "number"):
        return 0.0
    shared = len(np.intersect1d(left[0].keys, right[0].keys)) / (min(len(left[0].keys), len(right[0].keys)) or 1)
    first, second = map(plain_name, names)
    return 0.7 * float(left[1] @ right[1]) + 0.3 * shared + 0.15 * (first in second or second in first)


def pair_columns(left: dict[str, Cells], right: dict[str, Cells]) -> dict[str, str]:
    """For each left column, the right one with its name or else, best first, with contents like its own."""
    paired = {name: name for name in left if name in right}
    by_plain = {plain_name(name): name for name in right if name not in paired}
    for name in left:
        if name not in paired and plain_name(name) in by_plain:
            paired[name] = by_plain.pop(plain_name(name))
    rest = [
        {name: cells for name, cells in side.items() if name not in taken}
        for side, taken in ((left, paired.keys()), (right, set(paired.values())))
    ]
    if not all(rest):
        return paired
    columns = [{name: encode(cells, infer_readings([cells])[0]) for name, cells in side.items()} for side in rest]
    lefts, rights = ({name: (column, _profile(column)) for name, column in side.items()} for side in columns)
    ranked = sorted((-_likeness((a, b), lefts[a], rights[b]), a, b) for a in lefts for b in rights)
    for likeness, a, b in ranked:
        if -likeness >= _LEAST_LIKENESS and a not in paired and b not in paired.values():
            paired[a] = b
    return paired
