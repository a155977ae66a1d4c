"""Deduplicate one column's values."""

from collections import Counter
from collections.abc import Iterable
from typing import Any


def key_of(value: str) -> str:
    return "".join(sorted(value.casefold().replace("-", " ").strip(" .").split()))


def dedupe_categories(values: Iterable[Any], counts: Iterable[int] | None = None) -> dict[Any, Any]:
    """A map from each value to its canonical value."""
    totals = Counter(values) if counts is None else Counter(dict(zip(values, counts, strict=True)))
    first: dict[str, str] = {}
    texts = sorted((value for value in totals if isinstance(value, str)), key=lambda value: (-totals[value], value))
    return {value: value for value in totals} | {value: first.setdefault(key_of(value), value) for value in texts}
