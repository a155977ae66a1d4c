"""Fellegi-Sunter evidence, and the summaries of it that name no column."""

import math
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, kernel
from mfdmatch.comparing.vector import EQUAL, FAR, LEVEL, LEVELS, ONE_EDIT, RARITY, SIMILARITY, Compared
from mfdmatch.scoring.context import squash
from mfdmatch.scoring.network import Features
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.weights import DEPENDENCY_AT, RARITY_AT, WIDTH, Weights, count_uses, evidence_of

# How matches tend to agree, level by level, before a table has shown its own ways; and how strangers do.
_USUAL_MATCH = np.array([0, 0.55, 0.08, 0.04, 0.06, 0.06, 0.05, 0.04, 0.03, 0.03, 0.05, 0.01])
_USUAL_STRANGER = np.array([0, 0.0005, 0.0005, 0.001, 0.001, 0.002, 0.005, 0.01, 0.04, 0.1, 0.83, 0.01])
LEVEL_SIMILARITY = np.array([0, 1, 0.85, 0.7, 0.9, 0.77, 0.62, 0.47, 0.32, 0.17, 0, 0])
_PRIOR_MATCHES, _PRIOR_STRANGERS = 8.0, 200.0
_CORRELATED_PAIRS = 6000

_SUMMARIES = (
    "total evidence", "share that agrees", "plain share", "row similarity", "evidence for", "evidence against",
    "share that is equal", "worst column", "leading column", "share present", "mean evidence", "rarest agreement",
)  # fmt: skip


class Evidence(NamedTuple):
    table: Array  # log likelihood ratios, laid out as weights
    importance: Array  # for each comparison: the evidence that a match gets from it, on average
    information: Array  # what it could give, whatever matches are like
    independence: Array  # 1 if it tells something of its own; 1/2 for each of two copies
    matches: Array  # comparison, level -> its share among matches
    near_misses: Array  # likewise among neighbours that are no matches
    strangers: Array
    filled: Array  # for each comparison: the share of pairs that have both values
    leading: int  # the most important comparison
    whole_row: int  # the comparison of whole rows, or -1
    prior: float  # log odds of a blindly drawn pair

    def as_weights(self) -> Weights:
        return Weights(self.table * np.float32(0.6), 0.6 * self.prior)


