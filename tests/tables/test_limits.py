import gzip
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mfdmatch import MfdmatchError
from mfdmatch.tables import limits, read_table
from mfdmatch.tables.limits import MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROW_BYTES


def test_columns(read):
    headers = [f"c{number}" for number in range(MAX_COLUMNS + 1)]
    assert read(",".join(headers[1:])).text.num_columns == MAX_COLUMNS
    for content in (",".join(headers), json.dumps(dict.fromkeys(headers))):
        with pytest.raises(MfdmatchError, match="more than 5,000 columns"):
            read(content)


def test_cells_and_rows(read):
    assert read("a,b\n1,2\n3," + "x" * MAX_CELL_BYTES).text.num_rows == 2
    with pytest.raises(MfdmatchError, match=r"row 2, column b: .* 1 MiB"):
        read("a,b\n1,2\n3," + "x" * (MAX_CELL_BYTES + 1))
    with pytest.raises(MfdmatchError, match=r"line 3: .* 16 MiB"):
        read("a,b\n1,2\n3," + "x" * 3 * MAX_ROW_BYTES)
    with pytest.raises(MfdmatchError, match="line 1: a cell is longer"):
        read("x" * 2 * MAX_CELL_BYTES)


def test_gzip_that_unpacks_too_far(read, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", limits.MIB)
    with pytest.raises(MfdmatchError, match="unpacks to more than"):
        read(gzip.compress(b"a" * 8 * limits.MIB))


def test_parquet_that_repeats_a_long_value(tmp_path):
    column = pa.DictionaryArray.from_arrays(np.zeros(1_000, np.int32), ["x" * 500_000])
    for store_schema in (True, False):
        pq.write_table(pa.table({"a": column}), tmp_path / "a.parquet", store_schema=store_schema)
        with pytest.raises(MfdmatchError, match="unpacks to more than"):
            read_table(tmp_path / "a.parquet")


def test_workbook_with_a_cell_far_away(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("ZZ1000000", "stray")
    with pytest.raises(MfdmatchError, match="ZZ1000000"):
        read_table(tmp_path / "a.xlsx")


def test_workbook_that_repeats_a_long_value(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write_column("A1", ["x" * 32_000] * 10_000)
    with pytest.raises(MfdmatchError, match="unpacks to more than"):
        read_table(tmp_path / "a.xlsx")
