from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from datasets import flights, people
from mfdmatch._native import use_threads
from mfdmatch.blocking.kmeans import kmeans_pairs
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import read_table


def block(*frames):
    tables = [read_table(frame) for frame in frames]
    job = prepare(Rows(tables, [None] * len(tables)), Rules(), Labels.none())
    return job, kmeans_pairs(job.records, Corpus(job).index)


@pytest.mark.parametrize(("generator", "files", "least"), [(flights, 1, 0.95), (people, 1, 0.9), (people, 2, 0.9)])
def test_most_true_pairs_are_found_among_few(generator, files, least):
    data = generator.generate(replace(generator.SHAPE, rows=3000, files=files), seed=1)
    job, keys = block(*data.tables)
    pairs, entity = pairs_of(keys), data.entity[job.row_of_record]
    side = data.side[job.row_of_record] if files == 2 else None
    assert (entity[pairs[:, 0]] == entity[pairs[:, 1]]).sum() >= least * pairwise(entity, entity, side).true_pairs
    assert len(pairs) <= 56 * len(entity)
    assert (np.diff(keys) > 0).all() and (pairs[:, 0] < pairs[:, 1]).all()
    if files == 2:
        assert (side[pairs] == [0, 1]).all()


def test_row_order_and_threads_change_nothing():
    (table,) = people.generate(replace(people.SHAPE, rows=5000), seed=2).tables
    with use_threads(1):
        first = block(table)[1]
    with use_threads(3):
        assert np.array_equal(block(table.sample(frac=1, random_state=1))[1], first)


def test_near_equal_rows_give_bounded_pairs_that_reach_every_row():
    rows = 10_000
    job, keys = block(pd.DataFrame({"name": [f"acme trading match_rates {at:x}q" for at in range(rows)]}))
    assert len(keys) <= 56 * rows
    assert len(np.unique(pairs_of(keys))) == job.records.size == rows


@pytest.mark.parametrize(("names", "pairs"), [(["Ada", "Zbigniew"], 0), (["Ada Byron", "Ada Byrom"], 1)])
def test_tiny_tables(names, pairs):
    assert len(block(pd.DataFrame({"name": names}))[1]) == pairs
