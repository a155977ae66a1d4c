import random

import pandas as pd
import pytest

from mfdmatch import MfdmatchError
from mfdmatch.categories import dedupe_table, map_from_clusters


def places(spellings, rows=900):
    chance = random.Random(0)
    zips = [chance.randrange(20 * len(spellings)) for _ in range(rows)]
    states = [chance.choice(spellings[code // 20]) for code in zips]
    return pd.DataFrame({"zip": [f"Z{code}" for code in zips], "state": states})


def test_a_dependency_merges_values_that_share_their_keys_but_only_when_declared():
    table = places([["Golden State", "California", "California"], ["Texas"], ["Ohio"]])
    assert not dedupe_table(table, "state")["state"].merges
    merges = dedupe_table(table, "state", rules="zip -> state")["state"].merges
    assert [merge[:3] for merge in merges.values()] == [("Golden State", "California", "zip -> state")]


def test_a_dependency_settles_an_ambiguous_short_form():
    table = places([["California"], ["Canada", "Canada", "CA"], ["Texas"]])
    assert dedupe_table(table, "state")["state"]["CA"] == "CA"
    assert dedupe_table(table, "state", rules="zip -> state")["state"]["CA"] == "Canada"


@pytest.mark.parametrize("values", [["Left", "Right"], ["Left", "Right", "Up"], ["Left"] * 20 + ["Right"] * 3 + ["Up"]])
def test_a_rule_that_does_not_hold_merges_nothing(values):
    assert not dedupe_table(places([values] * 5), "state", rules="zip -> state")["state"].merges


def test_values_that_never_share_a_key_are_only_suggested():
    table = places([["Lake"], ["Lakes"], ["Hill"]])
    assert dedupe_table(table, "state")["state"].merges
    found = dedupe_table(table, "state", rules="zip -> state")["state"]
    assert not found.merges and found.suggestions


@pytest.mark.parametrize(("price", "merged"), [(102, True), (150, False)])
def test_a_tolerance_vetoes(price, merged):
    table = pd.DataFrame({"item": ["Glass"] * 9 + ["Glasses"] * 3, "price": [100] * 9 + [price] * 3})
    assert ("Glasses" in dedupe_table(table, "item", rules="item -> price within 5%")["item"].merges) == merged


def test_a_tolerance_supports():
    items = {"Kestrin": 10, "Bolt": 30, "Nut": 50, "Rivet": 70, "Screw": 90}
    table = pd.DataFrame([*items.items()] * 6 + [("Kestran", 10.2)], columns=["item", "price"])
    assert dedupe_table(table, "item")["item"]["Kestran"] == "Kestran"
    assert dedupe_table(table, "item", rules="item -> price within 5%")["item"]["Kestran"] == "Kestrin"


def test_rules_give_aliases_and_choose_columns():
    table = pd.DataFrame({"sex": ["Female", "Female", "Woman"] * 20, "y": ["a", "A", "b"] * 20, "n": [1, 2, 3] * 20})
    maps = dedupe_table(table, rules='alias sex: "Woman" = "Female"\nignore y')
    assert list(maps) == ["sex"] and maps["sex"]["Woman"] == "Female"


def test_clusters_merge_variants_but_not_moves_or_mistakes():
    clusters = [["Boston"] * 2] * 30 + [["Chicago"] * 2] * 30 + [["New York", "Big Apple"]] * 5 + [["New York"]] * 3
    clusters += [["Boston", "Bostn"], ["Boston", "Reno"], ["Chicago", None], ["Chicgo"]] + [["Boston", "Chicago"]] * 4
    clusters += [["Ward 1", "Ward 2"]] * 5
    rows = [(value, number) for number, cluster in enumerate(clusters) for value in cluster]
    found = map_from_clusters(*zip(*rows, strict=True))
    assert {value: merge.canonical for value, merge in found.merges.items()} == {
        "Bostn": "Boston",
        "Big Apple": "New York",
    }
    assert found[None] is None


def test_jumbled_clusters_merge_nothing():
    for seed in range(20):
        chance = random.Random(seed)
        values = chance.choices(["Java", "JavaScript", "Python", "Ruby", "Scala", "Go"], [9, 4, 8, 1, 1, 1], k=300)
        assert not map_from_clusters(values, [chance.randrange(20) for _ in values]).merges


def test_rows_without_a_cluster_are_not_one_cluster():
    assert not map_from_clusters(["Boston", "Boston", "Bostn"], ["", "", ""]).merges
    assert not map_from_clusters(["Boston", "Boston", "Bostn"], [None] * 3).merges
    assert map_from_clusters([], []) == {}
    with pytest.raises(MfdmatchError, match="2 values and 1 cluster ids"):
        map_from_clusters(["a", "b"], [1])
