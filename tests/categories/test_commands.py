import csv
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from mfdmatch import dedupe_categories
from mfdmatch.categories import read_map, write_map
from mfdmatch.cli import cli

STATES = ["California"] * 30 + ["CA", "Calfornia", "Texas", "Texas", ""]
TABLE = [["id", "state", "note"], *([f"{at:03}", state, f'=1+{at}, "x"\n y '] for at, state in enumerate(STATES))]


def write(path, rows, **options):
    with open(path, "w", newline="", encoding=options.pop("encoding", "utf-8")) as file:
        csv.writer(file, **options).writerows(rows)


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def run(command, status=0):
    result = CliRunner().invoke(cli, command.split())
    assert result.exit_code == status, result.exception or result.stderr
    return result.stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("t.csv", TABLE)


def test_categories_then_apply_changes_only_the_variants():
    said = run("categories t.csv")
    assert re.search(r"state +4 +2 +50.0% +50.0% +2 +3.1% +8.5 > 17.0", said) and "wrote t.map.csv: 2 merges" in said
    header, *rows = read("t.map.csv")
    assert header == ["column", "value", "canonical", "count", "reason", "confidence"]
    assert [row[:5] for row in rows] == [
        ["state", "California", "California", "30", ""],
        ["state", "CA", "California", "1", "abbreviation"],
        ["state", "Calfornia", "California", "1", "misspelling"],
        ["state", "Texas", "Texas", "2", ""],
    ]
    assert "2 cells changed" in run("apply t.csv --map t.map.csv")
    assert read("t.mapped.csv") == [[a, "California" if b in ("CA", "Calfornia") else b, c] for a, b, c in TABLE]


def test_the_default_name_never_replaces_a_map():
    Path("t.map.csv").write_text("edited")
    assert "wrote t.map-2.csv" in run("categories t.csv")
    assert Path("t.map.csv").read_text() == "edited"


def test_suggestions_are_listed_and_not_applied():
    write("t.csv", [*TABLE, ["x", "Canada", ""]])
    run("categories t.csv -c STATE -o m.csv")
    assert ["state", "CA", "CA", "1", "suggestion (abbreviation): California", "0.50"] in read("m.csv")


def test_clusters_option():
    write("l.csv", [["city", "cluster_id"], *[["Boston", 1]] * 2, ["Bostn", 1], ["Bostan", 2]])
    run("categories l.csv --column city --clusters cluster_id -o m.csv")
    assert read_map("m.csv") == {"city": {"Boston": "Boston", "Bostn": "Boston", "Bostan": "Bostan"}}


def test_a_map_survives_a_spreadsheet():
    pairs = {"1 - 5": "1-5", "1,000": "1000", "true": "TRUE", "=a b": "=A B", "'7": "'7", "Mar  1": "Mar 1", "é": "É"}
    found = dedupe_categories(dict.fromkeys(pairs, 1) | dict.fromkeys(pairs.values(), 2))
    write_map({"2020": found}, "m.csv")
    rows = read("m.csv")
    assert all(cell[0] in "'éÉ" for row in rows[1:] for cell in row[:3])
    write("m.csv", [[*row[::-1], "mine"] for row in rows] + [[""] * 7], delimiter=";", encoding="utf-8-sig")
    assert read_map("m.csv") == {"2020": dict(found)} and len(found.merges) == 6


def test_a_map_typed_with_spaces():
    Path("m.csv").write_text("column, value, canonical\nstate, CA, California\n")
    assert read_map("m.csv") == {"state": {"CA": "California"}}


def test_renaming_a_canonical_value_takes_its_variants_along():
    Path("m.csv").write_text("column,value,canonical\nState,CA,California\nState,California,Calif\nState,Utah,UT\n")
    said = run("apply t.csv --map m.csv -o o.csv")
    assert {row[1] for row in read("o.csv")} == {"state", "Calif", "Calfornia", "Texas", ""}
    assert "left alone: 'Calfornia', 'Texas'" in said and "not in the file: 'Utah'" in said and "new" in said


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("column,value\nstate,CA", "m.csv is not a category map: its header has no `canonical`"),
        ("state,TX,Texas\nstate,CA,", "m.csv, row 3: 'CA' has no canonical value"),
        (",CA,California", "row 2: no column is named"),
        ("state,CA,California\nstate,CA,Canada", "rows 2 and 3: 'CA' goes to both"),
        ("state,CA,California\nstate,California,CA", "rows 2 and 3: 'CA' goes to 'California', which leads back"),
        ("state,CA,#NAME?", "row 2: the canonical value of 'CA' is #NAME?"),
        ("staet,CA,California", "did you mean state?"),
        ("state,CA,California\nSTATE,TX,Texas", "in two ways"),
    ],
)
def test_a_damaged_map_is_refused(rows, message):
    Path("m.csv").write_text(rows if rows.startswith("column") else f"column,value,canonical\n{rows}\n")
    assert message in run("apply t.csv --map m.csv -o o.csv", status=2)
    assert not Path("o.csv").exists()


def test_inputs_are_never_overwritten():
    run("categories t.csv -o t.csv", status=2)
    run("categories t.csv -o m.csv")
    run("apply t.csv --map m.csv -o m.csv", status=2)
    assert read("t.csv") == TABLE


def test_typed_files_keep_their_types():
    Path("m.csv").write_text("column,value,canonical\ns,CA,California\nn,2,1\n")
    table = pa.table({"s": pa.array(["CA", None]).dictionary_encode(), "n": [2, None], "x": [0.5, 1.0]})
    pq.write_table(table, "t.parquet")
    run("apply t.parquet --map m.csv -o o.parquet")
    out = pq.read_table("o.parquet")
    assert out.schema == table.schema and out.to_pydict() == {"s": ["California", None], "n": [1, None], "x": [0.5, 1]}
    Path("t.jsonl").write_text('{"s": "CA", "n": 3}\n{"s": 5, "n": 3}\n')
    run("apply t.jsonl --map m.csv -o o.jsonl")
    assert [json.loads(line)["s"] for line in Path("o.jsonl").read_text().splitlines()] == ["California", 5]


@pytest.mark.parametrize("header", [["first_name", "surname", "email", "state"], ["a", "b", "c", "state"]])
def test_people_are_not_categories_unless_named(header):
    given = ["Christine", "Robert", "Margaret", "William", "Susan", "Thomas", "Patricia", "Daniel"]
    family = ["Thompson", "Lee", "Okafor", "Novak", "Garcia", "Smith", "Weber", "Rossi"]
    rows = [[one, other, f"{one}.{other}@example.org", "Ohio"] for one, other in zip(given, family, strict=True)]
    write("t.csv", [header, *rows * 9, ["Christina", "Thomson", "ChristineThompson@example.org", "ohio"]])
    assert ", ".join(header[:3]) in run("categories t.csv")
    assert list(read_map("t.map.csv")) == ["state"]


def test_a_table_with_nothing_categorical():
    write("t.csv", [["n", "day"], *([at % 3, f"2020-01-0{at % 3 + 1}"] for at in range(50))])
    assert "name one with --column" in run("categories t.csv")
    assert "0 cells changed" in run("apply t.csv --map t.map.csv")
