"""Run the matchers over a column, and keep them to place values that come later."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, Protocol

from mfdmatch.categories.aliases import alias_targets
from mfdmatch.categories.canonical import canonical_value, corrects
from mfdmatch.categories.categorymap import CategoryMap, Merge
from mfdmatch.categories.confidence import MERGE_ODDS, SUGGEST_ODDS, confidence, log_odds
from mfdmatch.categories.extras import Suffixes
from mfdmatch.categories.forms import Column, Form, Link, surface_kinds
from mfdmatch.categories.phrases import Phrases
from mfdmatch.categories.respelling import Respelling
from mfdmatch.categories.rewording import Rewording
from mfdmatch.categories.shortforms import PlaceNames, ShortForms

_CLEAR_LEAD = 1.0  # log odds by which the best entity must beat the next
_DWARFS = 20  # times; a rival so much rarer does not matter
_CERTAIN = 10.0
Finder = Callable[[Sequence[Form]], Iterator[Link]]


class Matcher(Protocol):
    def links(self, forms: Sequence[Form]) -> Iterator[Link]: ...


class Witness(Matcher, Protocol):
    """Evidence from outside the column. Its own links come weighed, and it weighs those of the matchers."""

    def weigh(self, link: Link) -> Link: ...


Makers = Sequence[Callable[[Column], Matcher]]
# Surest first: a form that one matcher has placed is not offered to the next.
TEXT_MATCHERS: Makers = (Rewording, PlaceNames, Respelling, ShortForms, Suffixes, Phrases)


def _chosen(links: Iterable[Link]) -> Iterator[Link]:
    """A link for each form that has any, from the commonest form down."""
    likely = sorted((link for link in links if link.odds >= SUGGEST_ODDS), key=lambda link: link.source.rank)
    for form, own in groupby(likely, key=lambda link: link.source):
        if outward := [link for link in own if link.target.root is not form]:
            yield _choose(outward)


def _choose(links: list[Link]) -> Link:
    """The best of a form's links. If another entity fits about as well, it is only a suggestion."""
    top = max(link.odds for link in links)
    close = [link for link in links if link.odds > top - _CLEAR_LEAD]
    best = min(close, key=lambda link: (-link.target.root.entity_rows, -link.odds, link.target.rank))
    rivals = {link.target.root for link in close} - {best.target.root}
    is_rivalled = any(_DWARFS * rival.entity_rows >= best.target.root.entity_rows for rival in rivals)
    return best._replace(odds=min(best.odds, 0.0)) if is_rivalled else best


def _links_up(form: Form) -> list[Link]:
    return [form.link, *_links_up(form.link.target)] if form.link else []


class Entities:
    """The entities of one column. Keys of `counts` that are not text take no part."""

    def __init__(
        self,
        counts: Mapping[Any, int],
        aliases: Iterable[Iterable[str]] = (),
        witnesses: Sequence[Callable[[Column], Witness]] = (),
        matchers: Makers = TEXT_MATCHERS,
        odds: Callable[[Link, float], float] = log_odds,
    ) -> None:
        self.column = Column({value: count for value, count in counts.items() if isinstance(value, str)})
        self.odds, self.aliases = odds, alias_targets(self.column, aliases)
        self.doubts: dict[Form, Link] = {}
        self.finders: list[Finder] = [self._aliased]
        heard = [make(self.column) for make in witnesses]
        self._settle(self._aliased, [])  # nothing overrules an alias
        for make in matchers:
            self.finders.append(partial(self._weighed, make(self.column)))
            self._settle(self.finders[-1], heard)
        for witness in heard:
            self._settle(witness.links, [other for other in heard if other is not witness])
        members = defaultdict(list)
        for form in dict.fromkeys(self.column.form_of.values()):  # from the commonest value down
            members[form.root].append(form)
        self.canonical = {root: canonical_value(forms) for root, forms in members.items()}
        self.map = CategoryMap(counts, list(self._merges()), list(self._suggestions()))

    def _aliased(self, forms: Sequence[Form]) -> Iterator[Link]:
        return (Link(form, to, ("alias",), odds=_CERTAIN) for form in forms if (to := self.aliases.get(form.key)))

    def _weighed(self, matcher: Matcher, forms: Sequence[Form]) -> Iterator[Link]:
        typed = self.column.typed
        for found in matcher.links(forms):
            odds = self.odds(found, typed)
            yield found._replace(odds=min(odds, 0.0) if found.is_doubtful else odds)

    def _settle(self, find: Finder, witnesses: list[Witness]) -> None:
        links = find([form for form in self.column.roots() if form.words])
        for witness in witnesses:
            links = map(witness.weigh, links)
        for link in _chosen(links):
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
            odds = min((link.odds for link in between), default=_CERTAIN)
            yield Merge(value, canonical, ", ".join(dict.fromkeys(kinds)), confidence(odds))

    def _suggestions(self) -> Iterator[Merge]:
        for form, link in self.doubts.items():
            if not form.link and (other := link.target.root) is not form:
                wrong, right = (other, form) if corrects(form, other) else (form, other)
                yield Merge(self.canonical[wrong], self.canonical[right], ", ".join(link.kinds), confidence(link.odds))

    def place(self, texts: Iterable[str]) -> dict[str, str]:
        """The canonical value of each text that has one. Nothing is learned, so no text affects another."""
        placed: dict[str, Form] = {}
        strangers: list[Form] = []
        for text in texts:
            form = self.column.form_of.get(text) or self.column.read(text)
            if form.key in self.column.by_key:
                placed[text] = self.column.by_key[form.key]
            elif form.words:
                form.rows, form.entity_rows, form.rank = 1, 1, len(self.column.forms) + len(strangers)
                strangers.append(form)
        for find in self.finders:
            placed |= {link.source.text: link.target for link in _chosen(find(strangers)) if link.odds >= MERGE_ODDS}
            strangers = [form for form in strangers if form.text not in placed]
        return {text: self.canonical[form.root] for text, form in placed.items()}
