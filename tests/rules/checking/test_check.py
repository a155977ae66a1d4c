import csv
import io
import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from rapidfuzz.distance import Levenshtein

import mfdmatch
from mfdmatch.cli import cli

ROOT = Path(__file__).parents[3]


def listed(columns, rules):
    return mfdmatch.check(pd.DataFrame(columns), rules).to_pandas()


def odd_ids(columns, rules):
    return [int(row) for row in listed(columns, rules)["id"]]


def run(*arguments):
    return CliRunner().invoke(cli, ["check", *map(str, arguments)])


def test_an_fd_points_at_the_minority_after_normalising():
    table = {"zip": ["AB-1", "ab 1", "AB1", "AB1", "AB1", "C2"], "city": ["Bern", "BERN ", "Basel", "", "n/a", "Chur"]}
    assert listed(table, "zip -> city").values.tolist() == [
        ["zip -> city", "3", "AB1", "city", "Basel", "1", "Bern", ""]
    ]


def test_where_nothing_says_which_is_wrong_both_are_listed():
    assert odd_ids({"k": list("aabb"), "v": ["x", "y", "z", "z"]}, "k -> v") == [1, 2]
    assert odd_ids({"k": list("aaa"), "t": ["10:00", "10:14", "10:28"]}, "k -> t within 15 min") == [1, 3]


def test_bounds_are_inclusive_clocks_wrap_and_a_missing_left_side_groups_nothing():
    table = {"k": ["a", "a", "b", "b", "", ""], "t": ["23:55", "12:10 am", "9:00", "soon", "1:00", "7:00"]}
    result = mfdmatch.check(pd.DataFrame(table), "k -> t within 15 min")
    assert result.passed and result.violations.num_rows == 0
    assert "t: 1 cell left out" in result.summary
    assert listed(table, "k -> t within 14 min")["gap"].tolist() == ["15 min", "15 min"]


def _kilometres(a, b):
    (p, q), (r, s) = np.radians(a), np.radians(b)
    return 12742 * math.asin(
        math.sqrt(math.sin((r - p) / 2) ** 2 + math.cos(p) * math.cos(r) * math.sin((s - q) / 2) ** 2)
    )


