from dataclasses import replace

import numpy as np
import pytest

from datasets import payments, people
from mfdmatch.pipeline.candidates import choose_blockers, find_candidates
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import fit
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import read_table


@pytest.mark.parametrize(
    ("generator", "rows", "blocker", "way"),
    [(people, 3000, "auto", "neighbours"), (people, 20_000, "auto", "keys"), (payments, 20_000, "auto", "keys")],
)
def test_most_true_pairs_are_found_among_few(generator, rows, blocker, way):
    data = generator.generate(replace(generator.SHAPE, rows=rows))
    tables = [read_table(table) for table in data.tables]
    job = prepare(Rows(tables, [None] * len(tables)), Rules(), Labels.none())
    corpus = Corpus(job)
    blockers = choose_blockers(blocker, fit(corpus), job.records.size)
    pairs, how = find_candidates(corpus, blockers), str(blockers)
    entity = data.entity[job.row_of_record]
    sizes = np.bincount(entity)
    assert way in how
    assert (entity[pairs[:, 0]] == entity[pairs[:, 1]]).sum() >= 0.95 * (sizes * (sizes - 1) // 2).sum()
    assert len(pairs) <= 40 * rows
    if len(tables) == 2:
        assert (pairs[:, 0] < job.records.first_file).all() and (pairs[:, 1] >= job.records.first_file).all()
