"""Read the pairs that a person has marked same or different."""

import os
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.clustering.graph import are_together, connected_groups
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows
from mfdmatch.results.ids import find_pairs, unknown_id
from mfdmatch.review.chains import shortest_chain, spell_chain
from mfdmatch.tables import read_review_table
from mfdmatch.tables.arrow import strings, to_arrow
from mfdmatch.tables.values import text_of

HEADER = ["left_id", "right_id", "label"]


def _as_table(triples: list[Any] | tuple[Any, ...]) -> pa.Table:
    if not all(isinstance(triple, list | tuple) and len(triple) == 3 for triple in triples):
        raise MfdmatchError('labels are a path, a table, or a list of (left id, right id, "same" or "different")')
    return pa.Table.from_arrays([strings(text_of(triple[at]) for triple in triples) for at in range(3)], HEADER)


def label_ids(rows: Rows, chosen: Array) -> list[str]:
    """What a labels file calls these rows."""
    return [id or "" for id in rows.ids.take(to_arrow(chosen)).to_pylist()]


def marks_of(labels: Labels) -> dict[tuple[int, int], str]:
    """Each labelled pair, lower row first, with its label."""
    kinds = (("same", labels.same), ("different", labels.different))
    return {(a, b): label for label, pairs in kinds for a, b in np.sort(pairs, axis=1).tolist()}


def as_triples(labels: Labels, rows: Rows) -> list[tuple[str, str, str]]:
    """Labels as `link` takes them."""
    marks = marks_of(labels)
    ids = label_ids(rows, np.array(list(marks), np.int64).ravel())
    return list(zip(ids[::2], ids[1::2], marks.values(), strict=True))


def label_columns(source: Any, name: str) -> list[list[str]]:
    table = read_review_table(_as_table(source) if isinstance(source, list | tuple) else source)
    columns = []
    for header in HEADER:
        try:
            columns.append([cell or "" for cell in table.text[table.column_name(header)].to_pylist()])
        except MfdmatchError:
            raise MfdmatchError(f"{name} has no column {header}; labels need the header {','.join(HEADER)}") from None
    return columns


def read_labels(source: Any, rows: Rows) -> Labels:
    """Pairs of rows, from a path, a table or a list of triples. A pair with an empty label is passed over."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "labels"
    left, right, written = label_columns(source, name)
    answers = [answer.strip().casefold() for answer in written]
    for at, answer in enumerate(answers):
        if answer not in ("same", "different", ""):
            raise MfdmatchError(f"{name}, row {at + 1}: the label is {written[at][:80]!r}; write same or different")
    same, different = (np.array([answer == word for answer in answers], bool) for word in ("same", "different"))
    pairs = find_pairs(rows, left, right)
    if len(unknown := np.argwhere((pairs < 0) & (same | different)[:, None])):
        at, end = unknown[0]
        problem = unknown_id(rows, (left, right)[end][at], end)
        raise MfdmatchError(f"{name}, row {at + 1}: {problem}. Correct or remove that label.")
    labels = Labels(pairs[same], pairs[different])
    group_of = connected_groups(labels.same, sum(rows.sizes))
    for at in np.flatnonzero(different)[are_together(labels.different, group_of)]:
        chain = [rows.describe(row) for row in shortest_chain(labels.same, *pairs[at])]
        against = (
            "they are one row"
            if len(chain) == 1
            else "also labelled same"
            if len(chain) == 2
            else f"labelled same step by step: {spell_chain(chain)}"
        )
        raise MfdmatchError(
            f"{name}, row {at + 1}: the labels contradict each other. {chain[0]} and {chain[-1]} are labelled "
            f"different, but {against}. Correct or remove one of these labels."
        )
    return labels
