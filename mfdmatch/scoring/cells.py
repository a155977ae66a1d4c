"""What the networks see of each compared cell: how its two values agree, and what kind of column it is in.

Every such feature is laid out as a table of weights. A network's first layer then folds into one table for each
of its units, and costs a few additions a cell.
"""

from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import LANE_COUNT, LANES, Array, in_chunks, kernel
from mfdmatch.columns.meaning import BEARINGS, MEANINGS, NOT_KNOWN, OTHER, bearings
from mfdmatch.comparing.comparisons import EDITS, GAP, WORDS
from mfdmatch.comparing.measures import CONFLICTING_NUMBERS, CONTAINED, ESTABLISHED, PREFIXED, RENUMBERED, SAME_NUMBERS
from mfdmatch.comparing.vector import (
    AMOUNTS,
    CHOICES,
    EQUAL,
    FAR,
    LEVEL,
    LEVELS,
    ONE_EDIT,
    SWAPPED,
    TWO_EDITS,
    Compared,
)
from mfdmatch.rules.limits import BROKEN, KEPT
from mfdmatch.scoring.evidence import LEVEL_SIMILARITY, Evidence
from mfdmatch.scoring.network import Features, Network, pick
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.weights import (
    AMOUNTS_AT,
    CHOICE_AT,
    DEPENDENCY_AT,
    DETAIL_AT,
    RARITY_AT,
    SIMILARITY_AT,
    WIDTH,
    Weights,
    evidence_of,
)

UNITS = LANE_COUNT  # of every cell layer
POOLED = tuple(f"cells: {'mean' if unit & 1 else 'sum'} {unit // 2}" for unit in range(UNITS))
_PRESENT = slice(1, LEVELS)


class Cells(NamedTuple):
    tables: Array  # comparison, WIDTH, feature or unit
    shares: Array  # comparison -> what its cell counts for in a sum over a pair, and in a mean


def _of_columns(sample: Sample, evidence: Evidence) -> Features:
    nats, meanings, bearing = -evidence.prior, np.array(sample.meanings), np.array(bearings(sample.meanings))
    return {
        "any cell": 1.0,
        "compared by words": sample.comparators == WORDS,
        "compared by gap": sample.comparators == GAP,
        "whole row": sample.weights == 0,
        "information": evidence.information / nats,
        "importance": evidence.importance / nats,
        "independence": evidence.independence,
        "equal in matches": evidence.matches[:, EQUAL],
        "similarity of matches": evidence.matches @ LEVEL_SIMILARITY,
        "equal in near misses": evidence.near_misses[:, EQUAL],
        "similarity of near misses": evidence.near_misses @ LEVEL_SIMILARITY,
        "similarity of strangers": evidence.strangers @ LEVEL_SIMILARITY,
        "filled": evidence.filled,
        **sample.profiles,
        **{f"means: {meaning}": meanings == meaning for meaning in MEANINGS if meaning != OTHER},
        **{f"means: {name}": bearing == name for name in BEARINGS if name != NOT_KNOWN},
    }


