import numpy as np
import pandas as pd
import pytest

import mfdmatch
from mfdmatch.comparing.vector import CHOICES, CLOSENESS, FIRMEST_LEFT, OPTIONAL
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.tables import read_table


def corpus_of(values, kind):
    rows = Rows([read_table(pd.DataFrame({"x": values}))], [None])
    return Corpus(prepare(rows, parse_rules(f"column x: {kind}"), Labels.none()))


def findings(corpus, *pairs):
    return corpus.comparer([]).compare(corpus.job.record_of_row[np.array(pairs)]).findings[:, 0]


@pytest.mark.parametrize(
    ("meaning", "one", "other", "expected"),
    [
        ("address", "14A High Street", "Flat A, 14 High St.", {"terms": "only light ones left", "numbers": "same"}),
        ("address", "14A Hill Road", "14C Hill Rd", {"terms": "one replaced", "marks": "letters differ"}),
        ("address", "3 Elm Ave Apt 15", "3 Elm Ave Apt 16", {"numbers": "differ in one place"}),
        ("organisation", "丸大中和株式会社", "丸大中和", {"terms": "only light ones left"}),
        ("organisation", "Hale Dental S.A.", "Hale Roofing, Inc", {"terms": "one replaced"}),
        ("organisation", "Bank of New York", "BNY Ltd", {"marks": "acronym"}),
        ("product", "Okami VB-155 Card 64GB", "Okami Card VB155 64 GB", {"terms": "reordered", "codes": "same"}),
        ("product", "Sony ln46a860 tv", "sony tv LN46A850", {"codes": "differ slightly"}),
        ("product", "Sony ln46a860 tv", "sony tv LN46A860A1F", {"codes": "one within the other"}),
        ("title", "Rocky II", "Rocky", {"terms": "left on one side", "numbers": "on one side"}),
        ("identifier", "A-", "A", {"marks": "letters differ"}),
        ("full name", "William Lee", "Bill Lee", {"terms": "same", "marks": "nickname"}),
        ("full name", "William Lee Jr", "William Lee", {"marks": "generation on one side"}),
        ("full name", "Lee, J.", "John Lee", {"terms": "reordered", "marks": "abbreviated"}),
        ("full name", "Eric Olsen", "Nora Quist", {"terms": "none shared"}),
        ("number", "2.587", "2.59", {"numbers": "one is rounded"}),
        ("number", "2.587", "2.61", {"terms": "a gap", "numbers": None}),
    ],
)
def test_what_is_found_either_way_round(meaning, one, other, expected):
    for found in findings(corpus_of([one, other], meaning), (0, 1), (1, 0)):
        named = {name: [None, *values][code] for (name, values), code in zip(CHOICES.items(), found, strict=False)}
        assert named | expected == named


def test_a_gap_is_judged_against_the_neighbours_gaps():
    corpus = corpus_of([str(1000.0 * at) for at in range(200)] + ["5000.5"], "number")
    tiny, usual, wide = findings(corpus, (5, 200), (5, 6), (5, 150))[:, CLOSENESS]
    assert tiny > usual > wide


def test_a_term_that_is_often_left_over_is_known_to_be_optional():
    towns = [f"{a}{b}ville" for a in "bcdfgh" for b in "aeiou"]
    corpus = corpus_of([name for town in towns for name in (f"{town} north", f"{town} north airport", town)], "label")
    corpus.learn_habits([], corpus.job.record_of_row.reshape(-1, 3)[:, :2].copy())
    airport, north = findings(corpus, (0, 1), (0, 2))
    assert airport[OPTIONAL] > 200 > north[OPTIONAL] and airport[FIRMEST_LEFT + 1] < north[FIRMEST_LEFT + 1]


@pytest.mark.parametrize(
    ("header", "one", "other", "words"),
    [
        ("first_name", "Eric", "Nora", "given names differ: Eric, Nora"),
        ("company", "Hale Dental", "Hale Dental GmbH", "only the legal form differs"),
        ("company", "Hale Dental", "Hale Roofing", "words differ: Dental, Roofing"),
        ("last_name", "Lee Jr", "Lee", "generations differ: Jr, none"),
    ],
)
def test_explain_says_it_in_words(header, one, other, words):
    assert words in mfdmatch.link(pd.DataFrame({header: [one, other], "city": ["Oslo", "Oslo"]})).explain(1, 2)
