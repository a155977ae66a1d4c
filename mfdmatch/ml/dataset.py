"""A user's table as a classification task: its labels, the column under study, and the other features."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.ml.encoders import commonest
from mfdmatch.tables import Table

MAX_CLASSES = 200
_MAX_NUMERIC_CLASSES = 20
_SMALLEST_CLASS = 4  # so that each training fold can spare a row of it for tuning
_NUMERIC_SHARE = 0.9
_IDENTIFIER_WORD = re.compile(r"\b(id|key|index|code|zip|zipcode|postcode|phone|no|nr|number(?! of))\b")


@dataclass(frozen=True)
class Dataset:
    column: str
    target: str
    labels: Array  # class codes
    values: Array  # the column's distinct texts
    codes: Array  # each row's place in `values`
    categories: dict[str, Array]  # the other features: codes,
    numbers: dict[str, Array]  # and numbers with NaN for missing
    notes: list[str]  # what was left out, and why
    sampled: bool


def prepare(
    table: Table,
    column: str,
    target: str,
    *,
    ignore: Iterable[str],
    keep: Iterable[str],
    classes: int | None,
    folds: int,
    max_rows: int,
    seed: int,
) -> Dataset:
    column, target = table.column_name(column), table.column_name(target)
    ignored, kept = ({table.column_name(name) for name in names} for names in (ignore, keep))
    if column == target:
        raise MfdmatchError(f"{column} is both the target and the column to deduplicate; choose two columns")
    if clash := sorted(ignored & (kept | {column, target})):
        raise MfdmatchError(f"{clash[0]} is both used and ignored; leave it out of --ignore")

    notes: list[str] = []
    smallest = max(folds, _SMALLEST_CLASS)
    rows, labels = _labelled_rows(table, target, classes, smallest, notes)
    if sampled := len(rows) > max_rows:
        quota = np.maximum(np.bincount(labels) * max_rows // len(rows), smallest)
        sample = place_in_class(labels, seed) < quota[labels]
        notes.append(f"Sampled {sample.sum():,} of {len(rows):,} rows (--max-rows).")
        rows, labels = rows[sample], labels[sample]

    values, codes = _encoded(table.text[column].take(rows))
    if not any(map(str.strip, values)):
        raise MfdmatchError(f"{column} is empty in every labelled row of {table.name}; choose another --column")
    features = [name for name in table.text.column_names if name not in ignored | {column, target}]
    categories, numbers, identifiers = {}, {}, []
    for name in features:
        texts, places = _encoded(pc.utf8_trim_whitespace(table.text[name].take(rows)))
        parsed = _as_numbers(texts, places)
        if name not in kept and _is_identifier(name, texts, places, parsed):
            identifiers.append(name)
        elif len(texts) > 1 and parsed is None:
            categories[name] = places
        elif len(texts) > 1 and parsed is not None:
            numbers[name] = parsed[places]
    if identifiers:
        notes.append(f"Left out as identifiers or free text (--keep uses one): {', '.join(identifiers)}.")
    return Dataset(column, target, labels, values, codes, categories, numbers, notes, sampled)


def place_in_class(labels: Array, seed: int) -> Array:
    """0, 1, 2, ... dealt at random to the rows of each class."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return places


def _encoded(cells: pa.ChunkedArray) -> tuple[Array, Array]:
    """A column's distinct texts, and each row's place among them."""
    codes, texts = pd.factorize(cells.fill_null("").to_pandas())
    return texts.to_numpy(object), codes


def _as_numbers(texts: Array, codes: Array) -> Array | None:
    """Each text's number or NaN, if nearly all the filled rows hold numbers."""
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(float, na_value=np.nan)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    absent = pd.Series(texts).str.lower().isin(["", "na", "n/a", "nan", "null", "none", "?", "-"]).to_numpy()
    parsed = np.count_nonzero(~np.isnan(numbers[codes]))
    return numbers if parsed and parsed >= _NUMERIC_SHARE * np.count_nonzero(~absent[codes]) else None


def _is_identifier(name: str, texts: Array, codes: Array, numbers: Array | None) -> bool:
    """Mostly distinct, and not a quantity. A model can only memorise such a column, or read the answer from it."""
    if np.count_nonzero(texts != "") <= np.count_nonzero((texts != "")[codes]) / 2:
        return False
    if numbers is None:
        return True
    numbers = numbers[~np.isnan(numbers)]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    counts_rows = len(numbers) == len(codes) and bool(np.all(np.diff(numbers) > 0))
    return bool(np.all(numbers % 1 == 0)) and (counts_rows or _IDENTIFIER_WORD.search(words) is not None)


def _labelled_rows(
    table: Table, target: str, classes: int | None, smallest: int, notes: list[str]
) -> tuple[Array, Array]:
    """The rows to learn from, and their classes, numbered from the commonest."""
    names, codes = _encoded(pc.utf8_trim_whitespace(table.text[target]))
    rows = np.flatnonzero((names != "")[codes])
    if not len(rows):
        raise MfdmatchError(f"the target {target} has no values in {table.name}; choose a column of class labels")
    if len(rows) < len(codes):
        notes.append(f"Left out {len(codes) - len(rows):,} of {len(codes):,} rows, which have no {target}.")

    ranked = commonest(codes[rows])
    too_many = len(ranked) > _MAX_NUMERIC_CLASSES or len(ranked) > max(2, len(rows) / 2)
    if classes is None and too_many and _as_numbers(names, codes) is not None:
        raise MfdmatchError(
            f"the target {target} looks continuous: it holds {len(ranked):,} different numbers, and impact measures "
            "classification. Cut it into a few bands first or, if the numbers are class labels, add --classes N"
        )
    ranked = ranked[:classes]
    _check_classes(target, names[ranked], np.bincount(codes)[ranked], smallest)

    class_of = np.full(len(names), -1)
    class_of[ranked] = np.arange(len(ranked))
    used = np.flatnonzero(class_of[codes] >= 0)
    if len(used) < len(rows):
        notes.append(f"Left out {len(rows) - len(used):,} rows outside the {len(ranked)} commonest classes.")
    return used, class_of[codes[used]]


def _check_classes(target: str, names: Array, sizes: Array, smallest: int) -> None:
    if len(names) == 1:
        raise MfdmatchError(f"the target {target} has one class, {names[0][:40]!r}; choose one with at least two")
    usable = int(np.count_nonzero(sizes >= smallest))
    if usable < len(names):
        rare = [f"{name[:40]!r} has {size}" for name, size in zip(names[usable:][:3], sizes[usable:], strict=False)]
        more = f", and {len(names) - usable - 3:,} more are rare" if len(names) - usable > 3 else ""
        advice = (
            f"Merge the rare classes, or keep the commonest with --classes {min(usable, MAX_CLASSES)}"
            if usable > 1
            else "Add rows, or choose a target with fewer classes"
        )
        raise MfdmatchError(
            f"the target {target} has a class too rare to cross-validate: each needs {smallest} rows, "
            f"but {', '.join(rare)}{more}. {advice}"
        )
    if len(names) > MAX_CLASSES:
        raise MfdmatchError(
            f"the target {target} has {len(names):,} classes and the limit is {MAX_CLASSES}; "
            f"keep the commonest with --classes {MAX_CLASSES}"
        )
