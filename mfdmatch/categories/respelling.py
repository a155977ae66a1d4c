"""Forms that line up word by word, apart from misspellings, abbreviations and small words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rapidfuzz.distance import OSA

from mfdmatch.categories.alignment import Runs, aligned
from mfdmatch.categories.canonical import corrects, is_better_spelt
from mfdmatch.categories.changes import DOING, INITIALS, REAL_WORD, SLIP, changes_in
from mfdmatch.categories.forms import MISSPELLING, ORDERING, Column, Form, Proposal, rarity
from mfdmatch.categories.neighbours import Neighbours
from mfdmatch.categories.places import are_different_places, are_different_towns
from mfdmatch.categories.rewording import bag_of, content
from mfdmatch.categories.words import Words

_COMMONEST = 200
_FAR_COMMONER = 8
_WEAKEST_FIRST = (REAL_WORD, INITIALS, DOING, SLIP, "short word", "ending", "small word")


def _weakness(pattern: str) -> int:
    return _WEAKEST_FIRST.index(pattern) if pattern in _WEAKEST_FIRST else len(_WEAKEST_FIRST)


def _explain(form: Form, target: Form, runs: Runs, is_reordered: bool) -> Proposal | None:
    """A pair is judged by the weakest of its changes."""
    one, other = content(form.words), content(target.words)
    in_phrase, texts = min(len(one), len(other)) > 1, f"{form.text} {target.text}".lower()
    if is_corrected := corrects(form, target):
        runs = [(common, rare) for rare, common in runs]
    found = [change for rare, common in runs for change in changes_in(rare, common, in_phrase, texts)]
    is_humped = form.text.isalpha() and target.text.isalpha()  # PowrPoint is one word
    if len(one) + len(other) > 2 and (is_humped or len(one) != len(other) and not all(found)):
        ours, theirs = ((form.key,), (target.key,)) if is_humped else _without_shared_ends(one, other)
        if all(whole := changes_in(ours, theirs, in_phrase and not is_humped, texts)):
            found, is_reordered = whole, False
    changes = sorted(filter(None, found), key=lambda change: _weakness(change.pattern))
    if not changes or len(changes) < len(found) or (is_reordered and not bag_of(form)):
        return None
    if any(are_different_places(*sides) for sides in [(form.words, target.words), *runs]):
        return None
    kinds = (*dict.fromkeys(change.kind for change in changes), *[ORDERING] * is_reordered)
    findings = changes[0].findings | {"more changes": len(changes) - 1 + is_reordered}
    is_misnamed = MISSPELLING in kinds and is_better_spelt(form, target) and not is_corrected
    is_doubtful = is_misnamed or changes[0].pattern == DOING or are_different_towns(form.words, target.words)
    return Proposal(form, target, kinds, changes[0].pattern, findings, is_doubtful)


def _without_shared_ends(one: Words, other: Words) -> tuple[Words, Words]:
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _is_satellite(form: Form, commonest: Sequence[Form]) -> bool:
    """Whether a far commoner value is one slip from this one, or starts with it."""
    far_commoner = takewhile(lambda other: other.rows >= _FAR_COMMONER * form.rows, commonest)
    return any(
        other.key.startswith(form.key) or OSA.distance(form.key, other.key, score_cutoff=1) <= 1
        for other in far_commoner
    )


def _is_crowded(slips: list[Proposal], column: Column) -> bool:
    """Whether well-used values often lie one slip apart, as first names do."""
    usual = max(3, column.forms[len(column.forms) // 4].rows) if column.forms else 0
    peers = {one for one, other, *_ in slips if one.rows >= usual and _FAR_COMMONER * one.rows > other.rows}
    # Two slips of one common value are often one slip apart themselves, and that shows no crowd of real values.
    peers = {form for form in peers if not _is_satellite(form, column.forms[:_COMMONEST])}
    established = sum(form.rows >= usual for form in column.forms)
    return 40 * (len(peers) - 1) > established + 20


def _is_plain_slip(slip: Proposal) -> bool:
    """One edit makes a non-word of a far commoner value, or of a long word."""
    if slip.findings["more edits"] or slip.findings["the rarer is a word"]:
        return False
    is_long_word = slip.findings["the commoner is a word"] and slip.findings["length"] >= 1
    return bool(is_long_word) or slip.target.rows >= 2 * _FAR_COMMONER * slip.source.rows


def _spelt_out(proposal: Proposal) -> frozenset[str]:
    return frozenset(content(proposal.source.words)) ^ frozenset(content(proposal.target.words))


class Respelling:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.neighbours = Neighbours(column.forms)
        self.uses = Counter(word for form in column.forms for word in set(form.words))
        self.found = self._find(column.roots())
        slips = [proposal for proposal in self.found if proposal.pattern == SLIP]
        self.is_crowded = _is_crowded(slips, column)
        plain = [slip for slip in slips if not self.is_crowded and _is_plain_slip(slip)]
        self.often_mistyped = {slip.target for slip in plain}
        self.initials = Counter(_spelt_out(proposal) for proposal in self.found if proposal.pattern == INITIALS)
        column.slips += len({slip.source for slip in plain})

    def _find(self, forms: Sequence[Form]) -> list[Proposal]:
        pairs = [(form, target) for form, target in self.neighbours.pairs(forms) if form.marks == target.marks]
        lined_up = zip(
            pairs, aligned([(content(form.words), content(target.words)) for form, target in pairs]), strict=True
        )
        return list(filter(None, (_explain(*pair, *alignment) for pair, alignment in lined_up if alignment)))

    def _is_stray(self, form: Form, target: Form) -> bool:
        """One real word for another (Mail, Male) shows only among hundreds that are mistyped in other ways too."""
        return target in self.often_mistyped and target.entity_rows >= 150 * form.rows

    def _counts(self, form: Form, target: Form) -> dict[str, float]:
        """A slip is seldom made twice, or in another value."""
        return {
            "repeated": math.log(max(form.rows, 1))
            * (1 - rarity(form, target) / 3)
            * min(1.0, len(self.column.forms) / 50),
            "about as common": form.rows > 1 and 3 * form.rows > target.rows,
            "no other sign of typing": not self.column.slips,
            "used elsewhere": all(self.uses[word] > 1 for word in set(form.words) - set(target.words)),
        }

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        are_ours = bool(forms) and forms[0].key in self.column.by_key
        for found in self.found if are_ours else self._find(forms):
            if found.pattern == INITIALS:  # letters fit by chance, unless they stand for the same words twice
                yield found._replace(is_doubtful=self.initials[_spelt_out(found)] < 2)
            elif found.pattern == SLIP or (found.pattern == REAL_WORD and self._is_stray(found.source, found.target)):
                # In a crowd of like names, only counts can tell a slip.
                is_doubtful = found.is_doubtful or (self.is_crowded and rarity(found.source, found.target) < 1)
                findings = {**found.findings, **self._counts(found.source, found.target)}
                yield found._replace(findings=findings, is_doubtful=is_doubtful)
            elif found.pattern != REAL_WORD:
                yield found
