"""Read back what `link` wrote: which file each row came from, and its cluster."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.column import Cells
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import to_arrow


def files_in(table: Table) -> list[Table]:
    """The two files whose rows `link` wrote into one table, or else the table itself."""
    if not set(OUTPUT_COLUMNS) <= set(table.text.column_names):
        return [table]
    sources = Cells.of(table.text["source_file"])
    if sources.values.size != 2:
        return [table]
    rows = {sources.values.text(side): to_arrow(sources.codes == side) for side in range(2)}
    return [Table(name, table.text.filter(own), table.cells.filter(own)) for name, own in rows.items()]


def written_clusters(tables: Sequence[Table]) -> Array | None:
    """A number for each row's `cluster_id`, if there is such a column; a blank one is a cluster of its own."""
    if not all("cluster_id" in table.text.column_names for table in tables):
        return None
    cells = Cells.of(
        pa.chunked_array([chunk for table in tables for chunk in table.text["cluster_id"].chunks], pa.string())
    )
    blank = (np.diff(cells.values.offsets) == 0)[cells.codes]
    return np.where(blank, cells.values.size + np.cumsum(blank) - 1, cells.codes).astype(np.int32)
