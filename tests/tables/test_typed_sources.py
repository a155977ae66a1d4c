import datetime as dt
import json
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mfdmatch import MfdmatchError
from mfdmatch.tables import ReadOptions, read_table, stack, write_table

DAY = dt.datetime(2020, 1, 2)
END = 2**63 - 1


def moments(kind, *ticks):
    return pa.table({"x": pa.array(ticks, kind)})


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pd.Series([1996.0, np.nan, 0.1, np.inf]), ["1996", None, "0.1", "inf"]),
        (pd.Series([447911123456.0, 12345678901.5, 9e42]), ["447911123456", "12345678901.5", "9e+42"]),
        (pd.Series([0.1], dtype="float32"), ["0.1"]),
        (pd.Series([2**62, None], dtype="Int64"), [str(2**62), None]),
        (pd.Series([2**70, 1]), [str(2**70), "1"]),
        (pd.Series(["0033", 33, 1.0, True, None, pd.NA, DAY]), ["0033", "33", "1", "true", None, None, "2020-01-02"]),
        (pd.Series([DAY.date(), DAY.replace(hour=3)]), ["2020-01-02 00:00:00", "2020-01-02 03:00:00"]),
        (pd.Series(["b", None, "a"], dtype="category"), ["b", None, "a"]),
        (pd.Series(["b", 1], dtype="category"), ["b", "1"]),
        (pd.Series([DAY, None]), ["2020-01-02", None]),
        (pd.Series([DAY, DAY.replace(microsecond=500_000)]), ["2020-01-02 00:00:00", "2020-01-02 00:00:00.5"]),
        (pd.Series([DAY]).dt.tz_localize("America/New_York"), ["2020-01-02 00:00:00-05:00"]),
        (pd.Series([dt.time(14, 30)]), ["14:30:00"]),
        (pd.Series([pd.Timedelta(hours=26, seconds=10), None]), ["26:00:10", None]),
        (pd.Series(pd.period_range("2020-01", periods=1, freq="M")), ["2020-01"]),
        (pd.Series(pd.cut([1], [0, 5])), ["(0, 5]"]),
        (pd.Series([Decimal("12345678901234567.89")]), ["12345678901234567.89"]),
        (pd.Series([["a", 1], {"k": None}]), ['["a",1]', '{"k":null}']),
        (pd.Series([b"ok", b"\xff"]), ["ok", "ff"]),
        (pd.Series(["\ud800"], dtype=object), ["\\ud800"]),
        (pd.Series([1, 0], dtype="Sparse[int]"), ["1", "0"]),
        (pd.Series([None, None]), [None, None]),
        (pd.Series([], dtype=float), []),
        (pl.Series("x", ["a", None], pl.Categorical), ["a", None]),
        (pl.Series("x", [1996.0, float("nan")]), ["1996", None]),
        (pl.Series("x", [[1, 2], None]), ["[1,2]", None]),
        (pl.Series("x", ["a", 1], pl.Object), ["a", "1"]),
        (pl.LazyFrame({"x": [DAY.date()]}), ["2020-01-02"]),
        (pa.table({"x": pa.array(["a", None], pa.string_view())}), ["a", None]),
        (moments(pa.timestamp("us"), END, -END, 0), ["infinity", "-infinity", "1970-01-01"]),
        (moments(pa.timestamp("ns", "Europe/Oslo"), END, None, 0), ["infinity", None, "1970-01-01 01:00:00+01:00"]),
        (moments(pa.date32(), 2**31 - 1, 1 - 2**31, 146_097 * 100), ["infinity", "-infinity", "41970-01-01"]),
        (moments(pa.timestamp("ms", "+05:30"), 0), ["1970-01-01 05:30:00+05:30"]),
        (moments(pa.timestamp("ms", "Mars/Base"), 1000, None), ["1970-01-01 00:00:01Z", None]),
        (pa.record_batch({"x": [True, None]}), ["true", None]),
    ],
)
def test_text_of_typed_columns_in_every_output(tmp_path, column, text):
    table = read_table(column)
    assert table.text.schema.types == [pa.string()]
    assert table.text.column(0).to_pylist() == text
    cells = table.cells.rename_columns(["x"]).append_column("row", pa.array(["r"] * len(text), pa.string()))
    for extension in ["csv", "parquet", "xlsx"] + ["jsonl"] * bool(text):
        write_table(cells, tmp_path / f"out.{extension}")
        assert [cell or None for cell in read_table(tmp_path / f"out.{extension}").text["x"].to_pylist()] == text


