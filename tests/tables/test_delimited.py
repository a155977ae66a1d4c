import csv
import gzip
import io
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mfdmatch import MfdmatchError
from mfdmatch.tables import read_table

CLEAN = "id,name,code\n1,Ann Lee,0033\n2,Bob,9e42\n3,Zoë,NA\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
HEADER, BODY = CLEAN.split("\n", 1)
seeded = settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)

SAME_TABLE = {
    "clean": (CLEAN, 0),
    "semicolons": (CLEAN.replace(",", ";"), 0),
    "tabs": (CLEAN.replace(",", "\t"), 0),
    "pipes": (CLEAN.replace(",", "|"), 0),
    "crlf": (CLEAN.replace("\n", "\r\n"), 0),
    "cr": (CLEAN.replace("\n", "\r"), 0),
    "no last line end": (CLEAN.rstrip(), 0),
    "bom": (CLEAN.encode("utf-8-sig"), 0),
    "utf-16": (CLEAN.encode("utf-16"), 0),
    "utf-16 without a mark": (CLEAN.encode("utf-16-le"), 0),
    "gzip": (gzip.compress(CLEAN.encode()), 0),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), 1),
    "title": ("Customers\n" + CLEAN, 1),
    "title and gap": ("Customers\n\n" + CLEAN, 2),
    "padded title": ("Customers,,\n,,\n" + CLEAN, 2),
    "title with a comma": ("Customers, March\n" + CLEAN, 1),
    "title with a comma over semicolons": ("Customers, March\n" + CLEAN.replace(",", ";"), 1),
    "title with a lone quote": ('"Best customers\n' + CLEAN, 1),
    "comments": ("# Source: a, b, c\n# Exported: today\n" + CLEAN, 2),
    "export details": ("Exported:,2024-01-01,\nBy:,me,\n" + CLEAN, 2),
    "group names": ("Person,,\n" + CLEAN, 1),
    "fence": (f"```csv\n{CLEAN}```\n", 1),
    "dos end of file": (CLEAN + "\x1a", 0),
    "empty rows": ("\n" + CLEAN.replace("2,", "\n,,\n   \n , ,\n,\n2,", 1) + "\n", 7),
    "trailing commas": (CLEAN.replace("\n", ",,\n"), 0),
    "trailing comma on the header": (f"{HEADER},\n{BODY}", 0),
    "trailing commas on the rows": (HEADER + "\n" + BODY.replace("\n", ",\n"), 0),
    "uneven trailing commas": (CLEAN.replace("0033", "0033,,").replace("NA", "NA, "), 0),
    "uneven trailing commas, most on the header": (CLEAN.replace("code", "code,,").replace("9e42", '"9e42",'), 0),
    "empty first column": ("".join(f",{line}\n" for line in CLEAN.splitlines()), 0),
    "all quoted": ("".join('"' + '","'.join(row) + '"\n' for row in ROWS), 0),
    "spaces around quotes": ("".join('"' + '", "'.join(row) + '" \n' for row in ROWS), 0),
    "single quotes": ("".join("'" + "','".join(row) + "'\n" for row in ROWS), 0),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_ways_to_save_one_table(read, rows, form):
    content, skipped = SAME_TABLE[form]
    table = read(content)
    assert (rows(table.text), table.skipped_lines) == (ROWS, skipped)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\n", [["a", "b"]]),
        ("a,b", [["a", "b"]]),
        ("name\n", [["name"]]),
        ("a;b\nx;1,5\ny;2,5\n", [["a", "b"], ["x", "1,5"], ["y", "2,5"]]),
        ("a;b\nx;p, q, r\ny;s, t, u\n", [["a", "b"], ["x", "p, q, r"], ["y", "s, t, u"]]),
        ("a,b\nx,p;q;r\ny,s;t;u\n", [["a", "b"], ["x", "p;q;r"], ["y", "s;t;u"]]),
        ("a,b\nAnn,Oslo,,\nBob,\n", [["a", "b"], ["Ann", "Oslo"], ["Bob", ""]]),
        ('a,b\n"x,\n1,,",y,\r\nz,w\n', [["a", "b"], ["x,\n1,,", "y"], ["z", "w"]]),
        (",name\n0,Ann\n1,Bob\n", [["", "name"], ["0", "Ann"], ["1", "Bob"]]),
        ("name,\nAnn,x\nBob,y\n", [["name", ""], ["Ann", "x"], ["Bob", "y"]]),
        ("#,name\n1,Ann\n", [["#", "name"], ["1", "Ann"]]),
        ("Name:,Town:,Age:\nAnn,York,3\n", [["Name:", "Town:", "Age:"], ["Ann", "York", "3"]]),
        ("0,1\n5,7\n", [["0", "1"], ["5", "7"]]),
        ("town,2019,2020\nYork,1234,5678\n", [["town", "2019", "2020"], ["York", "1234", "5678"]]),
        ("a,b\n#1,x\n# 2: y,z\n", [["a", "b"], ["#1", "x"], ["# 2: y", "z"]]),
        ("a,b\n x ,y\0\n", [["a", "b"], [" x ", "y\0"]]),
        ('a,b\n12" pizza,"x, y"\n', [["a", "b"], ['12" pizza', "x, y"]]),
        ('a,b\n"Big" Al,"x, y"\n', [["a", "b"], ['"Big" Al', "x, y"]]),
        ('a\tb\n"Weird Al\tx\ny\tz\n', [["a", "b"], ['"Weird Al', "x"], ["y", "z"]]),
        ('a,b\n"say \\"hi\\", Al",C:\\new\n', [["a", "b"], ['say "hi", Al', "C:\\new"]]),
        ('a,b\n"C:\\",x\n', [["a", "b"], ["C:\\", "x"]]),
        ("a,b\n'0033',O'Neil\n'0044','t Hart\n", [["a", "b"], ["'0033'", "O'Neil"], ["'0044'", "'t Hart"]]),
    ],
)
def test_cells_come_back_as_written(read, rows, content, expected):
    assert rows(read(content).cells) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["name", "Ann Lee", "Bob Stone"],
        ["name", "Lee, Ann", "Stone, Bob"],
        ["name", "Lee, Ann"],
        ["full name", "Lee, Ann", "Cher", "Stone, Bob, Jr."],
        ["company", "Acme", "Acme,Inc.", "Zed; Co"],
        ["address", "Flat A, High St, York", "2 Low St, Hull, UK", "3 Mid St, Bath, UK"],
        ["address", "High St, York", "2 Low St, YO1", "3 Mid St, BA2"],
        ["amount", "1,5", "2,25"],
    ],
)
def test_one_column(read, rows, lines):
    assert rows(read("\n".join(lines) + "\n").text) == [[line] for line in lines]


