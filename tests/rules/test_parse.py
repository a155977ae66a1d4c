from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfdmatch.errors import MfdmatchError
from mfdmatch.rules.parse import MOST_BYTES, load_rules, parse_rules


def test_a_dependency():
    (rule,) = parse_rules('FLIGHT, to -> "Dep time", ARR within 30 minutes  # why').statements
    assert [word.text for word in rule.inputs] == ["FLIGHT", "to"]
    assert [word.text for word in rule.columns] == ["Dep time", "ARR"]
    assert (rule.tolerance.low, rule.tolerance.high, rule.tolerance.unit.text) == (-30, 30, "min")
    assert rule.source == 'FLIGHT, to -> "Dep time", ARR within 30 minutes'


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        ("id id", "id"),
        ("id -> weight", "dependency"),
        ("unique, merge -> x", "dependency"),
        ("let date2 = date - time", "let"),
    ],
)
def test_keywords_are_also_column_names(text, verb):
    assert parse_rules(text).statements[0].verb == verb


@pytest.mark.parametrize(
    ("text", "words", "caret"),
    [
        ("requre x", "did you mean require?", 0),
        ("column a: txt", "did you mean text?", 10),
        ("a -> b within 3 furlongs", "no unit furlongs", 16),
        ("Dep time -> x", "quote a header", 4),
        ("require x within", "ends too soon", 16),
        ("require x within 5 to 1", "no gap can be in this range", 17),
        ("let a = first of b", "needs a count", 8),
        ("weight a: 0", "ignore", 10),
    ],
)
def test_errors_give_file_line_caret_and_advice(text, words, caret):
    with pytest.raises(MfdmatchError) as caught:
        parse_rules(f"# top\n\n{text}\n", "my.mfd")
    message, shown, pointer = str(caught.value).split("\n")
    assert message.startswith("my.mfd, line 3: ") and words in message
    assert (shown.strip(), pointer.index("^") - 4) == (text, caret)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "r.mfd").write_bytes("ignore “Größe x”\r\nunique b\r\n".encode(encoding))
    assert [rule.columns[0].text for rule in load_rules(tmp_path / "r.mfd").statements] == ["Größe x", "b"]


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(MfdmatchError, match="cannot read the rules file"):
        load_rules("absent.mfd")
    (tmp_path / "big.mfd").write_text("#" * (MOST_BYTES + 1))
    with pytest.raises(MfdmatchError, match="over the limit"):
        load_rules(tmp_path / "big.mfd")


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[2] / "rules").glob("*.mfd")), ids=lambda path: path.name
)
def test_shipped_rules_parse_and_are_short(path):
    assert 0 < len(load_rules(path).statements) <= len([line for line in path.read_text().splitlines() if line]) <= 15


PIECES = [
    "id",
    "ignore",
    "column",
    "require",
    "match",
    "when",
    "unique",
    "let",
    "pair",
    "swap",
    "with",
    "alias",
    "missing",
    "compare",
    "by",
    "weight",
    "merge",
    "within",
    "to",
    "of",
    "or",
    "matching",
    "part",
    "first",
    "date",
    "min",
    "%",
    "edits",
    "a",
    "b",
    "->",
    ",",
    ":",
    "=",
    "+",
    "-",
    "1",
    "-2.5",
    "99999999999999999999",
    '"q"',
    "'",
    "#",
    "\n",
    "é",
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join)))
def test_any_text_gives_rules_or_our_own_error(text):
    try:
        assert all(rule.source in text for rule in parse_rules(text).statements)
    except MfdmatchError as error:
        assert str(error).endswith("^")