def test_a_dataframe_is_left_alone():
    frame = pd.DataFrame([[1, "a", 2.5], [None, None, None]], columns=[0, "x", "x"], index=[7, 7])
    before = frame.copy(deep=True)
    table = read_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert table.frame is frame
    assert (table.text.column_names, table.text.num_rows) == (["0", "x", "x_2"], 2)
    assert table.cells.column(2).type == pa.float64()
    nested = pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_tuples([("a", 1), ("b", "")]))
    assert read_table(nested).text.column_names == ["a 1", "b"]


@pytest.mark.parametrize(("source", "message"), [([1, 2], "type list"), (pd.DataFrame(), "no columns")])
def test_objects_that_are_not_tables(source, message):
    with pytest.raises(MfdmatchError, match=message):
        read_table(source)


def test_parquet_folders_and_patterns(tmp_path):
    for part in (10, 2):
        (tmp_path / f"year={part}").mkdir()
        pq.write_table(pa.table({"n": [part] * 999, "s": ["a"] * 999}), tmp_path / f"year={part}" / "part.parquet")
    (tmp_path / "_SUCCESS").touch()
    for source in (tmp_path, tmp_path / "*" / "*.parquet"):
        cells = read_table(source).cells
        assert cells.take([0, 999]).to_pydict() == {"n": [2, 10], "s": ["a", "a"], "year": ["2", "10"]}
        assert cells["s"].type == pa.string()
    with pytest.raises(MfdmatchError, match="matches no file"):
        read_table(tmp_path / "*.csv")


@pytest.mark.parametrize("extension", ["parquet", "xlsx", "jsonl", "csv.gz"])
def test_truncated_files(tmp_path, read, extension):
    write_table(pa.table({"name": [f"person {n}" for n in range(99)]}), tmp_path / f"whole.{extension}")
    with pytest.raises(MfdmatchError, match="truncated"):
        read((tmp_path / f"whole.{extension}").read_bytes()[:-25], f"cut.{extension}")


