from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from datasets import payments, people
from mfdmatch.blocking.keys import key_pairs
from mfdmatch.blocking.learn_keys import Matches, learn_keys
from mfdmatch.blocking.pairs import pair_keys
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


def test_keys_are_learned_for_values_in_each_others_column():
    """No one or two of these columns part the table finely enough, and each copy has two of them swapped."""
    rng, rows, copies = np.random.default_rng(0), 40_000, 500
    table = pd.DataFrame({name: rng.integers(0, 45, rows) for name in ("one", "other", "third")}).map("v{}".format)
    table = table.assign(third="w" + table["third"], serial=range(rows))
    table.loc[: copies - 1, ["other", "one", "third"]] = table.iloc[-copies:, :3].to_numpy()
    job = prepare(Rows([read_table(table)], [None]), Rules(), Labels.none())
    corpus, columns = Corpus(job), [job.plan.names.index(name) for name in ("one", "other", "third")]
    pairs = np.column_stack([job.record_of_row[:copies], job.record_of_row[-copies:]])
    matches = Matches(pairs, np.ones(copies), 1)

    def found_and_offered(swaps):
        keys, _ = learn_keys(job.records, corpus.rarity, columns, swaps, matches, corpus.population)
        offered = key_pairs(job.records, corpus.rarity, keys)
        return np.isin(pair_keys(*pairs.T), offered).mean(), len(offered)

    (found, offered), (found_without, offered_without) = map(found_and_offered, ([tuple(columns[:2])], []))
    assert found > 0.98 > found_without + 0.1 and offered < offered_without
