"""Choose the keys that find a table's likely matches for the fewest pairs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, in_parallel, kernel
from mfdmatch.blocking.keys import Key, Part, order_ranks, part_hashes, summed
from mfdmatch.blocking.pairs import pair_draws
from mfdmatch.columns.distinct import Numbering, mix
from mfdmatch.columns.frequencies import STEPS_PER_NAT, Rarity
from mfdmatch.columns.records import TEXT, Records, first_records, record_hashes

_SAMPLE, _COST_SAMPLE, _MATCHES = 12_000, 256, 2000
_MOST_COLUMNS, _MOST_ORDERS, _MOST_KEYS = 10, 3, 24
_FEW_MATCHES, _OWN_COPIES, _DAMAGE = 150, 600, 0.25
WINDOWS = (3, 8, 24)
_PASS_COST = 0.06  # hashing and sorting for one key, in pairs a record
_MOST_PAIRS = 40.0
_WORTH = (2 / 3, 1 / 3, 0.04)  # of each kind of match in `_with_made_up`; more of the last buys little for many pairs
_SWAPPED_SIZES = (0, 2)  # both whole values, and both beginnings, which outlast most typos
_WHOLE = 1 << 30  # gains are summed as integers, which vectorises

Swaps = list[tuple[int, int]]


class Population(NamedTuple):
    """The table that keys are for. The records at hand may be only a part of it, which starts with a sample."""

    sizes: tuple[int, int]  # records in each file
    sampled: tuple[int, int]  # how many of each file's first records are at hand

    def sample(self, records: Records, count: int) -> Array:
        first = first_records(self.sizes, count)
        places, second = first - self.sizes[0] * (first >= self.sizes[0]), first >= self.sizes[0]
        return (places + records.first_file * second)[places < np.take(self.sampled, second)].astype(np.int32)


class Matches(NamedTuple):
    pairs: Array
    worth: Array  # a pair's chance, less where its records have many other matches
    partners: float  # how many matches a matched record usually has


class _Piece(NamedTuple):
    """One part, or the same of two columns that swap."""

    parts: tuple[Part, ...]
    sample: Array  # its hash in each sampled record
    sample_shares: Array  # the share of the table that has the same
    match_shares: Array  # likewise for each match; 0 where its two records differ


def _piece(records: Records, rarity: Rarity, parts: tuple[Part, ...], sample: Array, pairs: Array) -> _Piece:
    rows = np.concatenate([sample, pairs[:, 0], pairs[:, 1]])
    hashes = summed([part_hashes(records, rarity, part, rows) for part in parts])
    shares, intact = np.ones(len(rows), np.float32), np.ones(len(pairs), np.bool_)
    for part in parts:
        shares *= np.exp(rarity.surprisal[records.codes[rows, part.column]] / np.float32(-STEPS_PER_NAT))
        intact &= mix(np.arange(len(pairs), dtype=np.uint64), part.column << 32) % np.uint64(100) >= 100 * _DAMAGE
    if parts[0].size:
        codes = Numbering(hashes.astype(np.uint64) >> np.uint64(1)).codes
        seen = np.bincount(codes[: len(sample)], minlength=len(rows))[codes] - (np.arange(len(rows)) < len(sample))
        shares = np.maximum(shares, (seen + 0.2) / len(sample), dtype=np.float32)
    first, second = hashes[len(sample) :].reshape(2, -1)
    shares *= hashes != 0
    second = second * ((pairs[:, 0] != pairs[:, 1]) | intact)
    return _Piece(
        parts, hashes[: len(sample)], shares[: len(sample)], shares[len(sample) :][: len(pairs)] * (first == second)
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


def _with_made_up(values: Array, column: int, worse: Callable[[Array, Array], Array]) -> Array:
    """The matches; then some that take each column from another match; then some that have the errors of both.

    The second stand for the unlucky combinations of errors that a sample is too small to show, and the third for
    the matches that its search did not find.
    """
    others = np.roll(values, -1 - 37 * column)
    return np.concatenate([values, others, worse(values, others)])


def _where_both(shares: Array, others: Array) -> Array:
    return shares * (others > 0)


class _Choices(NamedTuple):
    """Every key worth weighing. Rows of `shares` and `gaps` are pieces and orders; their columns are matches."""

    shares: Array
    gaps: Array
    options: Array  # first piece, second piece, order, window
    others: Array  # for each option: a block's size over the product of its pieces' shares
    costs: Array  # for each option: pairs a record


@kernel
def _count_repeats(hashes: Array, repeats: Array) -> None:
    for row in range(len(hashes)):
        run, total = 0, 0
        for at in range(1, hashes.shape[1]):
            run = (run + 1) * ((hashes[row, at] == hashes[row, at - 1]) & (hashes[row, at] != 0))
            total += 2 * run
        repeats[row] = total


def _crowding(pieces: list[_Piece], first: Array, second: Array) -> Array:
    """How much more often records share both pieces than if those were independent, as a city and a postcode do."""
    hashes, shares = np.array([piece.sample for piece in pieces]), np.array([piece.sample_shares for piece in pieces])
    repeats = np.empty(len(first))

    def count(start: int, stop: int) -> None:
        together = hashes[first[start:stop]] * hashes[second[start:stop]]  # hashes are odd, or 0 where missing
        together.sort(axis=1)
        _count_repeats(together, repeats[start:stop])

    in_chunks(count, len(first), 64)
    expected = (shares.astype(np.float64) @ shares.T)[first, second] * hashes.shape[1]
    return np.maximum(1, (repeats - 2) / (expected + 1e-9)).round(2)


def _choices(
    records: Records, rarity: Rarity, columns: list[int], swaps: Swaps, pairs: Array, population: Population
) -> tuple[_Choices, list[tuple[Part, ...]], list[int]]:
    total = sum(population.sizes)
    sample = population.sample(records, _SAMPLE if total > 200_000 else _SAMPLE // 3)
    sample = sample[np.argsort(record_hashes(records, columns, sample) << np.uint64(32))]  # the files mixed
    size, count = len(sample), len(_WORTH) * len(pairs)
    swaps = [swap for swap in swaps if {*swap} <= {*columns}]
    parts: list[tuple[Part, ...]] = [(part,) for column in columns for part in _parts(records, column, sample)]
    parts += [(Part(a, size), Part(b, size)) for a, b in swaps for size in _SWAPPED_SIZES]
    pieces = in_parallel(lambda own: _piece(records, rarity, own, sample, pairs), parts)
    drawn_with = {max(swap): min(swap) for swap in swaps}  # a swap spoils both columns at once
    drawn = [drawn_with.get(own[0].column, own[0].column) for own in parts]
    rows = [_with_made_up(piece.match_shares, at, _where_both) for piece, at in zip(pieces, drawn, strict=True)]
    shares = np.array([*rows, np.ones(count)], np.float32)
    pieces.append(_Piece((), np.ones(size, np.uint32), np.ones(size, np.float32), shares[-1]))  # all have it

    orders, gaps, filled = [-1], [np.full(count, 0.33)], [1.0]
    for column in [at for at in columns if records.engines[at] != TEXT][:_MOST_ORDERS]:
        a, b = order_ranks(records, rarity, column, pairs).T
        ties = np.exp(rarity.surprisal[records.codes[pairs[:, 0], column]] / np.float32(-STEPS_PER_NAT)) / 3
        orders.append(column)
        gap = np.where(np.minimum(a, b) < 0, 1e9, np.abs(a - b) + ties + 2e-4)
        gaps.append(_with_made_up(gap, column, np.maximum))
        filled.append(float((records.codes[sample, column] >= 0).mean()))

    reads = np.zeros((len(pieces), records.codes.shape[1] + 1), np.bool_)  # the last is for no order
    for at, own in enumerate(parts):
        reads[at, [part.column for part in own]] = True
    agreeing = (shares > 0).astype(np.float32)
    useful = np.triu((agreeing @ agreeing.T >= count / 25) & ~(reads @ reads.T))
    first, second = np.nonzero(useful)
    others = total * _crowding(pieces, first, second)
    costed = np.array([piece.sample_shares[:_COST_SAMPLE] for piece in pieces])
    halves = costed[first] * costed[second] * (others[:, None] / 2)
    costs = np.stack([np.minimum(halves, window).mean(axis=1) for window in WINDOWS], axis=1)
    if records.two_files:
        costs *= 2 * population.sizes[0] * population.sizes[1] / total**2
    # An order or a wider window only matters where blocks do not fit the narrower one.
    crowded = np.column_stack([np.ones(len(costs), np.bool_), costs[:, 1:] > 1.2 * costs[:, :-1]])
    distinct = ~(reads[first] | reads[second])[:, orders] & crowded[:, 1:2]
    distinct[:, 0] = True
    pair, order, window = np.nonzero(distinct[:, :, None] & crowded[:, None, :])
    options = np.column_stack([first[pair], second[pair], order, np.array(WINDOWS)[window]])
    costs = costs[pair, window] * np.array(filled)[order] + _PASS_COST
    return _Choices(shares, np.array(gaps, np.float32), options, others[pair], costs), parts, orders


@kernel
def _choose(choices: _Choices, missed: Array, least_return: float, returns: Array, found: Array, chosen: Array) -> int:
    """Greedily take the option that finds most of what is still missed for its cost. Returns only ever fall."""
    count, spent, one = 0, 0.0, np.float32(1)
    while count < len(chosen) and spent < _MOST_PAIRS:
        best, leader, gain = -1.0, 0, 0.0
        for option in range(len(returns)):
            if returns[option] > best:
                first, second = choices.shares[choices.options[option, 0]], choices.shares[choices.options[option, 1]]
                gaps, ordered = choices.gaps[choices.options[option, 2]], choices.options[option, 2] > 0
                others, window = np.float32(choices.others[option]), np.float32(choices.options[option, 3])
                total, trial = 0, found[0]
                for at in range(len(missed)):
                    share = first[at] * second[at]
                    chance = min(one, window / (share * others * gaps[at] + one)) if share > 0 else np.float32(0)
                    trial[at] = missed[at] * (chance * chance if ordered else chance)
                    total += np.int32(trial[at] * np.float32(_WHOLE))  # type: ignore[assignment]
                # Early on, a key that finds much is better than many cheap ones that each find a little.
                returns[option] = total / _WHOLE / (choices.costs[option] + 0.1)
                if returns[option] > best:
                    best, leader, gain = returns[option], option, total / _WHOLE
                    for at in range(len(missed)):
                        found[1, at] = trial[at]
        if gain < least_return * choices.costs[leader]:
            break
        for at in range(len(missed)):
            missed[at] -= found[1, at]
        chosen[count], returns[leader] = leader, -1.0
        count, spent = count + 1, spent + choices.costs[leader]
    return count


def learn_keys(
    records: Records, rarity: Rarity, columns: list[int], swaps: Swaps, matches: Matches, population: Population
) -> tuple[list[Key], float]:
    """Keys, and the share of the matches that they should find. `columns` go best first."""
    kept = np.argsort(pair_draws(records, matches.pairs), kind="stable")[:_MATCHES]
    pairs, worth = matches.pairs[kept], matches.worth[kept]
    if not columns:
        return [], 0.0
    if len(pairs) < _FEW_MATCHES:  # too few to learn from, so records also stand in as their own damaged copies
        own = population.sample(records, _OWN_COPIES)
        pairs = np.concatenate([pairs, np.column_stack([own, own])])
        worth = np.append(worth, np.full(len(own), 0.3 * (_FEW_MATCHES - len(worth)) / len(own)))
    choices, parts, orders = _choices(records, rarity, sorted(columns[:_MOST_COLUMNS]), swaps, pairs, population)
    missed = np.outer(_WORTH, worth / worth.sum()).ravel().astype(np.float32)
    least_return = 0.0012 * min(1.0, sum(population.sizes) / 1e6) ** 0.6  # a small table can afford to look harder
    least_return *= max(1.0, matches.partners / 3) ** 0.7  # a large cluster holds together with few of its pairs
    chosen, found = np.empty(_MOST_KEYS, np.int64), np.empty((2, len(missed)), np.float32)
    count = _choose(choices, missed, least_return, np.full(len(choices.costs), np.inf), found, chosen)
    keys = [
        Key(tuple(part for at in (first, second) if at < len(parts) for part in parts[at]), orders[order], window)
        for first, second, order, window in choices.options[chosen[:count]].tolist()
    ]
    return keys, 1 - float(missed[: len(pairs)].sum()) / _WORTH[0]
