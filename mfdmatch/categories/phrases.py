"""A rare phrase around a common value: `I work in marketing`, `Coffee, always`.

Often the added words are the point (`Senior Engineer`, `Python, SQL`), so this holds only for open answers: a typed
column in which people speak. The more they wrap its answers in sentences, the less an added word means.
"""

import math
from collections.abc import Iterator, Sequence

from mfdmatch.categories.english import FUNCTION_WORDS, SORTS, SPOKEN, content_key
from mfdmatch.categories.forms import EXTRA, Column, Form, Link
from mfdmatch.categories.places import WORLD, is_well_known, place_at_end, places_named
from mfdmatch.categories.words import Words

_LONGEST_VALUE, _LONGEST_PHRASE = 6, 40  # words
_SPOKEN_SHARE = 0.02  # of the values
_MAIN_ANSWER = 0.01  # of the rows; a rarer value is in a sentence by chance
_RARE = 3  # rows; a phrase that more people give is an answer of its own
_CHATTY = 10  # sentences around answers; with fewer, a word or two may make another answer: Trans male
_IDLE = FUNCTION_WORDS | SORTS


def _is_spoken(form: Form) -> bool:
    words = form.words[:-1]
    has_grade = "i" in words[1:] and len(words) < 4  # Clerk I Typist
    return len(words) > 1 and not has_grade and not SPOKEN.isdisjoint(words)


def _is_sentence(form: Form) -> bool:
    return _is_spoken(form) or (len(form.words) > 3 and not FUNCTION_WORDS.isdisjoint(form.words))


class Phrases:
    def __init__(self, column: Column) -> None:
        self.column, spoken = column, sum(map(_is_spoken, column.forms))
        self.is_open = column.typed > 0 and spoken >= max(2, _SPOKEN_SHARE * len(column.forms))
        self.main = {form for form in column.roots() if form.entity_rows >= _MAIN_ANSWER * column.rows}
        self.sentences = sum(_is_sentence(form) for form in column.roots() if self._split(form))

    def _value(self, words: Words, phrase: Form) -> Form | None:
        value = None if _IDLE.issuperset(words) else self.column.by_content.get(content_key(words))
        return value.root if value and self.column.outnumbers(value, phrase) else None

    def _parts(self, phrase: Form, words: Words) -> Iterator[tuple[Words, Form | None]]:
        """The longest values and places in a phrase, so that West Virginia is not Virginia; and its other words."""
        while words:
            starts = (words[:size] for size in range(_LONGEST_VALUE, 1, -1))
            part = next((own for own in starts if self._value(own, phrase) or is_well_known(own)), words[:1])
            yield part, self._value(part, phrase)
            words = words[len(part) :]

    def _split(self, form: Form) -> tuple[Form, bool] | None:
        """The one answer in a phrase, and whether the other words say anything."""
        if not self.is_open or not 1 < len(form.words) <= _LONGEST_PHRASE or places_named(form.words):
            return None
        size, place = place_at_end(form.words) or (0, None)
        parts = dict(self._parts(form, form.words[: len(form.words) - size]))
        answer = max(filter(None, parts.values()), key=lambda value: value.entity_rows, default=None)
        if not answer or answer.marks != form.marks or place and (place.scheme != WORLD or is_well_known(answer.words)):
            return None
        others = [part for part, value in parts.items() if value is not answer and not FUNCTION_WORDS.issuperset(part)]
        if not others or (others == [form.words[-1:]] and form.words[-1] in SORTS):
            return answer, False
        has_another = any(is_well_known(part) or parts[part] in self.main for part in others)
        return (answer, True) if answer in self.main and form.entity_rows <= _RARE and not has_another else None

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms:
            answer, says_more = self._split(form) or (None, False)
            if answer and says_more:
                findings = {"a sentence": _is_sentence(form), "sentences in the column": math.log1p(self.sentences)}
                is_doubtful = not _is_sentence(form) and self.sentences < _CHATTY
                yield Link(form, answer, (EXTRA,), "phrase", findings, is_doubtful)
            elif answer:
                yield Link(form, answer, (EXTRA,), "idle words")
