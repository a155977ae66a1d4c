"""In answers to an open question, a one-off phrase around a common answer is that answer.

Elsewhere the added words are the point (`Senior Engineer`), so the column must show what it is: typed freely, with
some sentences, and with a seventh of its rows in answers that nobody else gave. A model learns nothing from those.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mfdmatch.categories.english import ARTICLES, COMPASS, NEGATIONS, is_english
from mfdmatch.categories.extras import forms_by_content
from mfdmatch.categories.forms import EXTRA, Column, Form, Link
from mfdmatch.categories.places import WELL_KNOWN, WORLD, places_coded, places_named
from mfdmatch.categories.rewording import content
from mfdmatch.categories.words import Words, joined

_COMMON = 3  # rows
_LONGEST_ANSWER = 5  # words


def _is_open(column: Column) -> bool:
    one_offs = [form for form in column.roots() if form.entity_rows == 1]
    sentences = sum(len(form.words) > 4 and not ARTICLES.isdisjoint(form.words) for form in one_offs)
    return column.is_free and 7 * len(one_offs) >= column.rows and 20 * sentences >= len(one_offs) >= 20


def _names_state(words: Words) -> bool:
    return any(place.scheme in WELL_KNOWN and place.scheme != WORLD for place in places_named(words))


def _is_country(words: Words) -> bool:
    code = words[0] if len(words) == 1 and not is_english(words[0]) else ""
    named = places_named(words) | places_named((*words[:-1], words[-1] + "s")) | places_coded(code)
    return {place.scheme for place in named if place.scheme in WELL_KNOWN} == {WORLD}


def _is_direction(answer: Form) -> bool:
    """A word after a direction makes a name of its own: West End, Central Park."""
    return joined(content(answer.words)) in COMPASS | {"central", "middle"}


class OpenAnswers:
    def __init__(self, column: Column) -> None:
        self.known = forms_by_content(column) if _is_open(column) else {}
        self.rows = {form: form.root.entity_rows for form in self.known.values()}
        places = reversed(list(enumerate(column.form_of.values()))) if self.known else ()
        self.seniority = {form.root: place for place, form in places}  # of each entity's commonest value
        followed = defaultdict(set)
        for form in self.known.values():
            for answer, ending in self._endings(form):
                if self.rows[answer] >= _COMMON and not _is_direction(answer):
                    followed[ending].add(answer.root)
        # Endings that follow many answers and tell none apart, as in "... region".
        self.fillers = {ending for ending, answers in followed.items() if len(answers) > 2 and self._is_idle(ending)}

    def _is_idle(self, ending: Words) -> bool:
        answer = self.known.get(joined(ending))
        return len(ending) == 1 and not (answer and self.rows[answer] >= _COMMON or _names_state(ending))

    def _endings(self, form: Form) -> Iterator[tuple[Form, Words]]:
        words = content(form.words)
        for cut in range(max(1, len(words) - 3), len(words)):
            answer = self.known.get(joined(words[:cut]))
            if answer and answer.marks == form.marks and not places_named(form.words):
                yield answer, words[cut:]

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms if self.known else ():
            if link := self._link(form):
                # The commonest value names an entity, and `New York City` must not come to name New York.
                renames = self.seniority.get(form, math.inf) < self.seniority[link.target.root]
                yield link._replace(odds=0.0) if renames else link

    def _link(self, form: Form) -> Link | None:
        for answer, ending in reversed(list(self._endings(form))):
            if _is_country(ending) or ending in self.fillers and not _is_direction(answer):
                return Link(form, answer, (EXTRA,), 1.7)
        if form.entity_rows < _COMMON and NEGATIONS.isdisjoint(form.words) and (answers := self._within(form)):
            return Link(form, max(answers, key=self.rows.__getitem__), (EXTRA,), 1.2 if len(answers) == 1 else 0.9)
        return None

    def _within(self, form: Form) -> list[Form]:
        """The common answers in a form, but not those inside a longer name, as Virginia is in West Virginia."""
        words = content(form.words)[:60]
        answers, states, covered, named = [], [], 0, False
        for start in range(len(words)):
            for stop in range(min(len(words), start + _LONGEST_ANSWER), max(start, covered), -1):
                answer = self.known.get(joined(words[start:stop]))
                if answer and (answer.root is form or answer.marks != form.marks):
                    answer = None
                if _names_state(words[start:stop]):
                    named = True
                    states += [answer] if answer else []
                elif answer and self.rows[answer] >= _COMMON:
                    answers.append(answer)
                elif stop - start == 1 or not places_named(words[start:stop]):
                    continue
                covered = stop
                break
        return states if named else answers  # Southern Oregon is not the South