KINDS = {  # the tolerance, how to draw a value, how to write it, and whether two clash
    "number": ("within 9", lambda rng: int(rng.normal(50, 3) * 8) / 8, str, lambda a, b: abs(a - b) > 9),
    "share": ("within 10%", lambda rng: int(rng.normal(900, 30)) + 0.5, str, lambda a, b: abs(a - b) > 0.1 * max(a, b)),
    "clock": (
        "within 40 min",
        lambda rng: int(rng.normal(0, 14)),
        lambda minute: f"{minute % 1440 // 60}:{minute % 60:02}",
        lambda a, b: abs(a - b) > 40,
    ),
    "wide clock": (
        "within 7 h",
        lambda rng: int(rng.normal(0, 110)),
        lambda minute: f"{minute % 1440 // 60}:{minute % 60:02}",
        lambda a, b: 420 < (a - b) % 1440 < 1020,
    ),
    "codes": (
        "within 3 edits",
        lambda rng: f"ab{rng.integers(10 ** rng.choice([2, 2, 2, 3]))}x{rng.choice([7] * 9 + [31])}cd",
        str,
        lambda a, b: Levenshtein.distance(a, b) > 3,
    ),
    "similar": (
        "similar 0.7",
        lambda rng: "".join(rng.choice(list("abc")) if rng.random() < 0.11 else letter for letter in "klmnopqrstuv"),
        str,
        lambda a, b: Levenshtein.distance(a, b) > 3,
    ),
    "edits": (
        "within 3 edits",
        lambda rng: "".join(rng.choice(list("abc")) if rng.random() < 0.25 else letter for letter in "qrstuv"),
        str,
        lambda a, b: Levenshtein.distance(a, b) > 3,
    ),
    "km": (
        "within 5 km",
        lambda rng: tuple(rng.normal([47, 8], 0.012).round(2).tolist()),
        lambda place: f"{place[0]:.2f}, {place[1]:.2f}",
        lambda a, b: _kilometres(a, b) > 5,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_listed_row_clashes_and_the_rest_do_not_in_any_row_order(kind):
    tolerance, draw, write, clash = KINDS[kind]
    rng = np.random.default_rng(3)
    groups = np.repeat(np.arange(44), [*rng.integers(1, 8, 42), 60, 250])
    values = [draw(rng) for _ in groups]
    table = pd.DataFrame({"id": range(len(groups)), "k": [f"g{at}" for at in groups], "v": map(write, values)})
    found = listed(table, f"k -> v {tolerance}")
    odd = set(map(int, found["id"]))
    assert 0 < len(odd) < 0.4 * len(groups)
    for row, other in found[["id", "other_id"]].astype(int).values:
        assert groups[row] == groups[other] and clash(values[row], values[other])
    rest = [row for row in range(len(groups)) if row not in odd]
    assert not any(groups[a] == groups[b] and clash(values[a], values[b]) for a, b in itertools.combinations(rest, 2))
    assert set(odd_ids(table.sample(frac=1, random_state=1), f"k -> v {tolerance}")) == odd


def test_one_huge_group_gives_only_its_outliers():
    values = np.random.default_rng(0).uniform(100, 110, 100_000).round(6)
    values[[7, 70_000]] = 50, 500
    assert odd_ids({"k": "a", "v": values}, "k -> v within 10") == [8, 70_001]


def test_huge_groups_that_only_just_keep_a_limit():
    codes = [f"inv-{number:05}-eu" for number in range(20_000)]
    assert odd_ids({"k": "a", "v": [*codes, "inv-99999-e"]}, "k -> v within 5 edits") == [20_001]
    turns = np.linspace(0, 2 * np.pi, 20_000)
    ring = [f"{0.0449 * np.sin(turn):.7f}, {8 + 0.0449 * np.cos(turn):.7f}" for turn in turns]  # 9.985 km across
    assert odd_ids({"k": "a", "v": [*ring, "0.06, 8.0"]}, "k -> v within 10 km") == [20_001]


def test_guarantees_are_verified_against_cluster_ids():
    table = {
        "cluster_id": ["1", "1", "1", "2", "2", "", ""],
        "source": list("abbabaa"),
        "age": [30, 31, 60, 5, 5, 1, 90],
        "passport": ["P1", "P1", "", "P1", "P2", "000000", "000000"],
    }
    found = listed(table, "require age within 2\nunique source\nmatch when passport")
    assert found.groupby("rule", sort=False)["id"].agg(list).to_dict() == {
        "require age within 2": ["3"],
        "unique source": ["2", "3"],
        "match when passport": ["4"],
    }


def test_rules_that_cannot_be_checked_are_named():
    summary = mfdmatch.check(pd.DataFrame({"a": [1, 5]}), "require a\n-> a within 1").summary
    assert "require a: not checked, as there is no cluster_id column" in summary
    assert "-> a within 1: not checked" in summary and "nothing was checked" in summary


def test_derived_values_are_shown():
    table = {"code": ["AA-1", "AA-2", "AA-3"], "out": ["9:00"] * 3, "back": ["10:00", "10:00", "12:30"]}
    found = listed(table, "let line = part 1 of code\nlet trip = back - out\nline -> trip within 1 h")
    assert found[["group", "value", "gap"]].values.tolist() == [["aa", "210 min", "2.5 h"]]


def test_the_output_of_link_keeps_its_guarantees():
    rules = "ignore SRC\ncolumn DEP_TM: time\nrequire DEP_TM within 10 min\nunique SRC\nrequire FLIGHT within 1 edits"
    assert mfdmatch.check(mfdmatch.link(ROOT / "datasets/flights.csv", rules=rules).to_arrow(), rules).passed


def test_a_linked_pair_of_files_is_read_as_two():
    sent = pd.DataFrame({"id": [1, 2], "ref": ["x1", "y2"], "sent": ["2024-01-20", "2024-01-20"]})
    paid = pd.DataFrame({"id": [1, 2], "ref": ["x1", "y2"], "paid": ["2024-01-25", "2024-01-19"]})
    linked = mfdmatch.link(sent, paid, rules="match when ref").to_arrow()
    found = mfdmatch.check(linked, "pair sent with paid\nrequire paid within 0 to 10 days").to_pandas()
    assert found[["id", "source_file", "gap"]].values.tolist() == [["2", "left", "-1 days"], ["2", "right", "-1 days"]]


def test_the_command_exits_0_1_or_2(tmp_path):
    file, rules, out = tmp_path / "t.csv", tmp_path / "r.mfd", tmp_path / "v.csv"
    file.write_text("k,v,w\na,x,p\na,x,p\na,=1+1,p\n")
    rules.write_text("k -> v\n")
    broken = run(file, "--rules", rules)
    assert broken.exit_code == 1 and "1 of 3 rows" in broken.stderr
    assert [row["value"] for row in csv.DictReader(io.StringIO(broken.stdout))] == ["'=1+1"]
    assert run(file, "--rules", rules, "-o", out).exit_code == 1 and out.read_text() == broken.stdout
    assert run(file, "--rules", rules, "-o", file).exit_code == 2
    rules.write_text("k -> w\n")
    kept = run(file, "--rules", rules, "-o", out)
    assert kept.exit_code == 0 and len(out.read_text().splitlines()) == 1
    rules.write_text("k -> vv\n")
    assert run(file, "--rules", rules).exit_code == 2


def test_a_table_without_rows_or_values_passes():
    rules = "k -> v\nunique k\nmatch when v\nrequire v"
    assert mfdmatch.check(pd.DataFrame({"k": [], "v": [], "cluster_id": []}), rules).passed
    assert mfdmatch.check(pd.DataFrame({"k": ["", ""], "v": ["", ""], "cluster_id": [1, 1]}), rules).passed
