import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfdmatch.columns.distinct import strings_of
from mfdmatch.columns.normalise import normalise


def key(text):
    return normalise(strings_of([text]))[1][0]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("José Müller", "JOSE\u00a0MULLER "),
        ("Zoë", unicodedata.normalize("NFD", "Zoë")),
        ("ac\u200bme", "Acme"),
        ("310/246-1501", "(310) 246.15.01"),
        ("Straße", "STRASSE"),
        ("МОСКВА", "москва"),
        ("ＡＢＣ１２", "abc12"),
        ("Wendy&#39;s", "Wendy's"),
    ],
)
def test_spellings_of_one_value_are_equal(a, b):
    assert key(a) == key(b)


@pytest.mark.parametrize(("a", "b"), [("A+", "A-"), ("C", "C#"), ("C+", "C++"), ("1.5", "15"), ("北京", "南京")])
def test_meaningful_marks_are_kept(a, b):
    assert key(a) != key(b)


def test_blanks_markers_and_fillers_are_missing():
    values = ["", " ", "--", "N/A", "unknown", "000000", "000-000-0000", "XXX", "ask", "0", "100", "Nancy"]
    assert normalise(strings_of(values), ("Ask",))[2].tolist() == [True] * 9 + [False] * 3


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(max_size=12), max_size=4))
def test_a_value_folds_to_valid_text_whatever_its_neighbours(values):
    together = normalise(strings_of(values))[0]
    assert [together.text(at) for at in range(len(values))] == [normalise(strings_of([v]))[0].text(0) for v in values]
