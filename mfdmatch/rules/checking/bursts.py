"""Find a column of times in which several sources each estimate when one thing happened."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.records import MOMENT, NUMBER, PLACE, Records
from mfdmatch.columns.times import HAS_CLOCK, HAS_YEAR
from mfdmatch.rules.checking.outliers import gaps_between
from mfdmatch.rules.checking.partitions import parsed_codes
from mfdmatch.rules.checking.sources import Source, Tally
from mfdmatch.rules.checking.spelling import rounded_up
from mfdmatch.rules.limits import ABSOLUTE, Limit

_PAUSES = 2.0 ** np.arange(15)  # in seconds: the silences that may end a burst
_MOST_RECORDS = 30_000
_LEAST_RIGHT = 0.9
_CLOSER = 0.7  # another quantity's usual gap within a burst, against that from one burst to the next


class Bursts(NamedTuple):
    column: int
    source: Source
    tally: Tally
    tolerance: str  # that nearly every burst keeps


def _are_estimates(records: Records, column: int, within: Array, between: Array) -> bool:
    """Whether the rows of a burst are near in another quantity, yet equal neither in that nor in time.

    Readings taken on a schedule have equal times, and the steps of one order have equal amounts.
    """

    def usual_gap(at: int, pairs: Array) -> float:
        gaps = gaps_between(records, Limit(at, ABSOLUTE, 0.0, 0.0), *pairs.T)
        return float(np.median(gaps[~np.isnan(gaps)])) if 2 * np.isnan(gaps).sum() < len(gaps) else 0.0

    others = np.flatnonzero(np.isin(records.engines, (NUMBER, PLACE))).tolist()
    return usual_gap(column, within) > 0 and any(
        0 < usual_gap(at, within) < _CLOSER * usual_gap(at, between) for at in others
    )


def _bursts_in(records: Records, column: int, sources: list[Source]) -> Bursts | None:
    codes = parsed_codes(records, column)
    timed = np.flatnonzero((codes >= 0) & (~records.parts[codes] & (HAS_CLOCK | HAS_YEAR) == 0)).astype(np.int32)
    if 2 * len(timed) < records.size:
        return None
    seconds = records.number[codes[timed]] - np.nan_to_num(records.second[codes[timed]])
    order = np.argsort(seconds, kind="stable")[:_MOST_RECORDS]
    timed, seconds = timed[order], seconds[order]
    silences = np.diff(seconds, prepend=-np.inf)
    options = [
        (source.tally(np.cumsum(silences > pause), timed), pause, source) for source in sources for pause in _PAUSES
    ]
    if not (options := [option for option in options if option[0].is_right(_LEAST_RIGHT)]):
        return None
    tally, pause, source = max(options, key=lambda option: option[0].worth)
    starts, steps = silences > pause, np.column_stack([timed[:-1], timed[1:]])
    if not _are_estimates(records, column, steps[~starts[1:]], steps[starts[1:]]):
        return None
    lengths = np.maximum.reduceat(seconds, np.flatnonzero(starts)) - seconds[starts]
    bound = rounded_up(float(np.quantile(lengths[lengths > 0], 0.98)), "s")
    return bound and Bursts(column, source, tally, bound[1])


def find_bursts(records: Records, sources: list[Source]) -> Bursts | None:
    columns = np.flatnonzero(records.engines == MOMENT).tolist() if sources else []
    found = filter(None, (_bursts_in(records, column, sources) for column in columns))
    return max(found, key=lambda bursts: bursts.tally.worth, default=None)
