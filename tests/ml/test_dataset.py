import numpy as np
import pandas as pd
import pytest

from mfdmatch import MfdmatchError
from mfdmatch.ml.dataset import prepare
from mfdmatch.tables import read_table


def prepared(frame, target="tier", column="brand", **options):
    usual = {"ignore": [], "keep": [], "classes": None, "folds": 5, "max_rows": 1000, "seed": 0}
    return prepare(read_table(frame), column, target, **usual | options)


def test_identifiers_are_left_out_and_quantities_are_not(shops):
    rng = np.random.default_rng(0)
    frame = shops.assign(
        row=range(300),
        postCode=rng.integers(10_000, 99_999, 300),
        email=[f"{n}@example.org" for n in range(300)],
        income=rng.integers(10_000, 99_999, 300),
        number_of_visits=rng.integers(10_000, size=300),
        weight=["NA"] * 100 + [str(n) for n in rng.random(200)],
        constant="x",
    )
    data = prepared(frame)
    assert (list(data.categories), list(data.numbers)) == (["colour"], ["income", "number_of_visits", "weight"])
    assert "row, postCode, email" in data.notes[0]
    data = prepared(frame, keep=["postcode"], ignore=["colour"])
    assert "postCode" in data.numbers and not data.categories


def test_rows_without_a_label_or_outside_the_commonest_classes_are_counted(shops):
    shops.loc[:9, "tier"] = [None] * 7 + [" ", "odd", "odd"]
    data = prepared(shops, classes=3)
    assert len(data.labels) == 290
    assert "8 of 300" in data.notes[0] and "2 rows outside" in data.notes[1]


def test_a_sample_keeps_enough_of_a_small_class(shops):
    shops.loc[:5, "tier"] = "odd"
    data = prepared(shops, max_rows=100)
    assert data.sampled and 95 < len(data.labels) < 105
    assert np.bincount(data.labels).min() == 5


def test_numbers_are_classes_when_few_or_when_the_user_says_so(shops):
    assert prepared(shops.assign(tier=np.arange(300) % 4 / 2)).labels.max() == 3
    assert prepared(shops.assign(tier=np.arange(300) % 30), classes=30).labels.max() == 29


@pytest.mark.parametrize(
    ("tier", "words"),
    [
        (np.linspace(0, 1, 300), "looks continuous: it holds 300"),
        (np.arange(300) % 50, "looks continuous"),
        (["a", "b"] * 149 + ["odd"] * 2, "needs 5 rows, but 'odd' has 2.*--classes 2"),
        ([f"class {n}" for n in range(300)], "297 more are rare. Add rows"),
        ("same", "one class"),
        ("", "has no values"),
    ],
)
def test_unusable_targets_are_explained(shops, tier, words):
    with pytest.raises(MfdmatchError, match=words):
        prepared(shops.assign(tier=tier))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "teir"}, "did you mean tier"),
        ({"column": "tier"}, "both the target and"),
        ({"ignore": ["brand"]}, "both used and ignored"),
        ({"column": "blank"}, "blank is empty"),
    ],
)
def test_unusable_columns_are_explained(shops, options, words):
    with pytest.raises(MfdmatchError, match=words):
        prepared(shops.assign(blank=" "), **options)


def test_too_many_classes_are_refused():
    frame = pd.DataFrame({"brand": "x", "tier": [f"class {n % 201}" for n in range(1005)]})
    with pytest.raises(MfdmatchError, match="limit is 200"):
        prepared(frame)
