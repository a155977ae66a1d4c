"""What each statement does to a result."""

import pandas as pd
import pytest

import mfdmatch
from mfdmatch import MfdmatchError


def clusters(rules, **columns):
    return mfdmatch.link(pd.DataFrame(columns), rules=rules).cluster_ids.tolist()


def together(rules, a, b):
    """Whether two rows that `match when` joins keep the rules on their x."""
    return clusters(f"match when k\n{rules}", k=["p1", "p1"], x=[a, b]) == [1, 1]


@pytest.mark.parametrize(
    ("rules", "a", "b", "expected"),
    [
        ("require x within 10 min", "23:55", "00:05", True),
        ("require x within 9 min", "23:55", "00:05", False),
        ("require x within 1 h", "2020-01-01 23:55", "2020-01-01 00:05", False),
        ("require x within 1 min", "2020-01-01T12:00Z", "2020-01-01 07:00 -05:00", True),
        ("require x within 1 min", "2020-01-01 07:00", "2020-01-01 07:00 -05:00", True),
        ("require x within 1 days", "Dec 31", "2021-01-01", True),
        ("require x within 0.2", "0.1", "0.3", True),
        ("require x within 2%", "98", "100", True),
        ("require x within 2%", "97.9", "100", False),
        ("require x within 1 edits", "smith", "smyth", True),
        ("require x within 1 edits", "smith", "smythe", False),
        ("require x within 2 km", "41.88, -87.63", "41.89, -87.63", True),
        ("require x within 1 km", "41.88, -87.63", "41.89, -87.63", False),
        ("require x", "Acme Inc.", "ACME INC", True),
        ("require x", "Acme", "n/a", True),
        ("require x", "Acme", "Apex", False),
        ('require x\nalias x: "NYC" = "New York"', "NYC, USA", "New York USA", True),
        ('require x\nmissing x: "ask"', "Acme", "ask", True),
        ("unique x", "web", "WEB", False),
        ("let y = part 2 of x\nrequire y", "AA-10-X", "UA 10/Y", True),
        ("let y = part 2 of x\nrequire y", "AA-10-X", "AA-11-X", False),
        ("let y = last 4 of x\nrequire y", "(312) 555-0101", "555 01 01", True),
        ("let y = letters of x\nrequire y", "ab12", "ab34", True),
        ("let y = number of x\nrequire y", "12 Elm St 3", "No. 12", True),
        ("let y = x matching '^(\\w+)@'\nrequire y", "jo@a.com", "jo@b.org", True),
        ("let y = x matching '@\\w+'\nrequire y", "jo@a.com", "jo@b.org", False),
        ("let y = date of x\nrequire y", "2020-05-17 01:00", "17 May 2020 23:00", True),
        ("let y = year of x\nrequire y", "2020-12-31", "2021-01-01", False),
    ],
)
def test_guarantees_and_derived_columns(rules, a, b, expected):
    assert together(rules, a, b) == expected


def test_columns_from_several():
    times = {"k": ["p1"] * 3, "dep": ["23:30", "10:00", "10:00"], "arr": ["00:30", "11:05", "13:00"]}
    assert clusters("match when k\nlet d = arr - dep\nrequire d within 5 min", **times) == [1, 1, 2]
    assert clusters("let c = a or b\nmatch when c\nrequire c", a=["x1", "", "x2"], b=["y9", "x1", "x1"]) == [1, 1, 2]
    assert clusters("let c = a + b\nmatch when c\nrequire c", a=["al bo", "al", "al"], b=["cy", "bo cy", "cy"]) == [
        1,
        1,
        2,
    ]


def test_require_holds_over_whole_clusters():
    found = clusters("match when k\nrequire t within 15 min", k=["p1"] * 3, t=["10:00", "10:14", "10:28"])
    assert found[0] != found[2] and len(set(found)) == 2


def test_placeholders_match_no_one():
    names = ["Ada Byron", "Tom Kilburn", "Grace Hopper", "Niklaus Wirth"]
    assert clusters("match when p", name=names, p=["000000", "000000", "unknown", "unknown"]) == [1, 2, 3, 4]


def test_a_clash_is_reported_with_its_rows():
    table = pd.DataFrame({"id": ["a", "b"], "passport": ["P1", "P1"], "born": ["1950", "1990"]})
    result = mfdmatch.link(table, rules="match when passport\nrequire born")
    assert "`match when passport` is overruled by `require born` for 1 pair: a and b" in result.summary
    assert result.overruled.num_rows == 1


def test_one_sided_tolerance_and_pairing():
    sent = pd.DataFrame({"ref": ["r1", "r2"], "sent": ["2022-03-10", "2022-03-10"]})
    paid = pd.DataFrame({"memo": ["r1", "r2"], "paid": ["2022-03-20", "2022-03-09"]})
    rules = "pair ref with memo\npair sent with paid\nmatch when ref\nrequire paid within 0 to 10 days"
    assert mfdmatch.link(sent, paid, rules=rules).cluster_ids.tolist() == [1, 2, 1, 3]


def test_an_ignored_column_is_no_evidence():
    assert clusters("ignore note", name=["Ada", "Ada"], note=["first call", "never answered"]) == [1, 1]


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("DEP_CITY -> DUR", "no column DEP_CITY; did you mean DEP_CTY?"),
        ("-> DUR within 15 min", "min does not fit DUR, which is a number column"),
        ("-> AT within 15", "AT needs a unit"),
        ("-> DEP_CTY within 2%", "% does not fit DEP_CTY"),
        ("require DUR within 0 to 5", "needs two files"),
        ("require DAY within 1 days", "`column DAY: date day first`"),
        ("let DUR = part 1 of DEP_CTY", "already a column DUR"),
        ("let x = DEP_CTY matching '('", "not a regular expression"),
        ("let x = AT - DUR", "cannot subtract"),
        ("let x = y or AT\nlet y = AT or AT", "not defined yet"),
        ("pair DUR with AT", "two files"),
        ("id DEP_CTY", "is on rows 1 and 2"),
    ],
)
def test_rules_that_do_not_fit_the_table(rules, words):
    with pytest.raises(MfdmatchError) as caught:
        clusters(
            rules,
            DEP_CTY=["Tampa", "Tampa"],
            DUR=["62", "56"],
            AT=["13:55", "2:07 PM"],
            DAY=["01/02/2020", "03/04/2020"],
        )
    assert words in str(caught.value)
