import numpy as np
import pyarrow as pa
import pytest

from mfdmatch.review.app import search
from mfdmatch.review.app.search import SearchIndex

ROWS = [
    ("7", "José Müller", "NC-800", "Łódź"),
    ("70", "Joseph Muller", "217 579 7", None),
    ("x", "東京電力株式会社", "2175792945", "Москва"),
    ("y", "", "o'neil@example.com", "תל אביב"),
]


def index_of(rows):
    ids, *columns = (pa.array(column, pa.large_string()) for column in zip(*rows, strict=True))
    return SearchIndex(ids, columns)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("muller jose", [0, 1]),
        ("lodz MÜL", [0]),
        ("nc800", [0]),
        ("800 nc-8", [0]),
        ("217-579", [1, 2]),
        ("電力 моск", [2]),
        ("@example oneil", [3]),
        ("אביב", [3]),
        ("jose москва", []),
        ("?!", []),
    ],
)
def test_words_in_any_order_and_spelling(query, rows):
    assert index_of(ROWS).find(query).rows.tolist() == rows


def test_an_id_comes_before_a_whole_word_and_that_before_a_beginning():
    assert [rows.tolist() for rows in index_of([*ROWS, ("z", "77", "", "")]).find("7")] == [[0], [0, 1], [0, 1, 4]]


def test_common_and_rare_words_agree_with_a_scan(monkeypatch):
    monkeypatch.setattr(search, "_COMMON", 8)
    random = np.random.default_rng(0)

    def words(count):
        return ["".join(random.choice(list("abc"), random.integers(1, 5))) for _ in range(count)]

    rows = [(str(row), " ".join(words(2)), *words(1)) for row in range(300)]
    index = index_of(rows)
    for query in (words(2) for _ in range(50)):
        wanted = [at for at, row in enumerate(rows) if all(f" {word}" in " ".join(row) for word in query)]
        assert index.find(" ".join(query)).rows.tolist() == wanted