def describe_cells(sample: Sample, evidence: Evidence, weights: Weights | None) -> tuple[list[str], Cells]:
    """The names of the features, and their tables."""
    nats, count = -evidence.prior, len(evidence.table)
    by_words, by_edits, by_gap = (sample.comparators == way for way in (WORDS, EDITS, GAP))
    # Each feature is the places of the weights that it is on, and its value there, for all comparisons or for each.
    features: dict[str, tuple[Any, Any]] = {
        **{name: (_PRESENT, values) for name, values in _of_columns(sample, evidence).items()},
        "equal": ([EQUAL], 1),
        "one edit": ([ONE_EDIT], 1),
        "two edits": ([TWO_EDITS], 1),
        "similarity": ([SIMILARITY_AT], 1),
        "similarity of a gap": ([SIMILARITY_AT], by_gap),
        "similarity of words": ([SIMILARITY_AT], by_words),
        "similarity where matches agree": ([SIMILARITY_AT], evidence.matches @ LEVEL_SIMILARITY),
        "rarity": ([RARITY_AT], 1 / nats),
        "both spellings are usual": (DETAIL_AT + ESTABLISHED, by_edits),
        "one starts the other": (DETAIL_AT + PREFIXED, by_edits),
        "a typo changes a number": (DETAIL_AT + RENUMBERED, by_edits),
        "one is in the other": (DETAIL_AT + CONTAINED, by_words),
        "same digits": (DETAIL_AT + SAME_NUMBERS, by_words),
        "other digits": (DETAIL_AT + CONFLICTING_NUMBERS, by_words),
        "swapped": ([DETAIL_AT + SWAPPED], 1),
        "keeps an MFD": ([DEPENDENCY_AT + KEPT], 1),
        "breaks an MFD": ([DEPENDENCY_AT + BROKEN], 1),
        "share of matches at this level": (_PRESENT, np.log(evidence.matches[:, _PRESENT]) / 4),
        "evidence": (slice(None), evidence.table / nats),
        **{
            f"{choice}: {value}": ([CHOICE_AT[at] + number], 1)
            for at, (choice, values) in enumerate(CHOICES.items())
            for number, value in enumerate(values, 1)
        },
        **{name: ([place], 1) for place, name in enumerate(AMOUNTS, AMOUNTS_AT)},
    }
    if weights is not None:
        against_far = weights.table.copy()
        against_far[:, _PRESENT] -= weights.table[:, FAR, None]
        features["match weight"] = slice(None), against_far / 6
    tables = np.zeros((count, WIDTH, len(features)), np.float32)
    for at, (places, values) in enumerate(features.values()):
        tables[:, places, at] = np.reshape(values, (-1, 1)) if np.ndim(values) < 2 else values
    lightest = sample.weights[sample.weights > 0].min(initial=1)
    own = np.where(sample.weights == 0, lightest / 2, sample.weights * evidence.independence)
    shares = np.stack([own / 4, own * (evidence.information / evidence.independence + 1)], axis=1)
    return list(features), Cells(tables, shares.astype(np.float32))


def folded(names: list[str], cells: Cells, network: Network) -> Cells:
    """The tables of a network's units."""
    read = pick({name: at for at, name in enumerate(names)}, network.cell_reads)
    return Cells((cells.tables[:, :, read].astype(np.float64) @ network.cells.T).astype(np.float32), cells.shares)


@kernel
def _pool(compared: Compared, cells: Cells, start: int, stop: int, work: Array, floats: Array, out: Array) -> None:
    """`work` is `floats` as lanes: 1 for the units that are summed, 1 for those averaged, and room for a result."""
    summed, averaged = work[0], work[1]
    for pair in range(start, stop):
        units, total = summed * 0, np.float32(1e-6)
        for at in range(len(cells.tables)):
            if compared.facets[pair, at, LEVEL]:
                share = summed * cells.shares[at, 0] + averaged * cells.shares[at, 1]
                units += max(evidence_of(cells.tables[at], compared, pair, at), 0) * share
                total += cells.shares[at, 1]
        work[2] = units * (summed + averaged * (1 / total))
        for unit in range(UNITS):
            out[unit, pair] = floats[2, unit]


def pooled(compared: Compared, units: Cells) -> Features:
    """Even units summed over each pair's cells, and odd ones averaged."""
    out = np.empty((UNITS, len(compared.facets) | 16), np.float32)  # rows a power of two apart would share cache lines
    cells = units._replace(tables=np.ascontiguousarray(units.tables).view(LANES)[..., 0])

    def work(start: int, stop: int) -> None:
        floats = np.tile(np.eye(3, 2, dtype=np.float32), UNITS // 2)
        _pool(compared, cells, start, stop, floats.view(LANES)[:, 0], floats, out)

    in_chunks(work, len(compared.facets), 16_384, least=2048)
    return dict(zip(POOLED, out[:, : len(compared.facets)], strict=True))
