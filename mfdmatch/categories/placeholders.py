"""Spellings of "no answer": `N/A`, `-`, `null`."""

from collections.abc import Iterator, Sequence

from mfdmatch.categories.forms import SYNONYM, Column, Form, Proposal
from mfdmatch.categories.words import joined, words_of
from mfdmatch.columns.normalise import MARKERS

# These may each be an answer: no insurance, cause unknown, a date to be announced.
_ANSWERS = {"none", "nil", "nan", "nat"}
_EMPTY = {joined(words_of(marker)) for marker in MARKERS} & {"na", "null", "notapplicable", "undefined"}


class Placeholders:
    def __init__(self, column: Column) -> None:
        self.has_signs = any(form.key.strip("+ ") == "" != form.key.strip() for form in column.forms)
        self.among_numbers = 10 * sum(form.key[:1].isdigit() for form in column.forms) >= 9 * len(column.forms)
        self.forms = [form for form in column.forms if self._is_placeholder(form)]

    def _is_placeholder(self, form: Form) -> bool:
        if form.key.startswith(("-", "_", ".", "?")):
            return not form.key.strip("-_.? ") and not self.has_signs
        if form.key == "na":  # also Namibia, North America and sodium
            return "/" in form.text or self.among_numbers
        return form.key in _EMPTY or self.among_numbers and form.key in _ANSWERS

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        for form in forms if self.forms else ():
            if form is not self.forms[0] and self._is_placeholder(form):
                yield Proposal(form, self.forms[0], (SYNONYM,), "no answer")
