"""The ways that data moves, each against a plain single-machine answer."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mfdmatch.blocking.keys import Key, window_pairs
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.distributed import groups, keyed, shuffle
from mfdmatch.distributed.arrays import column, joined, table_of, taken
from mfdmatch.distributed.tasks import each, values


def spread(table, count):
    return each(taken, table, np.array_split(np.arange(table.num_rows), count))


@pytest.mark.parametrize(("sources", "count"), [(9, 1), (1, 3), (9, 4), (3, 40)])
def test_a_shuffle_keeps_every_row_in_order(sources, count):
    to = np.random.default_rng(0).integers(0, count, 50)
    parts = shuffle.shuffle(spread(table_of(to=to, row=np.arange(50)), sources), "to", np.asarray, count)
    found = [column(part, "row").tolist() for part in values("", parts)]
    assert found == [np.flatnonzero(to == at).tolist() for at in range(count)]


def test_fetch_brings_each_asker_its_rows():
    held = spread(table_of(record=np.arange(30) // 2 * 2, value=np.arange(30)), 3)
    asks = each(np.array, [(0, 10, 28), (), (10, 11)], np.int64)
    found = values("", shuffle.fetch(asks, held, "record", shuffle.by_range(np.array([10, 20, 30]))))
    assert [column(part, "value").tolist() for part in found] == [[0, 1, 10, 11, 28, 29], [], [10, 11]]


def test_each_row_gets_the_sum_for_its_key():
    keys, counts = np.random.default_rng(0).integers(0, 20, (2, 100))
    sums = joined(values("", shuffle.added_up(spread(table_of(key=keys, count=counts), 3))))
    assert column(sums, "count").tolist() == np.bincount(keys, counts)[keys].tolist()


@pytest.mark.parametrize("shape", ["random", "chain"])
def test_groups_across_buckets_are_the_connected_components(shape):
    rng, size = np.random.default_rng(1), 2000
    order = rng.permutation(size)
    first, second = rng.integers(0, size, (2, 1100)) if shape == "random" else (order[1:], order[:-1])
    first, second = first[first != second], second[first != second]
    stars = groups.connect(spread(groups._both_ways(pair_keys(first, second)), 3), 5)
    members = joined(values("", each(groups._members, stars)))
    found = np.arange(size)
    found[column(members, "record")] = column(members, "group")
    _, component = connected_components(coo_array((np.ones(len(first)), (first, second)), (size, size)), False)
    assert (found == np.unique(component, return_index=True)[1][component]).all()
    largest = max(size for _, size in values("", each(groups._large_groups, stars, 10)))
    assert largest == np.bincount(component).max()


def test_a_skewed_key_is_split_evenly_and_loses_no_pair():
    rng, size, key = np.random.default_rng(2), 6000, Key((), -1, 3)
    entries = np.where(rng.random(size) < 0.7, 1, rng.integers(0, 900, size)) << size.bit_length() | np.arange(size)
    parts = spread(table_of(entry=entries.astype(np.uint64) * 2 + 1), 4)
    found = joined(values("", keyed.pairs_by(parts, key, size, -1, 1000)))
    assert set(column(found, "pair")) == set(window_pairs(np.sort(entries), key, size.bit_length(), -1))
    assert max(map(len, values("", shuffle.in_order(parts, size, 1000)))) < 1400
