"""Read back what `link` wrote: each row's file, cluster and score."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import one_array, strings, to_arrow, to_numpy
from mfdmatch.tables.table import Table


def trimmed(table: Table, column: str) -> pa.Array:
    """A column's text without the spaces around it; an empty cell is ""."""
    text = table.text[column].cast(pa.large_string())
    return one_array(pc.utf8_trim_whitespace(pc.coalesce(text, strings([""]).cast(text.type)[0])))


def is_empty(values: pa.Array) -> Array:
    return to_numpy(pc.binary_length(values)) == 0


def group_numbers(values: pa.Array) -> Array:
    """Equal values get equal numbers, from 0; each empty cell gets one of its own."""
    distinct, empty = values.dictionary_encode(), is_empty(values)
    return np.where(empty, len(distinct.dictionary) + np.cumsum(empty) - 1, to_numpy(distinct.indices))


def read_scores(table: Table, column: str) -> Array:
    """NaN for an empty cell."""
    text = trimmed(table, column)
    try:
        scores = to_numpy(pc.if_else(to_arrow(is_empty(text)), pa.nulls(len(text), text.type), text).cast(pa.float64()))
    except pa.ArrowInvalid as error:
        raise MfdmatchError(f"{column} in {table.name} must hold numbers or be empty: {error}") from None
    if np.isinf(scores).any():
        raise MfdmatchError(f"{column} in {table.name} is infinite in row {np.isinf(scores).argmax() + 1}; clear it")
    return scores


def with_files(files: pa.Array, ids: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids such as `north.csv:17`, for where more than two files share their own."""
    return pc.binary_join_element_wise(files.cast(ids.type), ids, strings([":"]).cast(ids.type)[0])


class Linked:
    """A table that may be an output of `link`, perhaps sorted, filtered or edited since."""

    def __init__(self, table: Table) -> None:
        self.table, self._columns = table, table.text.column_names
        self.has_clusters = "cluster_id" in self._columns

    @cached_property
    def sources(self) -> tuple[list[str], Array]:
        """The names in `source_file`, in order of appearance, and each row's. No names if there is no such column."""
        if "source_file" not in self._columns:
            return [], np.zeros(self.table.text.num_rows, np.int32)
        names = trimmed(self.table, "source_file").dictionary_encode()
        return names.dictionary.to_pylist(), to_numpy(names.indices)

    @cached_property
    def files(self) -> list[Table]:
        """The rows of each file that was linked; the table itself if it was one."""
        if not self.has_clusters or len(self.sources[0]) < 2:
            return [self.table]
        if len(self.sources[0]) > 2 and self._columns.index("source_file") != self._columns.index("cluster_id") - 1:
            return [self.table]  # not where `link` puts it, so the column is the input's own
        (names, file_of_row), text, cells = self.sources, self.table.text, self.table.cells
        rows = [to_arrow(file_of_row == at) for at in range(len(names))]
        return [Table(name, text.filter(own), cells.filter(own)) for name, own in zip(names, rows, strict=True)]

    @property
    def file_of_row(self) -> Array:
        return self.sources[1] * (len(self.files) > 1)

    def _cluster_cells(self) -> pa.Array:
        if not self.has_clusters:
            raise MfdmatchError(f"{self.table.name} has no cluster_id column; give a file that `mfdmatch link` wrote")
        return trimmed(self.table, "cluster_id")

    def clusters(self) -> Array:
        """A number for each row's `cluster_id`, whatever its text; a blank one is a cluster of its own."""
        return group_numbers(self._cluster_cells()).astype(np.int32)

    def clusters_by_file(self) -> Array:
        """The same, for the rows of `files` in turn."""
        return self.clusters()[np.argsort(self.file_of_row, kind="stable")]

    def cluster_ids(self) -> Array:
        """Each row's `cluster_id`, which must be a whole number."""
        cells = self._cluster_cells()
        if not (whole := to_numpy(pc.match_substring_regex(cells, r"^[0-9]{1,18}$"))).all():
            row = int(whole.argmin())
            raise MfdmatchError(
                f"{self.table.name}, row {row + 1}: the cluster_id is {cells[row].as_py()[:80]!r}; write a whole number"
            )
        return to_numpy(cells.cast(pa.int64()))

    def scores(self) -> Array:
        """NaN where there is none."""
        if "match_score" not in self._columns:
            return np.full(self.table.text.num_rows, np.nan)
        return read_scores(self.table, "match_score")
