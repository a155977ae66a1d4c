"""Run the matchers over a column, and keep them to place values that come later."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from rapidfuzz.distance import OSA

from mfdmatch.categories.aliases import Aliases
from mfdmatch.categories.canonical import canonical_value
from mfdmatch.categories.categorymap import CategoryMap, Merge
from mfdmatch.categories.confidence import confidence, shipped_weights
from mfdmatch.categories.extras import Suffixes
from mfdmatch.categories.forms import (
    ABBREVIATION,
    MERGE_ODDS,
    MISSPELLING,
    SUGGEST_ODDS,
    Column,
    Form,
    Link,
    Proposal,
    could_rival,
    surface_kinds,
)
from mfdmatch.categories.phrases import Phrases
from mfdmatch.categories.placeholders import Placeholders
from mfdmatch.categories.respelling import Respelling
from mfdmatch.categories.rewording import Rewording
from mfdmatch.categories.shortforms import PlaceNames, ShortForms

_CLEAR_LEAD = 1.0  # log odds by which the best entity must beat the next
_CLEAR_LEAD_OF_SHORT_FORM = 2.5  # more than counts alone can give


class Matcher(Protocol):
    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]: ...


class Witness(Protocol):
    """Evidence from outside the column. It makes links of its own, and weighs those of the matchers."""

    def links(self, forms: Sequence[Form]) -> Iterator[Link]: ...

    def weigh(self, link: Link) -> Link: ...


# Surest first: a form that one matcher has placed is not offered to the next.
TEXT_MATCHERS: Sequence[Callable[[Column], Matcher]] = (
    Placeholders, Rewording, PlaceNames, Respelling, ShortForms, Suffixes, Phrases,
)  # fmt: skip


def _by_source(links: Iterable[Link]) -> list[list[Link]]:
    grouped = defaultdict(list)
    for link in links:
        if link.odds >= SUGGEST_ODDS:
            grouped[link.source].append(link)
    return sorted(grouped.values(), key=lambda links: links[0].source.rank)


def _is_nearer(link: Link, other: Link) -> bool:
    """Whether a misspelling is fewer edits from one target than from another that is no commoner."""
    if not link.kinds == other.kinds == (MISSPELLING,) or link.target.entity_rows < other.target.entity_rows:
        return False
    return OSA.distance(link.source.key, link.target.key) < OSA.distance(other.source.key, other.target.key)


def _choose(links: list[Link]) -> Link | None:
    """The best of a form's links. If another entity fits about as well, it is only a suggestion."""
    links = [link for link in links if link.target.root is not link.source.root]
    if not links:
        return None
    links = [link for link in links if not any(_is_nearer(other, link) for other in links)]
    top = max(link.odds for link in links)
    short = links[0].source if all(link.kinds[0] == ABBREVIATION for link in links) else None
    close = [link for link in links if link.odds > top - (_CLEAR_LEAD_OF_SHORT_FORM if short else _CLEAR_LEAD)]
    best = min(close, key=lambda link: (-link.target.root.entity_rows, -link.odds, link.target.rank))
    entity = best.target.root
    rivals = {link.target.root for link in close} - {entity}
    if any(could_rival(rival, entity, short) for rival in rivals):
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
        odds: Callable[[Proposal, float], float] | None = None,
    ) -> None:
        self.column = Column({value: count for value, count in counts.items() if isinstance(value, str)})
        self.odds, self.aliases = odds or shipped_weights(), Aliases(self.column, aliases)
        self.doubts: dict[Form, Link] = {}
        self.matchers: list[Matcher] = []
        heard = [make(self.column) for make in witnesses]
        self._settle(self.aliases.links, [])  # nothing overrules an alias
        for make in matchers:
            self.matchers.append(make(self.column))
            self._settle(partial(self._links, self.matchers[-1]), heard)
        for witness in heard:
            self._settle(witness.links, [other for other in heard if other is not witness])
        members = defaultdict(list)
        for form in dict.fromkeys(self.column.form_of.values()):  # from the commonest value down
            members[form.root].append(form)
        self.canonical = {root: canonical_value(forms) for root, forms in members.items()}
        self.map = CategoryMap(counts, list(self._merges()), list(self._suggestions()))

    def _links(self, matcher: Matcher, forms: Sequence[Form]) -> Iterator[Link]:
        typed = self.column.typed
        for found in matcher.proposals(forms):
            odds = self.odds(found, typed)
            yield Link(found.source, found.target, found.kinds, min(odds, 0.0) if found.is_doubtful else odds)

    def _settle(self, find: Callable[[Sequence[Form]], Iterator[Link]], witnesses: list[Witness]) -> None:
        links = find([form for form in self.column.roots() if form.words])
        for witness in witnesses:
            links = map(witness.weigh, links)
        for link in filter(None, map(_choose, _by_source(links))):
            if link.odds >= MERGE_ODDS:
                link.target.root.entity_rows += link.source.entity_rows
                link.source.link = link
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
        for matcher in (None, *self.matchers):
            links = self._links(matcher, strangers) if matcher else self.aliases.links(strangers)
            for link in map(_choose, _by_source(links)):
                if link and link.odds >= MERGE_ODDS:
                    placed[link.source.text] = link.target
            strangers = [form for form in strangers if form.text not in placed]
        return {text: self.canonical[form.root] for text, form in placed.items()}
