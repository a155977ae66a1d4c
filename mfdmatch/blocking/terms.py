"""The terms that a value can be found by: itself, its words, its grams, or buckets around a quantity."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.columns.distinct import Strings, mix, running_total
from mfdmatch.columns.edits import Scratch, decode, new_scratch
from mfdmatch.columns.frequencies import Frequencies, Rarity, Scale, positions_of
from mfdmatch.columns.grams import hash_grams
from mfdmatch.columns.normalise import JOINT, is_digit
from mfdmatch.columns.records import MOMENT, TEXT, Records

WHOLE, WORD, GRAM, BUCKET = range(4)  # a term's kind is the low two bits of its hash
KIND_WEIGHTS = np.array([1.0, 0.7, 0.2, 0.25], np.float32)  # a word has several grams; a quantity, several buckets
_WORDS_LENGTH, _GRAMS_LENGTH = 200, 64  # characters of a value that give terms
_GRAM_BUDGET = 1_500_000  # characters in all; past this, grams are only for tables with little else
_LARGEST_BUCKET = 4000
_INSTANTS_A_RECORD = 20


class TermChoice(NamedTuple):
    """The kinds of term that one column gives, besides its whole values."""

    words: bool
    grams: bool
    scale: Scale
    widths: tuple[float, ...]  # of a quantity's buckets. They are powers of two, so a row more does not move them.
    instant: float  # for times of day with dates: a span in which two records seldom fall by chance; else 0


class Terms(NamedTuple):
    """The terms of a column's value i are hashes[starts[i]:starts[i + 1]]. Hashes depend on content alone."""

    starts: Array
    hashes: Array


def _power_of_two(size: float) -> float:
    return float(2 ** np.round(np.log2(size)))


def _on_axis(positions: Array, scale: Scale) -> Array:
    """Where gaps are shares of the value, buckets are too."""
    return np.log(np.abs(positions) + 1e-9) if scale.relative else positions


def choose_terms(records: Records, frequencies: Frequencies, comparators: list[str]) -> list[TermChoice]:
    sample = records.codes[:1000, : len(comparators)]
    sizes = np.where(sample < 0, 0, records.text.offsets[sample + 1] - records.text.offsets[sample]).clip(
        0, _GRAMS_LENGTH
    )
    varied = [counts.counts.sum() < counts.present or len(counts.keys) > 100 for counts in frequencies.counts]
    spelled = [way in ("words", "edits") and varied[at] for at, way in enumerate(comparators)]
    characters = sizes[:, spelled].sum() / max(len(sample), 1) * frequencies.records
    grams = characters <= _GRAM_BUDGET or sum(varied) <= 2
    choices = []
    for at, (way, scale) in enumerate(zip(comparators, frequencies.scales, strict=True)):
        steps, count = len(set(scale.quantiles.tolist())) * (way == "gap"), frequencies.records
        axis = np.sort(_on_axis(scale.quantiles, scale))
        span = float(axis[len(axis) * 9 // 10] - axis[len(axis) // 10] or axis[-1] - axis[0]) if steps > 16 else 0.0
        buckets = [
            many
            for many in (16, 128, 1024)
            if span and steps > min(many, 400) and many <= count <= many * _LARGEST_BUCKET
        ]
        has_instants = span and records.engines[at] == MOMENT and steps > 100 and (scale.quantiles % 86400).any()
        instant = _power_of_two(span / count / _INSTANTS_A_RECORD) if has_instants else 0.0
        widths = tuple(_power_of_two(span / many) for many in buckets[-2:])
        choices.append(TermChoice(way in ("words", "edits"), grams and spelled[at], scale, widths, instant))
    return choices


@kernel
def _text_terms(
    text: Strings, first: int, keys: Array, words: bool, grams: bool, scratch: Scratch, terms: Terms
) -> None:
    hashes, count, low_bits = terms.hashes, 0, np.uint64(2)
    for value in range(len(keys)):
        hashes[count] = keys[value] >> low_bits << low_bits
        count += 1
        spelling = scratch.first[: decode(text, first + value, scratch.first[: _WORDS_LENGTH * words])]
        word, start = 0, 0
        for at in range(len(spelling) + 1):
            point = spelling[at] if at < len(spelling) else 0
            if at > start and (point <= JOINT or (is_digit(point) != is_digit(spelling[at - 1]) and at - start > 2)):
                if at - start < len(spelling):
                    hashes[count] = mix(np.uint64(word), at - start) << low_bits | np.uint64(WORD)
                    count += 1
                word, start = 0, at
            word, start = (word * 0x1000193 + point, start) if point > JOINT else (0, at + 1)
        if grams:
            for slot in scratch.second[: hash_grams(spelling[:_GRAMS_LENGTH], scratch.second)]:
                hashes[count] = mix(np.uint64(slot), GRAM) << low_bits | np.uint64(GRAM)
                count += 1
        terms.starts[value + 1] = count


def column_terms(records: Records, rarity: Rarity, column: int, choice: TermChoice) -> Terms:
    values = records.values(column)
    keys = records.keys[values]
    if records.engines[column] == TEXT:
        characters = int(np.diff(records.text.offsets[values.start : values.stop + 1]).clip(0, 4 * _WORDS_LENGTH).sum())
        terms = Terms(np.zeros(len(keys) + 1, np.int64), np.empty(2 * (len(keys) + characters), np.uint64))
        _text_terms(records.text, values.start, keys, choice.words, choice.grams, new_scratch(), terms)
        return Terms(terms.starts, terms.hashes[: terms.starts[-1]])
    rank, two = rarity.rank[values], np.uint64(2)
    # Equal times have equal ranks, however they are spelled.
    same = np.where((rank >= 0) & (records.parts[values] > 0), mix(rank.view(np.uint32).astype(np.uint64), 0), keys)
    layers = [same >> two << two]
    axis = _on_axis(np.nan_to_num(positions_of(records, column, choice.scale.centre)), choice.scale)
    for at, width in enumerate([*choice.widths, *filter(None, [choice.instant])]):
        kind = np.uint64(BUCKET if at < len(choice.widths) else WORD)
        for shift in (0.0, 0.5):  # overlapping, so that two close values share at least one
            bucket = np.floor(axis / width + shift).view(np.uint64)
            layers.append(mix(bucket, 2 * at + int(2 * shift)) << two | kind)
    wanted = (rank >= 0)[:, None] | (np.arange(len(layers)) == 0)
    return Terms(running_total(wanted.sum(axis=1)), np.stack(layers, axis=1)[wanted])