def test_title_or_single_column_is_asked_not_guessed(read):
    content = "name\nLee,Ann\nStone,Bob\n"
    with pytest.raises(MfdmatchError, match="--skip-lines 1 for a title, or --separator none"):
        read(content)
    assert read(content, separator="none").text.shape == (2, 1)
    assert read(content, skip_lines=1).text.column_names == ["Lee", "Ann"]


def test_first_row_of_data_is_not_lost_as_a_header(read, rows):
    content = "aa\t12/01/2011\nbb\t12/02/2011\n"
    assert rows(read(content).text) == [["column_1", "column_2"], ["aa", "12/01/2011"], ["bb", "12/02/2011"]]
    assert read(content, skip_lines=0).text.column_names == ["aa", "12/01/2011"]
    assert read("Ann,York\nBob,Hull\n", header=False).text.num_rows == 2


@pytest.mark.parametrize(
    ("separator", "lines"),
    [
        (";", ["Meier, Hans;1,50", "Koch, Eva;2,25"]),
        (";", ["1,5;2,5", "3,5;4,25"]),
        ("\t", ["Lee, Ann, Jr.\t1,000,000", "Kay, Tom, Sr.\t2,500,000"]),
        (",", ["1,Ann,a;b", "2,Bob,c;d"]),
        (",", ["red; green; blue,1", "tan; grey; pink,2"]),
    ],
)
def test_with_no_header_the_separator_is_the_one_that_is_not_punctuation(read, rows, separator, lines):
    assert rows(read("\n".join(lines)).text)[1:] == [line.split(separator) for line in lines]


def test_units_and_totals_are_kept_and_mentioned(read, monkeypatch, capsys):
    monkeypatch.setattr("mfdmatch.terminal._last_shown", 0.0)
    assert read("name,paid\n,$\nAnn,1\nBob,2\nTotal,3\n").text.num_rows == 4
    said = capsys.readouterr().err
    assert "looks like units" in said and "looks like totals" in said
    read(CLEAN)
    assert not capsys.readouterr().err


def test_headers(read):
    table = read("Phone,Phone,, First  Name ,Phone_2,phone\n1,2,3,4,5,6\n")
    assert table.text.column_names == ["Phone", "Phone_3", "column_3", "First Name", "Phone_2", "phone"]
    assert table.cells.column_names == ["Phone", "Phone", "", " First  Name ", "Phone_2", "phone"]
    assert (table.column_name("first_name"), table.column_name("phone")) == ("First Name", "phone")
    with pytest.raises(MfdmatchError, match="could be Phone or phone"):
        table.column_name("PHONE")
    with pytest.raises(MfdmatchError, match="did you mean First Name"):
        table.column_name("frist name")


