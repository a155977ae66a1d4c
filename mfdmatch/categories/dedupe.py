"""Deduplicate one column's values."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

from mfdmatch.categories.aliases import alias_groups
from mfdmatch.categories.categorymap import CategoryMap
from mfdmatch.categories.entities import Entities
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import AliasesSource


def as_list(values: Any, name: str) -> list[Any]:
    """One column from Python, numpy, pandas, polars or Arrow, as plain Python values."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or len(getattr(values, "shape", [0])) != 1:
        raise MfdmatchError(
            f"{name} must be one column, such as a list or df['city'], not this {type(values).__name__}"
        )
    for method in ("to_pylist", "tolist", "to_list"):
        if hasattr(values, method):
            return getattr(values, method)()
    return list(values)


def count_values(values: Any, counts: Any = None) -> dict[Any, int]:
    """How often each value occurs. All NaNs are one value, and cells that hold lists or dicts are left out."""
    if isinstance(values, Mapping) and counts is None:
        counts = values
    values = as_list(values, "values")
    totals: Counter[Any] = Counter()
    if counts is None:
        try:
            totals = Counter(values)
        except TypeError:
            totals = Counter(value for value in values if isinstance(value, Hashable) and not isinstance(value, tuple))
    else:
        if isinstance(counts, Mapping):
            values = list(dict.fromkeys(values))
            counts = [counts.get(value, 1) for value in values]
        counts = as_list(counts, "counts")
        if len(counts) != len(values):
            raise MfdmatchError(f"there are {len(values)} values and {len(counts)} counts; give one count for each")
        for value, count in zip(values, counts, strict=True):
            if not isinstance(count, int | Real) or not 0 <= float(count) < float("inf"):
                raise MfdmatchError(f"the count of {value!r} is {count!r}; give a number, 0 or more")
            totals[value] += count  # type: ignore[assignment]
    if nans := [value for value in totals if isinstance(value, float) and value != value]:
        totals[nans[0]] = sum(map(totals.pop, nans))
    return totals


def dedupe_categories(
    values: Iterable[object],
    counts: Iterable[float] | Mapping[str, float] | None = None,
    *,
    aliases: AliasesSource | None = None,
) -> CategoryMap:
    """Map each value of a column to its canonical value, the commonest spelling of the same thing.

    `values` are the column's cells, or its distinct values with their `counts`, or a mapping from value to count.
    `aliases` are values known to be one, as in `{"NYC": "New York"}`.

    >>> dict(dedupe_categories(["California", "California", "CA", "Calfornia", "Texas"]))
    {'California': 'California', 'CA': 'California', 'Calfornia': 'California', 'Texas': 'Texas'}
    """
    return Entities(count_values(values, counts), alias_groups(aliases)).map.of(getattr(values, "name", None))
