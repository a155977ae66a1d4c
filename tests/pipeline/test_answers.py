import numpy as np
import pandas as pd
import pytest
from faker import Faker

import mfdmatch
from datasets import people
from datasets.shape import Shape
from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline.job import Labels, no_pairs
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.relink import relink
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.pipeline.timing import Stages
from mfdmatch.review.labels import as_triples


@pytest.fixture(scope="module")
def orders():
    """Each row is another order, but the judge is after the customers."""
    fake, rng = Faker(), np.random.default_rng(0)
    fake.seed_instance(0)
    customer = rng.integers(0, 120, 600)
    names = np.array([fake.unique.name() for _ in range(120)])[customer]
    table = {"customer": names, "item": [fake.bs() for _ in names], "price": rng.uniform(1, 90, 600).round(2)}
    return pd.DataFrame({"id": range(600), **table}), customer


def judge_by(entity, asked=None):
    def judge(a, b):
        if asked is not None:
            asked.append((a, b))
        return entity[a["id"]] == entity[b["id"]]

    return judge


def test_thirty_answers_change_the_reading_of_a_table(orders):
    (table, customer), asked = orders, []
    assert pairwise(mfdmatch.link(table).cluster_ids, customer).f1 < 0.3
    result = mfdmatch.link(table, judge=judge_by(customer, asked), questions=30)
    assert pairwise(result.cluster_ids, customer).f1 > 0.8
    assert len({(a["id"], b["id"]) for a, b in asked}) == len(asked) == 30 and list(asked[0][0]) == list(table)
    again = mfdmatch.link(table, labels=as_triples(result.labels, result.outcome.job.rows))
    assert again.cluster_ids.tolist() == result.cluster_ids.tolist()


def test_a_weight_or_the_on_that_the_summary_names_does_the_same(orders):
    table, customer = orders
    assert "add --on customer" in " ".join(mfdmatch.link(table).summary.split())
    for options in ({"on": "customer"}, {"rules": "weight customer: 10"}):
        assert pairwise(mfdmatch.link(table, **options).cluster_ids, customer).f1 > 0.9


def test_answers_do_no_harm_to_a_good_result():
    data = people.generate(Shape(rows=1500, cluster_size=3), seed=1)
    table = data.tables[0].assign(id=range(1500))
    before, after = (mfdmatch.link(table, judge=judge_by(data.entity), questions=count) for count in (0, 30))
    assert pairwise(after.cluster_ids, data.entity).f1 >= pairwise(before.cluster_ids, data.entity).f1 - 0.002
    assert before.summary.splitlines()[-1].startswith("verdict   expect")


def test_a_judge_that_passes_is_asked_about_other_pairs(orders):
    asked = []
    result = mfdmatch.link(orders[0], judge=lambda a, b: asked.append((a["id"], b["id"])), questions=5)
    assert len(set(asked)) == 5 and not result.labels


def test_one_different_label_takes_one_row_out_of_a_cluster():
    data = people.generate(Shape(rows=400, cluster_size=20, distribution="fixed"), seed=2)
    before = mfdmatch.link(data.tables[0]).cluster_ids
    rows = data.tables[0][before == np.bincount(before).argmax()].drop_duplicates(keep=False).index
    after = mfdmatch.link(data.tables[0], labels=[(rows[0] + 1, rows[1] + 1, "different")]).cluster_ids
    assert after[rows[0]] != after[rows[1]] and np.bincount(after[rows]).max() == len(rows) - 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"judge": lambda a, b: "no"}, "must return True, False or None"),
        ({"judge": "me"}, "a function of two rows"),
        ({"judge": print, "questions": -1}, "0 or more"),
        ({"judge": print, "method": "wfed"}, "leave out `method`"),
    ],
)
def test_a_bad_judge_is_refused_in_words(orders, options, words):
    with pytest.raises(MfdmatchError, match=words):
        mfdmatch.link(orders[0], **options)


def test_answers_never_join_rows_that_have_nothing_to_compare():
    table = pd.DataFrame({"name": [*["Ada", "Bo", "Cyrus", "Dee", "Eleanor", "Fitz", "Gus", "Hal"], "", ""]})
    clusters = mfdmatch.link(table, labels=[(1, other, "same") for other in range(2, 8)]).cluster_ids
    assert len(set(clusters[-2:]) | {clusters[0]}) == 3


@pytest.fixture(scope="module")
def readings():
    """Several stations time each event. Only the time tells the events apart, and never exactly."""
    rng = np.random.default_rng(0)
    event = rng.integers(0, 150, 500)
    seconds = rng.integers(0, 3e8, 150)[event] + rng.integers(0, 20, 500)
    table = {"time": pd.to_datetime(seconds, unit="s").astype(str), "station": rng.choice(list("ABCDEF"), 500)}
    noise = {name: rng.uniform(1, 90, 500).round(1) for name in ("depth", "size")}
    return pd.DataFrame({"id": range(500), **table, **noise}), event


def test_answers_find_the_quantity_that_decides_and_a_saved_model_keeps_it(readings, tmp_path):
    table, event = readings
    result = mfdmatch.link(table, judge=judge_by(event), questions=30)
    assert result.outcome.model.scorer.correction and pairwise(result.cluster_ids, event).f1 > 0.85
    result.save(tmp_path / "events.model")
    labels = as_triples(result.labels, result.outcome.job.rows)
    again = mfdmatch.link(table, model=tmp_path / "events.model", labels=labels)
    assert again.cluster_ids.tolist() == result.cluster_ids.tolist()


def test_remembered_comparisons_give_the_same_scores_under_a_correction(orders):
    outcome = mfdmatch.link(orders[0], judge=judge_by(orders[1]), questions=30).outcome
    assert outcome.model.scorer.correction
    known = outcome.teaching.memory.recall(outcome.blockers)
    expected = score_pairs(outcome.corpus, outcome.model, outcome.candidates)
    np.testing.assert_array_equal(known.scored(outcome.model).scores, expected.scores)


def test_a_label_fits_again_only_if_it_may_part_identical_rows(orders):
    table = pd.concat([orders[0], orders[0].iloc[:1].assign(id=600)], ignore_index=True)
    outcome = mfdmatch.link(table).outcome
    with_other, with_copy = (
        relink(outcome, Labels(no_pairs(), np.array([[0, other]])), Options(), Stages()) for other in (1, 600)
    )
    assert with_other.teaching is outcome.teaching
    assert len(set(with_copy.clustering.cluster_of[with_copy.job.record_of_row[[0, 600]]])) == 2


def test_thousands_of_labels_teach_too(orders):
    table, customer = orders
    first, second = np.triu_indices(300, 1)
    same = customer[first] == customer[second]
    chosen = np.flatnonzero(same | (np.arange(len(same)) % 20 == 0))
    labels = [(int(first[at]), int(second[at]), "same" if same[at] else "different") for at in chosen]
    assert pairwise(mfdmatch.link(table, labels=labels).cluster_ids[300:], customer[300:]).f1 > 0.8


def test_taking_a_row_out_of_a_large_cluster_is_one_answer():
    data = people.generate(Shape(rows=400, cluster_size=40, distribution="fixed"), seed=2)
    rows = data.tables[0][data.entity == data.entity[0]].drop_duplicates(keep=False).index + 1
    result = mfdmatch.link(data.tables[0], labels=[(rows[0], other, "different") for other in rows[1:]])
    assert len(rows) > 15 and result.outcome.model.scorer.correction is None