def test_quoted_line_breaks_across_blocks(read):
    table = read('id,"long\nnote"\n' + f'1,"{"x" * 50}\r\n\n{"y" * 50}"\n' * 50_000 + "\n")
    assert (table.text.num_rows, table.skipped_lines) == (50_000, 1)
    assert table.text["long note"].unique().to_pylist() == [f"{'x' * 50}\r\n\n{'y' * 50}"]


@pytest.mark.parametrize("length", [200_000, 1_000_000])
def test_long_cells_in_the_first_rows(read, length):
    table = read(f'a;b\n1;"{"x, " * (length // 3)}"\n2;y\n')
    assert table.text.shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,town\nIñaki Muñoz,Logroño\nJosé Peña,A Coruña\n", "cp1252"),
        ("name,town\nAna,São Paulo\n", "cp1252"),
        ("item,price\ncoffee,£4.20\nsandwich,£3.10\n", "cp1252"),
        ("name,town\nJürgen Müller,Köln\nJörg Schäfer,Düsseldorf\n", "mac_roman"),
        ("name,town\nPaweł Wiśniewski,Łódź\nMałgorzata Dąbrowska,Gdańsk\n", "cp1250"),
        pytest.param("name,town\n" + "Ann Lee,York\n" * 20_000 + "Иван Петров,Москва\n" * 9, "cp1251", id="late"),
        ("name,town\nИван Петров,Москва\nАнна Смирнова,Санкт-Петербург\nОльга Иванова,Казань\n", "cp1251"),
        ("name,town\n山田 太郎,東京都\n鈴木 さくら,大阪府\n佐藤 ひろし,北海道\n", "cp932"),
    ],
)
def test_legacy_encodings(read, rows, text, encoding):
    expected = [line.split(",") for line in text.splitlines()]
    assert rows(read(text.encode(encoding)).text) == expected
    assert rows(read(text.encode(encoding), encoding=encoding).text) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        (CLEAN + "4,Lee, Ann,5\n6,x,y\n", {}, "line 5: 4 cells where 3 are expected.*put double quotes"),
        (CLEAN + "4,Lee, Ann,\n", {}, "line 5: 4 cells"),
        ('Title\n\na,b\n"x\ny",1\n\n  \n2\n3,4\n', {}, "line 8: 1 cell where 2"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "line 2: 3 cells where 2"),
        ("a,b,c\nx,y\nz,w\n", {}, "line 2: 2 cells where 3"),
        ("a,b\n" + "1,2,\n" * 500 + "1,2,3\n", {}, "line 502: more cells than the header's 2"),
        (CLEAN + "4,Ca", {}, "line 5: .*truncated"),
        (CLEAN + '4,Cat,"cut he', {}, "line 5: a quote opens.*truncated"),
        ('a,b\n1,"open\n2,x\n3,"y"\n', {}, "line 2: a quote opens"),
        (gzip.compress(CLEAN.encode())[:-6], {}, "truncated"),
        (("a,b\n" + "Иван,Петров\n" * 3).encode()[:-2], {}, "line 4: .*truncated"),
        (bytes(range(256)) * 8, {}, "not text|not a text table"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), {}, "save it as plain .xlsx"),
        ("<!DOCTYPE html>\n<p>Not found</p>", {}, "web page"),
        (CLEAN, {"encoding": "ascii"}, "line 4: not ascii"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        (CLEAN, {"separator": "::"}, "one ASCII character"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_give_the_place_and_next_step(read, content, options, message):
    with pytest.raises(MfdmatchError, match=message):
        read(content, **options)


def test_missing_file(tmp_path):
    with pytest.raises(MfdmatchError, match="no such file"):
        read_table(tmp_path / "absent.csv")


def test_standard_streams_without_pandas():
    script = (
        "import sys; from mfdmatch.tables import *; write_table(read_table('-').cells, '-');"
        "assert not {'pandas', 'pyarrow.dataset', 'chardet'} & set(sys.modules)"
    )
    content = (CLEAN + '4,"Lee, Al",\n').encode()
    done = subprocess.run([sys.executable, "-c", script], input=gzip.compress(content), capture_output=True)
    assert (done.stdout, done.stderr) == (content, b"")


@seeded
@given(st.lists(st.lists(st.text("a1 ,;\t|\"'\\\r\n#é", max_size=6), min_size=2, max_size=2)), st.sampled_from(",;\t|"))
def test_reads_what_the_csv_module_writes(read, rows, body, separator):
    written = [["id", "left", "right"], *([str(number), *cells] for number, cells in enumerate(body))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(written)
    assert rows(read(text.getvalue()).cells) == written


@seeded
@given(st.text("a1 ,;\t\"'\\\r\n#:{[\0", max_size=30), st.booleans())
def test_any_text_gives_a_table_or_our_error(read, text, header):
    try:
        table = read(text, header=header)
    except MfdmatchError as error:
        assert "people.csv" in str(error)
    else:
        assert table.text.shape == table.cells.shape
