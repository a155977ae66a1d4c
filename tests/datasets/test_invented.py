import numpy as np
import pandas as pd
import pytest

from datasets.invented import headers, mess
from datasets.invented.table import generate
from datasets.invented.themes import TEMPTING, THEMES, TIDY
from datasets.layout import Dataset


@pytest.mark.parametrize("theme", THEMES)
def test_strangers_are_hardly_ever_identical(theme):
    data = generate(theme, 300, seed=THEMES.index(theme), duplicates=False)
    assert len(set(data.entity)) == len(data.tables[0]) == 300
    assert data.tables[0].duplicated().mean() < 0.02


@pytest.mark.parametrize("theme", THEMES)
def test_four_rows_fill_two_files(theme):
    data = generate(theme, 4, seed=THEMES.index(theme), files=2)
    assert sorted(len(table) for table in data.tables) in ([1, 3], [2, 2])
    assert all(isinstance(cell, str) for table in data.tables for cell in table.to_numpy().flat)


@pytest.mark.parametrize("theme", TIDY)
def test_a_tidy_table_has_a_few_single_copies(theme):
    sizes = np.bincount(generate(theme, 600, seed=THEMES.index(theme)).entity)
    assert sizes.max() == 2 and 0.02 < (sizes == 2).mean() < 0.32


@pytest.mark.parametrize("theme", TEMPTING)
def test_a_tempting_table_seldom_repeats_an_entity(theme):
    assert 950 < len(set(generate(theme, 1000, seed=0).entity)) < 1000


def test_a_reference_list_holds_each_entity_once():
    left, right = generate("reference_list", 600, seed=1, files=2).entities
    assert len(set(right)) == len(right) and np.isin(left, right).any()


def test_opaque_headers_still_pair_the_columns_of_two_files():
    tables = [pd.DataFrame({"title": ["a"], "year": ["1"]}), pd.DataFrame({"votes": ["2"], "title": ["b"]})]
    hidden = headers.opaque(Dataset(tables, [np.array([0]), np.array([1])]))
    assert [list(table) for table in hidden.tables] == [["col1", "col2"], ["col3", "col1"]]


@pytest.mark.parametrize("theme", ["tracks", "households", "shop_listings"])
def test_the_seed_fixes_the_table(theme):
    first, again, other = (generate(theme, 100, seed).tables[0] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_two_files_share_columns_and_entities():
    data = generate("products", 400, seed=3, files=2)
    assert list(data.tables[0]) == list(data.tables[1])
    assert np.isin(*data.entities).any()


def test_misplacing_loses_no_word():
    table = pd.DataFrame({"title": ["one two"] * 200, "artist": ["three"] * 200})
    moved = mess.misplaced(Dataset([table], [np.arange(200)]), np.random.default_rng(0), "title").tables[0]
    assert not moved.equals(table)
    assert all(sorted(" ".join(row).split()) == ["one", "three", "two"] for row in moved.to_numpy())
