"""Put tables under each other."""

from collections.abc import Sequence

import pyarrow as pa

from mfdmatch.tables.table import Table


def stack(tables: Sequence[Table]) -> pa.Table:
    if all(table.cells.schema == tables[0].cells.schema for table in tables):
        return pa.concat_tables([table.cells for table in tables])
    return pa.concat_tables([table.text for table in tables], promote_options="default")
