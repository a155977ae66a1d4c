import csv
import datetime
import gzip
import os
import re
import zipfile
from decimal import Decimal

import pyarrow as pa
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from mfdmatch import MfdmatchError
from mfdmatch.cli import cli
from mfdmatch.tables import atomic_path, check_outputs, read_review_table, read_table, write_table

FORMATS = ["csv", "CSV.gz", "tsv", "jsonl", "jsonl.gz", "parquet", "xlsx"]
AWKWARD = [
    *[
        "0033",
        "9e42",
        "NA",
        " a ",
        "a,b;c\td",
        'say "hi"',
        ' "q"',
        "two\nlines",
        "cr\r\nlf",
        "back\\",
        "岗 👩‍🔬",
        "\x1b[1m",
    ],
    *["=1+1", "+44 20", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "''=1", "'plain", "-5", "'-5", "{=A1}", "http://a.b"],
    *["<r><t>x</t></r>", "_x0041_"],
]
TABLE = pa.table({"=value": AWKWARD, "again": AWKWARD[::-1]})


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("width", [1, 2])
def test_round_trip(tmp_path, extension, width):
    path, table = tmp_path / f"out.{extension}", TABLE.select(range(width))
    write_table(table, path)
    assert read_table(path).cells.to_pydict() == table.to_pydict()
    write_table(table, path, for_review=True)
    assert read_review_table(path).text.to_pydict() == table.to_pydict()


@pytest.mark.parametrize("extension", FORMATS)
def test_tables_stream_into_one_file(tmp_path, extension):
    write_table((TABLE.slice(start, 10) for start in range(0, 50, 10)), tmp_path / f"out.{extension}")
    assert read_table(tmp_path / f"out.{extension}").cells.to_pydict() == TABLE.to_pydict()


@pytest.mark.parametrize("extension", FORMATS)
def test_repeated_headers_lose_nothing(tmp_path, extension):
    write_table(pa.Table.from_arrays([["a"], ["b"]], ["x", "x"]), tmp_path / f"out.{extension}")
    assert read_table(tmp_path / f"out.{extension}").text.to_pylist() == [{"x": "a", "x_2": "b"}]