def test_json_lines_keep_their_values(tmp_path, read):
    lines = [
        '{"id":1,"when":"2020-01-02T03:04:05","mixed":"7","tags":["a"],"big":123456789012345678901,"x":0.5}',
        '{"id":2,"when":"0033","mixed":7,"tags":{"k":1},"big":1,"x":0.12345678901234567890123}',
    ]
    table = read("// note\n" + "\n\n".join(lines), "a.jsonl")
    assert (table.text["mixed"].to_pylist(), table.skipped_lines) == (["7", "7"], 2)
    write_table(table.cells, tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text().splitlines() == lines
    assert read(f"[\n{','.join(lines)}]", "a.json").cells == table.cells


@pytest.mark.parametrize("last", [{"id": 1, "x": 0.5}, {"id": "A1"}, {"new": "key"}, {"x": 2**53 + 1}])
def test_large_json_lines_may_change_late(read, last):
    first = json.dumps({"id": 1, "x": 1.5, "day": "2020-01-02", "note": "n" * 500})
    table = read(f"{first}\n" * 2500 + json.dumps(last), "a.jsonl")
    assert {key: table.text[key][-1].as_py() for key in last} == {key: str(value) for key, value in last.items()}
    assert (table.text["day"][0].as_py(), table.skipped_lines) == ("2020-01-02", 0)


@pytest.mark.parametrize("line", ['{"a":', "[1]", '{"a":1,"a":2}', '{"a":' + "[" * 99_999], ids=range(4))
def test_bad_json_gives_the_line(read, line):
    with pytest.raises(MfdmatchError, match="line 2: not"):
        read('{"a":1}\n' + line, "a.jsonl")


def test_workbook_as_people_make_them(tmp_path, rows):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as workbook:
        workbook.add_worksheet("Notes").write_column(0, 0, ["Read me", "first"])
        sheet = workbook.add_worksheet("People")
        sheet.write("B2", "Staff list")
        sheet.write_row("B4", ["name", "born", "code", 2020])
        sheet.write_row("B5", ["Ann", DAY, "0033", 1996.0])
        sheet.write_row("B7", ["Bob", None, 44])
        sheet.write_formula("E7", "=1/0", value="#DIV/0!")
    table = read_table(tmp_path / "a.xlsx")
    assert rows(table.text) == [
        ["name", "born", "code", "2020"],
        ["Ann", "2020-01-02", "0033", "1996"],
        ["Bob", "", "44", "#DIV/0!"],
    ]
    assert (table.skipped_lines, table.cells["born"].type) == (4, pa.date32())
    for sheet in ("notes", "1"):
        assert read_table(tmp_path / "a.xlsx", ReadOptions(sheet=sheet)).text.column_names == ["Read me"]
    with pytest.raises(MfdmatchError, match="did you mean People"):
        read_table(tmp_path / "a.xlsx", ReadOptions(sheet="Poeple"))


def test_a_nested_date_at_infinity_names_its_column():
    with pytest.raises(MfdmatchError, match="column x: a value cannot be written as text.*export the column as text"):
        read_table(moments(pa.list_(pa.timestamp("us")), [END]))


def test_json_lines_end_only_at_line_ends(read):
    cells = [f"x{separator}y" for separator in "\u2028\u2029\x85\x0b\x0c\x1c\r"]
    content = "".join(json.dumps({"a": cell}, ensure_ascii=False) + "\n" for cell in cells)
    assert read(content, "a.jsonl").text["a"].to_pylist() == cells


GROUPS = {"B1:C1": "Name", "D1:E1": "Home"}
PARTS = {"B2": "first", "C2": "last", "D2": "street", "E2": "city"}


@pytest.mark.parametrize("title_rows", [0, 1])
@pytest.mark.parametrize(
    ("cells", "headers"),
    [
        ({"A1:A2": "Team"} | GROUPS | PARTS, "Team,first,last,street,city"),
        ({"A1": "Team"} | GROUPS | PARTS, "Team,first,last,street,city"),
        ({"A2": "Team"} | GROUPS | PARTS, "Team,first,last,street,city"),
        ({"A1:A2": "Team"} | GROUPS | PARTS | {"C2": "city"}, "Team,first,Name city,street,Home city"),
        ({"A1:A2": "a", "B1:B2": "b", "C1:C2": "c", "D1:E1": "Sales", "D2": 2019, "E2": 2020}, "a,b,c,2019,2020"),
        ({"A1:E1": "Staff", "A2": "Team"} | PARTS, "Team,first,last,street,city"),
        ({"A2": "Team", "B2:C2": "Name", "D2": "street", "E2": "city"}, "Team,Name,column_3,street,city"),
    ],
)
def test_a_header_with_merged_cells(tmp_path, rows, cells, headers, title_rows):
    records = [["Red", "Ann", "Lee", "High St", "York"], ["Blue", "Bob", "Kay", "Low St", "Hull"]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "People of the firm" * title_rows)
        for place, label in cells.items():
            place = re.sub(r"\d", lambda row: str(int(row[0]) + title_rows), place)
            (sheet.merge_range if ":" in place else sheet.write)(place, label)
        for row, record in enumerate(records, 2 + title_rows):
            sheet.write_row(row, 0, record)
    assert rows(read_table(tmp_path / "a.xlsx").text) == [headers.split(","), *records]


def test_the_sheet_with_most_cells_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        cover = workbook.add_worksheet("Cover")
        cover.write("A1", "Report"), cover.write("M40", "Confidential")
        workbook.add_worksheet("Blank")
        workbook.add_worksheet("People").write_column(0, 0, ["name", "Ann", "Bob"])
    assert read_table(tmp_path / "a.xlsx").text.to_pydict() == {"name": ["Ann", "Bob"]}


def test_stack_loses_no_cell():
    left = pa.Table.from_arrays([pa.array([1], "int32"), [2**60], ["a"], ["b"], [None]], ["n", "x", "p", "p", "d"])
    right = pa.table({"p": ["c"], "x": [0.5], "n": [2**40], "d": [DAY.date()], "new": [True]})
    both = stack([read_table(left), read_table(right)])
    assert both.column_names == ["n", "x", "p", "p", "d", "new"]
    assert [column.to_pylist() for column in both.columns] == [
        [1, 2**40],
        [str(2**60), "0.5"],
        ["a", "c"],
        ["b", None],
        [None, DAY.date()],
        [None, True],
    ]
