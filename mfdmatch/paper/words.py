"""The paper's terms: the words of each value, and how many records hold each."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.columns.distinct import Numbering, Strings, hash_strings, running_total
from mfdmatch.columns.normalise import JOINT
from mfdmatch.columns.records import Records
from mfdmatch.paper.spelling import spell_values

# In a few rows every word looks common, and those that matches share would count for nothing.
_FEWEST_RECORDS = 500


class Words(NamedTuple):
    """Value v is the terms terms[starts[v]:starts[v + 1]], in the order written."""

    codes: Array  # record, column of evidence -> value
    starts: Array
    terms: Array
    frequencies: Array  # for each term, the records that hold it
    total: float  # the N in log(N / frequency)


@kernel
def _count_records(words: Words, last_seen: Array) -> None:
    for record in range(len(words.codes)):
        for value in words.codes[record]:
            for term in words.terms[words.starts[max(value, 0)] : words.starts[value + 1]]:
                words.frequencies[term] += last_seen[term] != record
                last_seen[term] = record


def _split(text: Strings) -> tuple[Array, Strings]:
    """Each value's first word, and all the words."""
    letters = text.data > JOINT
    opens = np.append(True, ~letters)
    opens[text.offsets] = True
    firsts = np.flatnonzero(letters & opens[:-1])
    lasts = np.flatnonzero(letters & np.append(opens[1:-1] | ~letters[1:], True))
    return np.searchsorted(firsts, text.offsets), Strings(running_total(lasts + 1 - firsts), text.data[letters])


def words_of(records: Records, columns: int) -> tuple[Words, Strings]:
    """The words of the first columns, and each term's text."""
    starts, written = _split(spell_values(records, columns))
    numbering = Numbering(hash_strings(written))
    codes, frequencies = np.ascontiguousarray(records.codes[:, :columns]), np.zeros(len(numbering.keys), np.int32)
    words = Words(codes, starts, numbering.codes, frequencies, float(max(records.size, _FEWEST_RECORDS)))
    _count_records(words, np.full(len(frequencies), -1, np.int32))
    return words, written.take(numbering.firsts)
