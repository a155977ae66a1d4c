"""The ways that data moves, each against a plain single-machine answer."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.distributed import groups, keyed, shuffle
from mfdmatch.distributed.shards import Layout
from mfdmatch.distributed.shuffle import by_range, column, joined, table_of
from mfdmatch.distributed.tasks import Later


def spread(table, count):
    return [Later(shuffle.taken, table, rows) for rows in np.array_split(np.arange(table.num_rows), count)]


@pytest.mark.parametrize("count", [1, 3, 4, 23])
def test_a_shuffle_in_any_number_of_stages_keeps_every_row_in_order(runner, monkeypatch, count):
    monkeypatch.setattr(shuffle, "_FAN_OUT", 4)
    to = np.random.default_rng(0).integers(0, count, 500)
    parts = shuffle.shuffle(spread(table_of(to=to, row=np.arange(500)), 9), "to", np.asarray, count)
    found = [column(part, "row").tolist() for part in runner.values("", parts)]
    assert found == [np.flatnonzero(to == at).tolist() for at in range(count)]


def test_fetch_brings_each_asker_its_rows(runner):
    held = spread(table_of(record=np.arange(30), value=np.arange(30) * 2), 3)
    wanted = [[29, 0, 10], [], [10, 11]]
    asks = [Later(np.array, tuple(records), np.int64) for records in wanted]
    found = runner.values("", shuffle.fetch(asks, held, "record", by_range(np.array([10, 20, 30]))))
    assert [column(part, "value").tolist() for part in found] == [[0, 20, 58], [], [20, 22]]


@pytest.mark.parametrize("shape", ["random", "chain"])
def test_groups_across_buckets_are_the_connected_components(runner, shape):
    rng, size = np.random.default_rng(1), 2000
    order = rng.permutation(size)
    first, second = rng.integers(0, size, (2, 1100)) if shape == "random" else (order[1:], order[:-1])
    first, second = first[first != second], second[first != second]
    stars = groups.connect(runner, spread(groups._both_ways(pair_keys(first, second)), 3), 5)
    members = joined(runner.values("", [Later(groups._members, part) for part in stars]))
    found = np.arange(size)
    found[column(members, "record")] = column(members, "group")
    _, component = connected_components(coo_array((np.ones(len(first)), (first, second)), (size, size)), False)
    assert (found == np.unique(component, return_index=True)[1][component]).all()
    largest = max(size for _, size in runner.values("", [Later(groups._large_groups, part, 10) for part in stars]))
    assert largest == np.bincount(component).max()


@pytest.mark.parametrize("order", [None, "rank"])
def test_a_skewed_key_is_split_evenly_and_loses_no_pair(runner, monkeypatch, order):
    rng, size, sizes = np.random.default_rng(2), 6000, []
    blocks = np.where(rng.random(size) < 0.7, 1, rng.integers(0, 900, size)).astype(np.uint32)
    hashes = table_of(part=blocks, rank=rng.random(size, np.float32), record=np.arange(size, dtype=np.int32))
    sorting, layout = keyed._Sorting(("part",), order, 3, False), Layout(np.array([[size], [0]]))
    whole = keyed._pair_up(keyed._entries(hashes, sorting, size), sorting, layout)

    def pair_up(entries, *arguments, real=keyed._pair_up):
        sizes.append(entries.num_rows)
        return real(entries, *arguments)

    monkeypatch.setattr(keyed, "_pair_up", pair_up)
    parts = runner.values("", keyed._pairs_by(spread(hashes, 4), keyed._probe(hashes, 5), sorting, layout, 6))
    assert set(column(joined(parts), "pair")) == set(column(whole, "pair"))
    assert max(sizes) < 1.4 * size / 6
