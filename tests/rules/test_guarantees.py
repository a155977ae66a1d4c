"""What guarantees take for equal, and that they are kept wherever they can be."""

import numpy as np
import pandas as pd
import pytest

import mfdmatch
from mfdmatch import MfdmatchError

LONG = "12345678901234567891"
DIFFERENT = [
    ("account", LONG, LONG[:-1] + "2"),
    ("x", LONG, LONG[:-1] + "2"),
    ("x", "-12345", "12345"),
    ("email", "a.lee@example.com", "al.ee@example.com"),
    ("x", "a.lee@example.com", "a_lee@example.com"),
    ("x", "josé@example.com", "jose@example.com"),
    ("x", "a.lee", "a_lee"),
    ("x", "Ann Alee", "Anna Lee"),
    ("x", "A-", "A"),
    ("x", "A−", "A+"),
    ("x", "<5", ">5"),
    ("x", "<5", "5"),
    ("x", "≤ 5 mg", "≥ 5 mg"),
    ("x", "1-23", "12-3"),
    ("x", "v1.2.3", "v12.3"),
    ("x", "1/2 inch", "12 inch"),
    ("x", "dQw4w9WgXcQ", "dqw4w9WgXcQ"),
    ("address", "12 High Street", "12 High St"),
    ("company", "Acme Ltd", "Acme GmbH"),
]
EQUAL = [
    ("account", LONG, f" {LONG} "),
    ("email", "A.Lee@Example.com", "a.lee@example.com "),
    ("phone", "(312) 555-0101", "312.555.0101"),
    ("postcode", "SW1A 1AA", "sw1a1aa"),
    ("ssn", "123-45-6789", "123456789"),
    ("x", "AB-123", "ab123"),
    ("x", "O’Brien", "OBRIEN"),
    ("x", "Smith-Jones,  José", "smith jones jose"),
    ("x", "U.S.A.", "USA"),
    ("x", "A−", "a-"),
    ("x", "1,200.50", "1200.5"),
    ("x", "<5", "< 5"),
]


def clusters(rules, **columns):
    return mfdmatch.link(pd.DataFrame(columns), rules=rules).cluster_ids.tolist()


def equal_by_each_rule(column, a, b, declared=""):
    """Whether `require`, `unique`, `match when` and `check` take two cells for equal."""
    table = pd.DataFrame({"k": ["p1", "p1"], column: [a, b]})
    joined = mfdmatch.link(table, rules=[declared, "match when k", f"require {column}"]).cluster_ids[1] == 1
    parted = mfdmatch.link(table, rules=[declared, "match when k", f"unique {column}"]).cluster_ids[1] == 2
    matched = not mfdmatch.check(table.assign(cluster_id=[1, 2]), [declared, f"match when {column}"]).passed
    return [joined, parted, matched, mfdmatch.check(table, [declared, f"k -> {column}"]).passed]


@pytest.mark.parametrize(("column", "a", "b"), DIFFERENT)
def test_what_changes_a_value_is_not_ignored(column, a, b):
    assert equal_by_each_rule(column, a, b) == [False] * 4


@pytest.mark.parametrize(("column", "a", "b"), EQUAL)
def test_ways_of_writing_one_value_are_ignored(column, a, b):
    assert equal_by_each_rule(column, a, b) == [True] * 4


@pytest.mark.parametrize(("a", "b"), [(LONG, LONG[:-1] + "2"), ("<5", ">5"), ("<5", "5"), ("<5", "<6")])
def test_a_column_of_numbers_keeps_what_a_float_cannot(a, b):
    assert equal_by_each_rule("x", a, b, "column x: number") == [False] * 4


def test_long_ids_of_mixed_length_are_codes():
    table = pd.DataFrame({"x": [LONG, LONG[:-1], LONG[:-2], "9" + LONG[:-2]]})
    assert mfdmatch.link(table).outcome.job.schema[0].kind == "code"


@pytest.mark.parametrize("formula", ["x or y", "x + y", "x matching '\\S+'"])
def test_derived_columns_keep_their_signs(formula):
    rules = f"match when k\nlet z = {formula}\nrequire z"
    assert clusters(rules, k=["p1"] * 3, x=["A-", "A", "a-"], y=["on"] * 3) == [1, 2, 1]


@pytest.mark.parametrize("cell", ["#REF!", "#DIV/0!", "#NAME?", " #VALUE!", "#¡REF!", "#WERT!", "#N/A", "1.23457E+17"])
def test_what_a_spreadsheet_has_lost_is_missing(cell):
    table = pd.DataFrame({"account": [cell, cell, "A1", "A1"], "cluster_id": [1, 2, 3, 4]})
    assert mfdmatch.check(table, "match when account").violations["id"].to_pylist() == ["3", "4"]


def test_the_word_in_an_error_is_still_a_value():
    assert equal_by_each_rule("x", "Ref", "#1") == [False] * 4


