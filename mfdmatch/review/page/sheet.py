"""The input's cells as the page shows them. Everything else in the page names rows by their numbers."""

from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.column import TIME_KINDS
from mfdmatch.pipeline.job import Job, Labels
from mfdmatch.results.fields import Shown, cells_of, shown_columns
from mfdmatch.review.labels import marks_of
from mfdmatch.tables.arrow import one_array, to_arrow

Json = dict[str, Any]


def _texts(cells: pa.Array, rows: Array) -> list[str]:
    return [text or "" for text in cells.take(to_arrow(rows)).to_pylist()]


def _in_one_piece(cells: pa.ChunkedArray) -> pa.Array:
    """Arrow would otherwise join the pieces again for every few rows that are taken."""
    return one_array(cells.cast(pa.large_string()))


class Sheet:
    def __init__(self, job: Job, most_columns: int | None = None) -> None:
        self._job, every = job, shown_columns(job)
        kept = set(sorted(every, key=lambda column: not self._is_used(column))[:most_columns])
        self.columns, self._left_out = [column for column in every if column in kept], len(every) - len(kept)
        self.cells = [_in_one_piece(cells_of(job, column)) for column in self.columns]
        self.ids = _in_one_piece(job.rows.own_ids)
        names = [PurePath(table.name).name for table in job.rows.tables]
        self._files = names if len(set(names)) == len(names) else [f"{name} ({at})" for at, name in enumerate(names, 1)]

    def _is_used(self, column: Shown) -> bool:
        return column.field is not None and self._job.schema[column.field].role == "evidence"

    def is_measured(self, column: Shown) -> bool:
        return self._is_used(column) and self._job.schema[column.field or 0].kind in ("number", *TIME_KINDS)

    def without_folders(self, sentence: str) -> str:
        for table, name in zip(self._job.rows.tables, self._files, strict=True):
            sentence = sentence.replace(f" of {table.name}", f" of {name}") if table.frame is None else sentence
        return sentence

    def layout(self) -> Json:
        return {
            "files": self._files,
            "fileEnds": np.cumsum(self._job.rows.sizes).tolist(),
            "twoFiles": bool(self._job.records.two_files),
            "columns": [
                {"name": column.title, "used": self._is_used(column), "measured": self.is_measured(column)}
                for column in self.columns
            ],
            "columnsLeftOut": self._left_out,
        }

    def ids_of(self, rows: Array) -> list[str]:
        return _texts(self.ids, rows)

    def rows(self, rows: Array, cluster_ids: Array) -> Json:
        rows = np.unique(rows[rows >= 0]).astype(np.int64)
        return {
            "numbers": rows.tolist(),
            "ids": self.ids_of(rows),
            "clusters": [str(id) for id in cluster_ids[rows].tolist()],  # an earlier output's ids may outgrow a float
            "cells": [_texts(column, rows) for column in self.cells],
        }

    def marks(self, labels: Labels) -> list[Json]:
        marks = marks_of(labels)
        ids = self.ids_of(np.array(list(marks), np.int64).ravel())
        return [
            {"rows": pair, "ids": ids[2 * at : 2 * at + 2], "label": label}
            for at, (pair, label) in enumerate(marks.items())
        ]