def _correlation(compared: Compared, others: Array) -> Array:
    """How far each two comparisons agree together among these pairs."""
    facets = compared.facets[others]
    present = facets[:, :, LEVEL] > 0
    agreement = (facets[:, :, SIMILARITY] / np.float64(255)) ** 2
    agreement = (agreement - agreement.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present
    spread = (agreement**2).T @ present + 1
    correlation = (agreement.T @ agreement / np.sqrt(spread * spread.T)).clip(0)
    np.fill_diagonal(correlation, 1)
    return correlation


def estimate_evidence(sample: Sample, chances: Array) -> Evidence:
    """Evidence from how the likely matches agree, against how strangers do."""
    matches, match_rarity = count_uses(sample.compared, chances * sample.anchored / 2)
    strangers, (nearby, nearby_rarity) = sample.strangers, sample.nearby

    def shares(counts: Array, usual: Array, strength: float) -> Array:
        counts = counts[:, 1:LEVELS] + strength * usual[1:]
        return np.pad(counts / counts.sum(axis=1, keepdims=True), ((0, 0), (1, 0)), constant_values=1)

    m, u = (
        shares(matches, _USUAL_MATCH, _PRIOR_MATCHES),
        shares(strangers, _USUAL_STRANGER, min(_PRIOR_STRANGERS, strangers[0, :LEVELS].sum() / 4 + 20)),
    )
    rarity = (match_rarity + nearby_rarity / (nearby[:, :LEVELS] + 1e-9)) / (matches[:, :LEVELS] + 1)
    ratios = np.log(m / u)
    ratios[:, ONE_EDIT : FAR + 1] = np.minimum(ratios[:, ONE_EDIT : FAR + 1], np.maximum(rarity[:, EQUAL, None], 1) + 1)
    equal_rarity = np.where(nearby[:, EQUAL] > 0, rarity[:, EQUAL], ratios[:, EQUAL])
    ratios[:, EQUAL] = np.log(m[:, EQUAL]) + equal_rarity
    table = np.zeros((len(m), WIDTH))
    table[:, :LEVELS], table[:, RARITY_AT] = ratios - rarity, 1
    table[:, EQUAL] = np.log(m[:, EQUAL])
    for state in (1, 2):  # an MFD starts out as one more level: kept is close to equal
        table[:, DEPENDENCY_AT + state] = (0.5, -0.5)[state - 1]

    correlation = _correlation(
        sample.compared, np.flatnonzero((chances < 0.5) & (sample.draws * len(chances) < _CORRELATED_PAIRS))
    )
    independence = 1 / np.maximum(correlation**2 @ (sample.weights > 0), 1)
    scale = sample.weights * independence
    importance = (scale * (m * ratios)[:, 1:].sum(axis=1).clip(0.05)).astype(np.float32)
    filled = 1 - nearby[:, 0] / max(len(chances), 1)
    close = shares(nearby - matches, _USUAL_STRANGER, 1.0)
    return Evidence(
        table=(table * scale[:, None]).astype(np.float32),
        importance=importance,
        information=(
            scale * np.minimum(-np.log(u[:, EQUAL : ONE_EDIT + 1].sum(axis=1)), equal_rarity).clip(0.05)
        ).astype(np.float32),
        independence=independence,
        matches=np.ascontiguousarray(m),
        near_misses=np.ascontiguousarray(close),
        strangers=np.ascontiguousarray(u),
        filled=filled,
        leading=int(np.argmax(importance * filled)),
        whole_row=len(m) - 1 if sample.weights[-1] == 0 else -1,
        prior=-math.log(sample.rivals + 20),
    )


@kernel
def _summarise(compared: Compared, evidence: Evidence, usual: float, start: int, stop: int, out: Array) -> None:
    for pair in range(start, stop):
        gained = lost = agreed = equal = worst = plain = rare = 0.0
        present = possible = 1e-6
        for at in range(len(evidence.table)):
            facets, importance = compared.facets[pair, at], evidence.importance[at]
            if facets[LEVEL] and importance:
                amount = evidence_of(evidence.table[at], compared, pair, at)
                similarity = facets[SIMILARITY] * (1 / 255)
                gained, lost = gained + max(amount, 0.0), lost - min(amount, 0.0)
                present, agreed = present + importance, agreed + importance * similarity
                equal, worst = equal + importance * (similarity >= 0.999), max(worst, importance * (1 - similarity))
                possible, plain = possible + evidence.information[at], plain + evidence.information[at] * similarity
                rare = max(rare, facets[RARITY] * similarity * similarity)
        share = agreed / present
        leading, row = compared.facets[pair, evidence.leading], compared.facets[pair, max(evidence.whole_row, 0)]
        found = (  # in the order of _SUMMARIES
            squash((gained - lost + evidence.prior) / 2),
            share,
            plain / possible,
            row[SIMILARITY] / 255 if evidence.whole_row >= 0 and row[LEVEL] else share,
            squash(gained / -evidence.prior),
            squash(lost / 2),
            equal / present,
            worst / present,
            leading[SIMILARITY] / 255 if leading[LEVEL] else share,
            min(1.5, present / usual),
            squash((gained - lost) / (present + 1)),
            rare / (-8 * evidence.prior),
        )
        for at in range(len(found)):
            out[at, pair] = found[at]


def summaries(sample: Sample, evidence: Evidence) -> Features:
    usual = float(evidence.filled @ evidence.importance) + 1e-6
    out = np.empty((len(_SUMMARIES), len(sample.anchored)), np.float32)
    in_chunks(lambda start, stop: _summarise(sample.compared, evidence, usual, start, stop, out), out.shape[1], 8192)
    return dict(zip(_SUMMARIES, out, strict=True))
