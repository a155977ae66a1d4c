import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from mfdmatch._native import kernel
from mfdmatch.columns.distinct import strings_of
from mfdmatch.columns.edits import LONGEST, edit_distance, new_scratch
from mfdmatch.comparing.alignment import Bitmaps, Letters, edit_similarity, jaccard

SCRATCH = new_scratch()
seeded = settings(max_examples=300, deadline=None, derandomize=True, database=None)
# Few letters give near matches; many give bitmaps of several blocks. Sizes cross the 64 characters of a machine word.
texts = st.sampled_from(["ab", "abcdeпривет北京語🙂𝒳", st.characters(codec="utf-8")]).flatmap(
    lambda alphabet: st.lists(
        st.sampled_from([0, 1, 5, 60, 64, 125, 190]).flatmap(lambda n: st.text(alphabet, min_size=n, max_size=n + 8)),
        min_size=2,
        max_size=3,
    )
)


@kernel
def measure(letters, bitmaps, a, b, scratch, out):
    points, starts = letters.points, letters.starts
    out[0] = edit_distance(points[starts[a] : starts[a + 1]], points[starts[b] : starts[b + 1]], scratch)
    out[1], out[2] = edit_similarity(letters, a, b, scratch), jaccard(bitmaps, a, b)


def measured(values):
    """The edit distance, edit similarity and Jaccard similarity of the last two values."""
    letters, out = Letters.of(strings_of(values)), np.empty(3)
    measure(letters, Bitmaps.of(letters), len(values) - 2, len(values) - 1, SCRATCH, out)
    return out.tolist()


def test_the_papers_bitmaps():
    assert measured(["page", "paper", "pepper"])[2] == 2 / 6
    assert measured(["pepper", "paper", "page"])[2] == 1 / 6


@seeded
@given(texts)
@example(["x" * LONGEST, "y" + "x" * (LONGEST - 2)])
def test_edits_agree_with_rapidfuzz(values):
    a, b = values[-2:]
    distance, similarity, _ = measured(values)
    assert distance == Levenshtein.distance(a, b)
    assert abs(similarity - Levenshtein.normalized_similarity(a, b)) < 1e-12


@seeded
@given(texts, st.integers(0, 200), st.integers(0, 3), st.text("aя北", max_size=3))
def test_a_few_edits_in_a_long_text_agree_with_rapidfuzz(values, at, removed, inserted):
    a = values[0]
    b = a[:at] + inserted + a[at + removed :]
    assert measured([a, b])[0] == Levenshtein.distance(a, b)


@seeded
@given(texts)
def test_jaccard_agrees_with_sets(values):
    a, b = ({text[at : at + 2] for at in range(len(text) - 1)} for text in values[-2:])
    assert measured(values)[2] == len(a & b) / max(len(a | b), 1)
