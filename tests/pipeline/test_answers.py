import numpy as np
import pandas as pd
import pytest
from faker import Faker

import mfdmatch
from datasets import people
from datasets.shape import Shape
from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation.metrics import pairwise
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
