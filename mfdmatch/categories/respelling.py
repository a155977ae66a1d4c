"""Forms that line up word by word, apart from misspellings, abbreviations and small words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from mfdmatch.categories.alignment import Runs, aligned
from mfdmatch.categories.canonical import corrects, is_better_spelt
from mfdmatch.categories.changes import INITIALS, REAL_WORD, SLIP, changes_in
from mfdmatch.categories.english import content
from mfdmatch.categories.forms import MISSPELLING, ORDERING, Column, Form, Link, rarity
from mfdmatch.categories.neighbours import Neighbours
from mfdmatch.categories.places import are_different_places
from mfdmatch.categories.rewording import bag_of
from mfdmatch.categories.words import Words

_FAR_COMMONER = 8
_STRAY = 150  # one real word for another (Mail, Male) shows only among so many rows, mistyped in other ways too
_WEAKNESS = {REAL_WORD: 4, INITIALS: 3, SLIP: 2, "short word": 1}


def _words(form: Form, target: Form) -> tuple[Words, Words]:
    if (form.text + target.text).isalpha():  # PowrPoint is one word
        return (form.key,), (target.key,)
    return content(form.words), content(target.words)


def _explain(form: Form, target: Form, runs: Runs, is_reordered: bool) -> Link | None:
    """A pair is judged by the weakest of its changes."""
    in_phrase, texts = min(map(len, _words(form, target))) > 1, f"{form.text} {target.text}"
    if is_corrected := corrects(form, target):
        runs = [(common, rare) for rare, common in runs]
    found = [change for rare, common in runs for change in changes_in(rare, common, in_phrase, texts)]
    changes = sorted(filter(None, found), key=lambda change: -_WEAKNESS.get(change.pattern, 0))
    if not changes or len(changes) < len(found) or (is_reordered and not bag_of(form)):
        return None
    if any(are_different_places(*sides) for sides in [(form.words, target.words), *runs]):
        return None
    kinds = (*dict.fromkeys(change.kind for change in changes), *[ORDERING] * is_reordered)
    is_misnamed = MISSPELLING in kinds and is_better_spelt(form, target) and not is_corrected
    return Link(form, target, kinds, changes[0].pattern, changes[0].findings, is_misnamed)


def _is_crowded(slips: list[Link]) -> bool:
    """Whether well-used values often lie one slip apart, as first names do, with no far commoner source."""
    sources = {slip.source for slip in slips}
    explained = {slip.source for slip in slips if slip.target.rows >= _FAR_COMMONER * slip.source.rows}
    return sum(form.rows > 2 for form in sources - explained) > 2 + len(sources) / 20


def _is_plain_slip(slip: Link) -> bool:
    """One edit makes a non-word of a far commoner value, or of a long word."""
    if slip.findings["more edits"] or slip.findings["the rarer is a word"]:
        return False
    is_long_word = slip.findings["the commoner is a word"] and slip.findings["length"] >= 1
    return bool(is_long_word) or slip.target.rows >= 2 * _FAR_COMMONER * slip.source.rows


def _differing(found: Link) -> frozenset[str]:
    return frozenset(content(found.source.words)) ^ frozenset(content(found.target.words))


class Respelling:
    def __init__(self, column: Column) -> None:
        self.column, self.neighbours = column, Neighbours(column.forms)
        self.found = self._find(column.roots())
        slips = [found for found in self.found if found.pattern == SLIP]
        self.is_crowded = _is_crowded(slips)
        plain = [slip for slip in slips if not self.is_crowded and _is_plain_slip(slip)]
        self.mistyped = {slip.target for slip in plain}
        self.initials = Counter(_differing(found) for found in self.found if found.pattern == INITIALS)
        column.slips += len({slip.source for slip in plain})

    def _find(self, forms: Sequence[Form]) -> list[Link]:
        pairs = [(form, target) for form, target in self.neighbours.pairs(forms) if form.marks == target.marks]
        lined_up = zip(pairs, aligned([_words(*pair) for pair in pairs]), strict=True)
        found = [own for pair, alignment in lined_up if alignment and (own := _explain(*pair, *alignment))]
        edits = [OSA.distance(own.source.key, own.target.key) if own.pattern == SLIP else 0 for own in found]
        near = {own.source for own, count in zip(found, edits, strict=True) if count == 1}
        return [own for own, count in zip(found, edits, strict=True) if count < 2 or own.source not in near]

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        are_ours = bool(forms) and forms[0].key in self.column.by_key
        for found in self.found if are_ours else self._find(forms):
            form, target = found.source, found.target
            if found.pattern == INITIALS:  # letters fit by chance, unless they stand for the same words twice
                yield found._replace(is_doubtful=self.initials[_differing(found)] < 2)
            elif found.pattern == SLIP and self.is_crowded and rarity(form, target) < 1 and not _is_plain_slip(found):
                yield found._replace(is_doubtful=True)  # in a crowd of like names, only counts can tell a slip
            elif found.pattern != REAL_WORD or (target in self.mistyped and target.entity_rows >= _STRAY * form.rows):
                yield found