def test_csv_quotes_only_where_needed_and_keeps_order(tmp_path):
    count = 150_000
    table = pa.table({"s": ["a", "b,c", None] * (count // 3), "n": range(count), "f": [0.25, None, 1.0] * (count // 3)})
    write_table(table, tmp_path / "out.csv.gz")
    expected = [("a,{},0.25", '"b,c",{},', ",{},1")[n % 3].format(n) for n in range(count)]
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode().splitlines() == ["s,n,f", *expected]


def test_review_files_start_no_formula(tmp_path):
    write_table(TABLE, tmp_path / "out.csv", for_review=True)
    with open(tmp_path / "out.csv", newline="", encoding="utf-8") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell.strip()[0] in "=+-@"} == {"-5"}


def test_xlsx_holds_no_formula_or_link(tmp_path):
    write_table(TABLE, tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet and not re.search(b"<f[ >]", sheet) and b"hyperlink" not in sheet


def sheet_of(table, folder):
    write_table(table, folder / "out.xlsx")
    return CalamineWorkbook.from_path(folder / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()


NOON = datetime.datetime(2024, 2, 29, 12, 0, 1, 250_000)


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([10**15, 1 - 10**15, None, 7], ["1000000000000000", 1 - 10**15, "", 7]),
        ([0.1, float("-inf"), float("nan"), 1e-30, 1e17], [0.1, "-inf", "", 1e-30, "100000000000000000"]),
        ([Decimal("1.5000000000000000"), Decimal("1.0000000000000001")], [1.5, "1.0000000000000001"]),
        ([datetime.date(1900, 2, 28), None, NOON.date()], ["1900-02-28", "", NOON.date()]),
        ([NOON, NOON.replace(microsecond=1)], [NOON, "2024-02-29 12:00:01.000001"]),
        ([True, None, False], [True, "", False]),
        ([None, "1", "TRUE"], ["", "1", "TRUE"]),
    ],
)
def test_xlsx_types_each_cell_that_excel_holds_exactly(tmp_path, values, stored):
    assert sheet_of(pa.table({"c": values}), tmp_path)[1:] == [[cell] for cell in stored]


@pytest.mark.parametrize("rows", [0, 1])
def test_xlsx_keeps_its_headers_as_written(tmp_path, rows):
    table = pa.Table.from_arrays([["a"], [1], [["b"]]], ["x", "x", "=y"])[:rows]
    assert sheet_of(table, tmp_path) == [["x", "x", "=y"], ["a", 1, '["b"]']][: rows + 1]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is full")
def test_xlsx_on_a_full_disk_is_a_plain_error(tmp_path):
    (tmp_path / "out.xlsx").symlink_to("/dev/full")
    with pytest.raises(MfdmatchError, match="(?i)cannot write.*no space"):
        write_table(pa.table({"c": range(20_000)}), tmp_path / "out.xlsx")


@pytest.mark.parametrize(
    ("column", "message"), [(pa.nulls(1_048_576), "1,048,575 rows"), (["a", "x" * 32_768], "row 2, column c")]
)
def test_xlsx_refuses_what_it_cannot_hold(tmp_path, column, message):
    with pytest.raises(MfdmatchError, match=message):
        write_table(pa.table({"c": column}), tmp_path / "out.xlsx")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("extension", FORMATS)
def test_an_interrupted_write_leaves_the_earlier_file(tmp_path, extension):
    def interrupted():
        yield TABLE
        raise KeyboardInterrupt

    path = tmp_path / f"out.{extension}"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(interrupted(), path)
    assert (os.listdir(tmp_path), path.read_text()) == ([path.name], "earlier")


def test_replacing_keeps_links_and_privacy(tmp_path):
    (tmp_path / "real.html").touch(0o600)
    (tmp_path / "link.html").symlink_to("real.html")
    with atomic_path(tmp_path / "link.html") as partial:
        partial.write_text("new")
    assert (tmp_path / "real.html").read_text() == "new"
    assert (tmp_path / "real.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["./in.csv"], "overwrite the input in.csv"),
        (["soft.csv"], "overwrite the input"),
        (["hard.csv"], "overwrite the input"),
        (["parts/a.parquet"], "overwrite the input parts"),
        (["a.csv", "parts/../a.csv"], "two outputs"),
        (["-", "-"], "two outputs"),
        (["absent/a.csv"], "create its folder"),
        (["parts"], "name of a file"),
        (["a.docx"], "which format"),
        (["a.xlsx.gz"], "which format"),
    ],
)
def test_outputs_are_checked_before_the_work(tmp_path, monkeypatch, outputs, message):
    monkeypatch.chdir(tmp_path)
    os.mkdir("parts")
    for name in ("in.csv", "parts/a.parquet"):
        (tmp_path / name).touch()
    os.symlink("in.csv", "soft.csv")
    os.link("in.csv", "hard.csv")
    inputs = ["in.csv", "parts", None, TABLE]
    with pytest.raises(MfdmatchError, match=message):
        check_outputs(outputs, inputs)
    check_outputs(["b.csv", None, "-", "report.html"], inputs, others=["model"])
    assert sorted(os.listdir()) == ["hard.csv", "in.csv", "parts", "soft.csv"]


def test_xlsx_is_refused_before_a_row_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("mfdmatch.tables.xlsx_write.MAX_ROWS", 5)
    monkeypatch.setattr("mfdmatch.tables.xlsx_write.write_worksheet", None)
    with pytest.raises(MfdmatchError, match="at most 5 rows; write .csv"):
        write_table([pa.table({"c": [1, 2]})] * 3, tmp_path / "out.xlsx")


@pytest.mark.parametrize("command", [["link", "a.csv", "a.csv"], ["join", "b.csv", "a.csv"]])
def test_too_many_rows_for_xlsx_are_refused_before_matching(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write_table(TABLE[:3], "a.csv"), write_table(TABLE[:6], "b.csv")
    assert CliRunner().invoke(cli, [*command, "-o", "fits.xlsx"]).exit_code == 0
    assert read_table("fits.xlsx").text.num_rows == 6
    monkeypatch.setattr("mfdmatch.tables.xlsx_write.MAX_ROWS", 5)
    monkeypatch.setattr("mfdmatch.pipeline.job.fit_schema", None)
    refused = CliRunner().invoke(cli, [*command, "-o", "out.xlsx"])
    assert refused.exit_code == 2 and "out.xlsx: xlsx holds at most 5 rows" in refused.stderr


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_cells_cannot_act_on_a_terminal_and_reach_a_file_unchanged(tmp_path):
    cells, (screen, terminal) = pa.table({"a\x1b[2J": ["\x1b]0;x\x07"], "b": ["\x9bé"]}), os.openpty()
    write_table(cells, os.ttyname(terminal))
    assert os.read(screen, 999).decode().split() == [r"a\x1b[2J,b", r"\x1b]0;x\x07,\x9bé"]
    os.close(screen), os.close(terminal)
    write_table(cells, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").cells == cells
