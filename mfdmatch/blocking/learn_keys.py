"""Choose the keys that find a table's likely matches for the fewest pairs."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mfdmatch.blocking.keys import Key, Part, order_ranks, part_hashes
from mfdmatch.columns.distinct import Numbering
from mfdmatch.columns.frequencies import STEPS_PER_NAT, Rarity
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.native import Array

_SAMPLE, _COST_SAMPLE, _MATCHES = 12_000, 256, 2500
_MOST_COLUMNS, _MOST_ORDERS, _MOST_KEYS = 10, 3, 24
_WINDOWS = (3, 8, 24)
_PASS_COST = 0.06  # hashing and sorting for one key, in pairs a record
_MOST_PAIRS = 40.0


class Matches(NamedTuple):
    pairs: Array
    worth: Array  # a pair's chance, less where its records have many other matches


class _Piece(NamedTuple):
    part: Part
    sample: Array  # its hash in each sampled record
    sample_shares: Array  # the share of the table that has the same
    match_shares: Array  # likewise for each match; 0 where its two records differ


def _piece(records: Records, rarity: Rarity, part: Part, sample: Array, pairs: Array) -> _Piece:
    rows = np.concatenate([sample, pairs[:, 0], pairs[:, 1]])
    hashes = part_hashes(records, rarity, part, rows)
    shares = np.exp(rarity.surprisal[records.codes[rows, part.column]] / np.float32(-STEPS_PER_NAT))
    if part.size:
        codes = Numbering(hashes.astype(np.uint64) >> np.uint64(1)).codes
        seen = np.bincount(codes[: len(sample)], minlength=len(rows))[codes] - (np.arange(len(rows)) < len(sample))
        shares = np.maximum(shares, (seen + 0.2) / len(sample), dtype=np.float32)
    first, second = hashes[len(sample) :].reshape(2, -1)
    shares *= hashes != 0
    return _Piece(
        part, hashes[: len(sample)], shares[: len(sample)], shares[len(sample) :][: len(pairs)] * (first == second)
    )


def _parts(records: Records, column: int, sample: Array) -> list[Part]:
    codes = records.codes[sample[:1000], column]
    codes = codes[codes >= 0]
    if len(set(codes.tolist())) < 30:
        return [Part(column)]
    if records.engines[column] != TEXT:
        return [Part(column), Part(column, 24)]
    length = int(np.mean(records.text.offsets[codes + 1] - records.text.offsets[codes]))
    half = min(max(3, length * 2 // 5), 8)
    return [Part(column, size) for size in ([0, half, -half, 2][: 4 if length > 8 else 3 if length > 5 else 2])]


def _with_mixed_copies(values: Array, column: int) -> Array:
    """The matches, then made-up ones that take each column from another match.

    Those stand for the unlucky combinations of errors that a sample is too small to show.
    """
    count = len(values)
    return np.concatenate([values, values[(np.arange(count) + 1 + 37 * column) % count]])


def _options(
    records: Records, rarity: Rarity, columns: list[int], pairs: Array
) -> Iterator[tuple[Key, float, Array, Array]]:
    """Each possible key with its cost in pairs a record, the matches that it may find, and the chance that it does."""
    sample = np.linspace(0, records.size - 1, min(_SAMPLE, records.size)).astype(np.int32)
    costed = slice(None, None, len(sample) // _COST_SAMPLE + 1)
    pieces = [_piece(records, rarity, part, sample, pairs) for at in columns for part in _parts(records, at, sample)]
    pieces = [
        piece._replace(match_shares=_with_mixed_copies(piece.match_shares, piece.part.column)) for piece in pieces
    ]
    gaps, filled = {-1: np.full(2 * len(pairs), 0.33, np.float32)}, {-1: 1.0}
    for column in [at for at in columns if records.engines[at] != TEXT][:_MOST_ORDERS]:
        first, second = order_ranks(records, rarity, column, pairs).T
        ties = np.exp(rarity.surprisal[records.codes[pairs[:, 0], column]] / np.float32(-STEPS_PER_NAT)) / 3
        gaps[column] = _with_mixed_copies(
            np.where(np.minimum(first, second) < 0, np.float32(1e9), np.abs(first - second) + ties + 2e-4), column
        )
        filled[column] = float((records.codes[sample, column] >= 0).mean())
    crossing = (
        2 * records.first_file * (records.size - records.first_file) / records.size**2 if records.two_files else 1
    )
    everything = _Piece(
        Part(-1), np.ones(len(sample), np.uint32), np.ones(len(sample), np.float32), np.ones(2 * len(pairs), np.float32)
    )
    for a, b in [(everything, everything), *combinations([*pieces, everything], 2)]:
        parts = tuple(piece.part for piece in (a, b) if piece is not everything)
        shares = a.match_shares * b.match_shares
        found = np.flatnonzero(shares)
        if (len(parts) == 2 and a.part.column == b.part.column) or len(found) < len(shares) / 25:
            continue
        # Columns go together (a city and its postcodes), so count how often sampled records really share the key.
        expected = a.sample_shares * b.sample_shares
        hashes = np.sort((a.sample * np.uint32(0x9E3779B1) + b.sample)[expected > 0])
        runs = np.diff(np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1], [True]])))
        others = records.size * max(1.0, (runs @ (runs - 1) - 2) / (len(sample) * expected.sum() + 1e-9))
        blocks, match_blocks = expected[costed] * others, shares[found] * others
        for order, gap in gaps.items():
            if order in (a.part.column, b.part.column) and order >= 0:
                continue
            distance = match_blocks * gap[found] + np.float32(1)
            for window in _WINDOWS:
                cost = float(np.minimum(blocks / 2, window).mean()) * filled[order] * crossing
                chance = np.minimum(1, window / distance) ** (1 if order < 0 else 2)
                if order < 0 or cost > 0.2:
                    yield Key(parts, order, window), cost + _PASS_COST, found, chance
                if cost < 0.3 * window * filled[order] * crossing * (expected > 0).mean() / 4:
                    break  # nearly every block fits already


def learn_keys(
    records: Records, rarity: Rarity, columns: list[int], matches: Matches, total: int
) -> tuple[list[Key], float]:
    """Keys, and the share of the matches that they should find. `columns` go best first; `total` counts all records."""
    chosen = np.argsort(matches.pairs[:, 0] * np.int64(0x9E3779B1) % 65521, kind="stable")[:_MATCHES]
    pairs, worth = matches.pairs[chosen], matches.worth[chosen]
    if not len(pairs):
        return [], 0.0
    options = list(_options(records, rarity, columns[:_MOST_COLUMNS], pairs))
    missed = np.concatenate([worth, worth / 2]).astype(np.float32) / (1.5 * worth.sum())
    least_return = 0.0012 * min(1.0, total / 1e6) ** 0.6  # a small table can afford to look harder
    returns = np.full(len(options), np.inf)
    keys: list[Key] = []
    spent = 0.0
    while options and len(keys) < _MOST_KEYS and spent < _MOST_PAIRS:
        best = int(returns.argmax())
        key, cost, found, chance = options[best]
        gain = float(missed[found] @ chance)
        # Early on, a key that finds much is better than many cheap ones that each find a little.
        returns[best] = gain / (cost + 0.1)
        if returns.argmax() != best:
            continue
        if gain / cost < least_return:
            break
        keys.append(key)
        missed[found] *= 1 - chance
        returns[best], spent = 0.0, spent + cost
    return keys, 1 - 1.5 * float(missed[: len(pairs)].sum())
