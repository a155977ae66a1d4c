"""The result of deduplicating one column."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from heapq import nlargest
from typing import Any, NamedTuple

from mfdmatch.categories.statistics import DuplicateStatistics, duplicate_statistics
from mfdmatch.display import SHOWN_ROWS, as_html


class Merge(NamedTuple):
    value: str
    canonical: str
    reason: str
    confidence: float


class CategoryMap(Mapping[Any, Any]):
    """Each value of a column with its canonical value. Values that are not text, such as NaN, are their own.

    `merges` explains each value that changes. `suggestions` are doubtful merges, which the map does not make.
    """

    column: Hashable = None  # its name, if the values came with one

    def __init__(self, counts: Mapping[Any, int], merges: list[Merge], suggestions: list[Merge]) -> None:
        self.counts = dict(counts)
        self.merges = {merge.value: merge for merge in merges}
        self.suggestions = {suggestion.value: suggestion for suggestion in suggestions}

    def __getitem__(self, value: Any) -> Any:
        if value in self.merges:
            return self.merges[value].canonical
        if value in self.counts or isinstance(value, float) and value != value:  # no two NaNs are equal
            return value
        raise KeyError(value)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def _heading(self) -> str:
        name = "" if self.column is None else f" of {self.column!r}"
        sizes = f"{len(self):,} values, {len(self.merges):,} merged, {len(self.suggestions):,} suggested"
        return f"CategoryMap{name}: {sizes}"

    def commonest_merges(self, most: int = SHOWN_ROWS) -> list[Merge]:
        return nlargest(most, self.merges.values(), key=lambda merge: self.counts[merge.value])

    def __repr__(self) -> str:
        lines = [f"\n  {merge.value!r} -> {merge.canonical!r} ({merge.reason})" for merge in self.commonest_merges()]
        return f"<{self._heading()}>{''.join(lines)}" + "\n  ..." * (len(self.merges) > len(lines))

    def _repr_html_(self) -> str:
        rows = [
            (*merge[:2], self.counts[merge.value], merge.reason, f"{merge.confidence:.2f}")
            for merge in self.commonest_merges()
        ]
        return as_html(self._heading(), ["value", "canonical", "count", "reason", "confidence"], rows, len(self.merges))

    def of(self, column: Hashable) -> "CategoryMap":
        """This map, now knowing its column's name."""
        self.column = column
        return self

    @property
    def statistics(self) -> DuplicateStatistics:
        """Over the values that are text and not blank."""
        counts = {value: count for value, count in self.counts.items() if isinstance(value, str) and value.strip()}
        return duplicate_statistics(counts, self)


def by_entity(counts: Mapping[Any, int], canonical: Mapping[str, str]) -> list[str]:
    """The text values: the largest entity first, and in each the canonical value and then the commonest."""
    texts = [value for value in counts if isinstance(value, str)]
    totals: Counter[str] = Counter()
    for value in texts:
        totals[canonical[value]] += counts[value]

    def place(value: str) -> tuple[int, str, bool, int, str]:
        return -totals[canonical[value]], canonical[value], canonical[value] != value, -counts[value], value

    return sorted(texts, key=place)
