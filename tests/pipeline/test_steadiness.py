import numpy as np
import pytest

import mfdmatch
from benchmarks.steadiness import changed_share
from datasets import people
from datasets.invented.table import generate
from datasets.invented.themes import THEMES
from datasets.shape import Shape


@pytest.mark.parametrize("theme", THEMES[::2])
def test_the_order_of_rows_and_columns_changes_nothing(theme):
    rng = np.random.default_rng(THEMES.index(theme))
    (table,) = generate(theme, int(rng.choice([12, 60, 250])), int(rng.integers(1000))).tables
    rows, columns = (rng.permutation(size) for size in table.shape)
    before, after = mfdmatch.link(table), mfdmatch.link(table.iloc[rows, columns])
    assert changed_share(before.cluster_ids[rows], after.cluster_ids) == 0
    np.testing.assert_array_equal(before.match_scores[rows], after.match_scores)


def test_one_row_fewer_changes_few_other_clusters():
    (table,) = people.generate(Shape(rows=1200, cluster_size=2), 1.5, seed=3).tables
    before = mfdmatch.link(table).cluster_ids
    for row in (0, 500, 1100):
        assert changed_share(np.delete(before, row), mfdmatch.link(table.drop(index=row)).cluster_ids) <= 0.01


@pytest.mark.parametrize("seed", range(4, 9))
def test_a_25th_row_does_not_change_how_the_first_24_are_judged(seed):
    (table,) = people.generate(Shape(rows=40, cluster_size=2), 0.5, seed).tables
    assert changed_share(mfdmatch.link(table[:24]).cluster_ids, mfdmatch.link(table[:25]).cluster_ids[:24]) == 0
