"""A rare phrase around a common value: `I work in marketing`, `Marketing department`.

Often the added words are the point (`Senior Engineer`, `Python, SQL`), so a phrase that adds anything is merged
only in open answers: a column in which people speak.
"""

import re
from collections.abc import Iterator, Sequence

from mfdmatch.categories.english import FUNCTION_WORDS, SORTS, SPOKEN
from mfdmatch.categories.forms import EXTRA, Column, Form, Proposal
from mfdmatch.categories.places import WELL_KNOWN, WORLD, places_named
from mfdmatch.categories.rewording import LIST, content, forms_by_content
from mfdmatch.categories.words import Words, joined, words_of

_COMMONER = 3  # times
_LONGEST_VALUE, _LONGEST_PHRASE = 6, 40  # words
_SPOKEN_SHARE = 0.02  # of the values
_MAIN_ANSWER = 0.01  # of the rows; a rarer value is in a sentence by chance
_CLAUSE_END = re.compile(r"[.,:;(!]\s|\s-+\s|--|\(")


def _schemes(words: Words) -> set[str]:
    return {place.scheme for place in places_named(words)} & set(WELL_KNOWN)


def _is_spoken(form: Form) -> bool:
    words = form.words[:-1]
    has_grade = "i" in words[1:] and len(words) < 4  # Clerk I Typist
    return len(words) > 1 and not has_grade and not SPOKEN.isdisjoint(words)


class Phrases:
    def __init__(self, column: Column) -> None:
        self.column, self.known = column, forms_by_content(column) if column.typed > 0 else {}
        self.seniority = {form: at for at, form in enumerate(dict.fromkeys(column.form_of.values()))}
        self.rows = {form: form.root.entity_rows for form in self.known.values()}
        self.is_open = sum(map(_is_spoken, column.forms)) >= max(2, _SPOKEN_SHARE * len(column.forms))

    def _is_main_answer(self, value: Form) -> bool:
        return _MAIN_ANSWER * self.column.rows <= self.rows[value]

    def _spans(self, form: Form, words: Words) -> Iterator[tuple[Form | None, int, int]]:
        """The values and states in a phrase, but none inside a longer one, as Virginia is in West Virginia."""
        covered = 0
        for start in range(len(words)):
            for stop in range(min(len(words), start + _LONGEST_VALUE), max(start, covered), -1):
                value = self.known.get(joined(words[start:stop]))
                if value and (value.root is form or self.rows[value] < _COMMONER * form.rows):
                    value = None
                if (schemes := _schemes(words[start:stop])) == {WORLD} and start:
                    covered = stop
                elif (value or schemes) and not (stop - start == 1 and words[start] in FUNCTION_WORDS | SORTS):
                    yield value, start, stop
                    covered = stop
                if covered == stop:
                    break

    def _proposal(self, form: Form, value: Form, before: Words, after: Words) -> Proposal | None:
        is_sorted = len(after) == 1 and after[0] in SORTS  # before a value, such a word tells which: Area Manager
        added = [word for word in before + (() if is_sorted else after) if word not in FUNCTION_WORDS]
        in_country = after in (("us",), ("usa",)) or _schemes(after) == {WORLD}
        is_list = bool(LIST.search(form.text.replace(",", "")))
        if in_country and not (before or is_list or _schemes(value.words)) and self.is_open:
            added = []
        if not added and (self.is_open or (is_sorted and not before)):
            return Proposal(form, value, (EXTRA,), "idle words")
        if not (self.is_open and self._is_main_answer(value)):
            return None
        clauses = [joined(content(words)) for words in map(words_of, _CLAUSE_END.split(form.text)) if words]
        is_set_off = joined(content(value.words)) in clauses
        is_sentence = len(form.words) > 3 and not FUNCTION_WORDS.isdisjoint(form.words)
        findings = {
            "a sentence": is_sentence,
            "set off": is_set_off,
            "a list": is_list and len(added) < 3,
            "a word before": bool(before) and before[-1] in added and not is_set_off,
            "a word after": bool(after) and after[0] in added and not is_set_off,
        }
        is_remark = is_sentence or (is_set_off and len(added) > 1)  # a word or two may make another answer: Trans male
        return Proposal(form, value, (EXTRA,), "phrase in open answers", findings, not is_remark)

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        for form in forms if self.known else ():
            words = content(form.words)
            if not 1 < len(words) <= _LONGEST_PHRASE or not (spans := list(self._spans(form, words))):
                continue
            value, start, stop = max(spans, key=lambda span: self.rows[span[0]] if span[0] else 0)
            if not value or stop - start == len(words) or value.marks != form.marks or places_named(form.words):
                continue
            others = [other for other, _, _ in spans if not other or other.root is not value.root]
            would_rename = self.seniority.get(form, len(self.seniority)) < self.seniority[value]
            if not would_rename and all(other and not self._is_main_answer(other) for other in others):
                yield from filter(None, [self._proposal(form, value, words[:start], words[stop:])])
