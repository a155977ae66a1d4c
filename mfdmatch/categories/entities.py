"""Run the matchers over a column, and keep them to place values that come later."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from mfdmatch.categories.aliases import Aliases
from mfdmatch.categories.categorymap import CategoryMap, Merge
from mfdmatch.categories.extras import Suffixes
from mfdmatch.categories.forms import (
    ABBREVIATION,
    MERGE_ODDS,
    SPECIAL,
    SUGGEST_ODDS,
    Column,
    Form,
    Link,
    confidence,
    surface_kinds,
)
from mfdmatch.categories.openanswers import OpenAnswers
from mfdmatch.categories.placeholders import Placeholders
from mfdmatch.categories.respelling import Respelling
from mfdmatch.categories.rewording import Rewording
from mfdmatch.categories.shortforms import PlaceNames, ShortForms

_CLEAR_LEAD = 1.0  # log odds by which the best entity must beat the next
_DWARFS = 20  # or else, how many times commoner it must be


class Matcher(Protocol):
    def links(self, forms: Sequence[Form]) -> Iterator[Link]: ...


class Witness(Matcher, Protocol):
    """Evidence from outside the column. It proposes links of its own, and weighs those of the matchers."""

    def weigh(self, link: Link) -> Link: ...


# Surest first: a form that one matcher has placed is not offered to the next.
TEXT_MATCHERS: Sequence[Callable[[Column], Matcher]] = (
    Placeholders, Rewording, PlaceNames, Respelling, ShortForms, Suffixes, OpenAnswers,
)  # fmt: skip


def _by_source(links: Iterable[Link]) -> list[list[Link]]:
    grouped = defaultdict(list)
    for link in links:
        if link.odds >= SUGGEST_ODDS:
            grouped[link.source].append(link)
    return sorted(grouped.values(), key=lambda links: links[0].source.rank)


def _choose(links: list[Link]) -> Link | None:
    """The best of a form's links. If another entity fits about as well, it is only a suggestion."""
    links = [link for link in links if link.target.root is not link.source.root]
    if not links:
        return None
    top = max(link.odds for link in links)
    close = [link for link in links if link.odds > top - _CLEAR_LEAD]
    best = min(close, key=lambda link: (-link.target.root.entity_rows, -link.odds, link.target.rank))
    entity = best.target.root
    rivals = {link.target.root for link in close} - {entity}
    negligible = entity.entity_rows / _DWARFS
    if ABBREVIATION in best.kinds:  # CA may stand for a Canada that is spelt out only once
        negligible = min(negligible, best.source.entity_rows / 3)
    if any(rival.entity_rows >= negligible for rival in rivals):
        return best._replace(odds=min(best.odds, 0.0))
    return best


def _links_up(form: Form) -> list[Link]:
    return [form.link, *_links_up(form.link.target)] if form.link else []


class Entities:
    """The entities of one column. Keys of `counts` that are not text take no part."""

    def __init__(
        self,
        counts: Mapping[Any, int],
        aliases: Iterable[Iterable[str]] = (),
        witnesses: Sequence[Callable[[Column], Witness]] = (),
        matchers: Sequence[Callable[[Column], Matcher]] = TEXT_MATCHERS,
    ) -> None:
        self.column = Column({value: count for value, count in counts.items() if isinstance(value, str)})
        self.doubts: dict[Form, Link] = {}
        self.matchers: list[Matcher] = [Aliases(self.column, aliases)]
        heard = [make(self.column) for make in witnesses]
        self._settle(self.matchers[0], [])  # nothing overrules an alias
        for make in matchers:
            self.matchers.append(make(self.column))
            self._settle(self.matchers[-1], heard)
        for witness in heard:
            self._settle(witness, [other for other in heard if other is not witness])
        # `form_of` runs from the commonest value down, with ties in code-point order.
        self.canonical = {form.root: value for value, form in reversed(self.column.form_of.items())}
        self.map = CategoryMap(counts, list(self._merges()), list(self._suggestions()))

    def _settle(self, matcher: Matcher, witnesses: list[Witness]) -> None:
        links = matcher.links([form for form in self.column.roots() if form.words])
        for witness in witnesses:
            links = map(witness.weigh, links)
        for link in filter(None, map(_choose, _by_source(links))):
            if link.odds >= MERGE_ODDS:
                link.target.root.entity_rows += link.source.entity_rows
                link.source.link = link
                self.column.slips += link.kinds == (SPECIAL,)
            elif link.source not in self.doubts or link.odds > self.doubts[link.source].odds:
                self.doubts[link.source] = link

    def _merges(self) -> Iterator[Merge]:
        for value, form in self.column.form_of.items():
            if (canonical := self.canonical[form.root]) == value:
                continue
            ours, theirs = _links_up(form), _links_up(self.column.form_of[canonical])
            between = [link for link in ours + theirs if (link in ours) != (link in theirs)]
            kinds = [kind for link in between for kind in link.kinds] or surface_kinds(value, canonical)
            odds = min((link.odds for link in between), default=5.0)
            yield Merge(value, canonical, ", ".join(dict.fromkeys(kinds)), confidence(odds))

    def _suggestions(self) -> Iterator[Merge]:
        for form, link in self.doubts.items():
            if not form.link and link.target.root is not form:
                canonical = self.canonical[link.target.root]
                yield Merge(self.canonical[form], canonical, ", ".join(link.kinds), confidence(link.odds))

    def place(self, texts: Iterable[str]) -> dict[str, str]:
        """The canonical value of each text that has one. Nothing is learned, so no text affects another."""
        placed: dict[str, Form] = {}
        strangers = []
        for text in texts:
            form = self.column.form_of.get(text) or self.column.read(text)
            if form.key in self.column.by_key:
                placed[text] = self.column.by_key[form.key]
            elif form.words:
                form.rows, form.entity_rows, form.rank = 1, 1, len(self.column.forms)
                strangers.append(form)
        for matcher in self.matchers:
            for link in map(_choose, _by_source(matcher.links(strangers))):
                if link and link.odds >= MERGE_ODDS:
                    placed[link.source.text] = link.target
            strangers = [form for form in strangers if form.text not in placed]
        return {text: self.canonical[form.root] for text, form in placed.items()}