@pytest.mark.parametrize(
    ("a", "b", "records"),
    [
        ("A-", "A", 2),
        ("<5", ">5", 2),
        ("-5 dB", "5 dB", 2),
        ("65+", "65", 2),
        ("a.lee@x.org", "al.ee@x.org", 2),
        (LONG, LONG[:-1] + "2", 2),
        ("Acme, Inc.", "ACME INC", 1),
        ("213/467-1108", "213-467-1108", 1),
    ],
)
def test_rows_that_differ_in_a_sign_are_not_identical(a, b, records):
    assert mfdmatch.link(pd.DataFrame({"name": ["Ada", "Ada"], "x": [a, b]})).outcome.job.records.size == records


@pytest.mark.parametrize("half", [40, 700])
def test_match_when_finds_a_partner_however_far(half):
    rows = np.arange(2 * half)
    table = pd.DataFrame({"k": "p1", "a": rows, "b": rows % half * 10})
    result = mfdmatch.link(table, rules=["match when k", f"require a within {half}", "require b within 1"])
    assert result.cluster_ids.tolist() == (rows % half + 1).tolist()
    assert "`match when k` is overruled" in result.summary


@pytest.mark.parametrize(
    ("rule", "a", "b", "expected"),
    [
        ("x similar", "John Smith", "Jon Smith", True),
        ("x similar", "John Smith", "Smith, John", True),
        ("x similar", "John Smith", "J. Smith", True),
        ("x similar", "John Smith", "Jane Smith", False),
        ("x similar", "John Smith", "", True),
        ("x similar 0.9", "John Smith", "Jon Smith", True),
        ("x similar 0.95", "John Smith", "Jon Smith", False),
        ("x similar 0.5, k", "John Smith", "Jane Smith", True),
    ],
)
def test_require_similar(rule, a, b, expected):
    assert (clusters(f"match when k\nrequire {rule}", k=["p1", "p1"], x=[a, b]) == [1, 1]) == expected


def test_require_similar_holds_over_whole_clusters():
    found = clusters("match when k\nrequire x similar", k=["p1"] * 3, x=["abcdefghij", "abcdefghXY", "abcdefZWXY"])
    assert found[0] != found[2] and len(set(found)) == 2


FAMILY = pd.DataFrame(
    {
        "email": ["j@x.org", "j@x.org", "j@x.org", "o@x.org", ""],
        "name": ["John Smith", "Mary Smith", "Jon Smith", "John Smith", "John Smith"],
        "city": ["Oslo", "Oslo", "Bergen", "Lund", "Lund"],
    }
)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("match when email, name similar 0.9", [1, 2, 1, 3, 4]), ("match when name similar 0.9", [1, 2, 1, 1, 1])],
)
def test_match_when_similar(rule, expected):
    table = FAMILY.assign(note=["red", "green", "blue", "yellow", "purple"])
    result = mfdmatch.link(table, rules=["on note", rule], threshold=1)
    assert result.cluster_ids.tolist() == expected
    assert mfdmatch.check(result.to_arrow(), rule).passed
    assert not mfdmatch.check(table.assign(cluster_id=range(5)), rule).passed
    matcher = mfdmatch.Matcher(result.to_arrow(), result, threshold=1)
    new = [{"email": "j@x.org", "name": name, "note": "pink"} for name in ("Mary Smyth", "Tom Smith")]
    assert [found["cluster_id"] for found in matcher.match(new)] == [2, None]


def test_similar_on_either_side_of_a_dependency():
    left = mfdmatch.check(FAMILY, "email, name similar -> city").to_pandas()
    assert left[["id", "other_id"]].to_numpy().tolist() == [["1", "3"], ["3", "1"]]
    right = mfdmatch.check(FAMILY, "email -> name similar").to_pandas()
    assert right["id"].tolist() == ["2"] and right["gap"][0].startswith("similar 0.")
    linked = mfdmatch.link(FAMILY, rules="name similar 0.9 -> city similar")
    job = linked.outcome.job
    pairs, comparer = np.sort(job.record_of_row[[[3, 4], [0, 2], [0, 1]]]), linked.outcome.corpus.comparer([])
    assert comparer.compare(pairs).dependencies.max(axis=1).tolist() == [1, 2, 0]  # kept, broken, does not apply


@pytest.mark.parametrize(
    ("rule", "words"),
    [("require n similar", "`similar` is for text"), ("require x similar 80", "above 0 and up to 1")],
)
def test_similar_misused(rule, words):
    with pytest.raises(MfdmatchError, match=words):
        clusters(rule, n=["1.5", "2"], x=["a", "b"])


def test_a_rule_too_costly_to_keep_is_refused(monkeypatch):
    monkeypatch.setattr("mfdmatch.rules.similar.MOST_PAIRS", 2)
    with pytest.raises(MfdmatchError, match="Add a column that must be equal"):
        mfdmatch.link(FAMILY, rules="match when name similar")
