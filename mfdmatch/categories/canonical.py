"""Choose the value that names an entity: the commonest, unless that is a misspelling of another."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from mfdmatch.categories.english import is_english
from mfdmatch.categories.forms import Form
from mfdmatch.categories.places import is_place

_DWARFS = 20  # so much commoner than a word, a non-word is likelier a name: Flickr
_SHORTEST = 5  # a slip in a shorter word often makes another word


def _unknown_words(form: Form) -> int:
    return 0 if is_place(form.words) else sum(not is_english(word) for word in form.words)


def is_better_spelt(form: Form, other: Form) -> bool:
    is_near = len(other.key) > 3 and 0 < OSA.distance(form.key, other.key, score_cutoff=2) <= 2
    return is_near and _unknown_words(form) < _unknown_words(other)


def corrects(form: Form, commoner: Form) -> bool:
    allowance = _DWARFS if len(form.key) >= _SHORTEST else 1
    return is_better_spelt(form, commoner) and (allowance * form.rows >= commoner.rows or is_place(form.words))


def canonical_value(forms: Sequence[Form]) -> str:
    """`forms` are an entity's, in the order of their commonest values."""
    return next((form for form in forms[1:] if corrects(form, forms[0])), forms[0]).text
