"""The result of deduplicating one column."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mfdmatch.categories.statistics import DuplicateStatistics, duplicate_statistics


class Merge(NamedTuple):
    value: str
    canonical: str
    reason: str
    confidence: float


class CategoryMap(Mapping[Any, Any]):
    """Each value of a column with its canonical value. Values that are not text, such as NaN, are their own.

    `merges` explains each value that changes. `suggestions` are doubtful merges, which the map does not make.
    """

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

    def __repr__(self) -> str:
        return f"<CategoryMap: {len(self):,} values, {len(self.merges):,} merged, {len(self.suggestions):,} suggested>"

    @property
    def statistics(self) -> DuplicateStatistics:
        """Over the values that are text and not blank."""
        counts = {value: count for value, count in self.counts.items() if isinstance(value, str) and value.strip()}
        return duplicate_statistics(counts, self)

    def rows(self) -> Iterator[tuple[str, str, int, str, float | None]]:
        """(value, canonical, count, reason, confidence) for each text value, by entity and commonest first."""
        texts = [value for value in self.counts if isinstance(value, str)]
        totals: Counter[str] = Counter()
        for value in texts:
            totals[self[value]] += self.counts[value]
        texts.sort(
            key=lambda value: (-totals[self[value]], self[value], value in self.merges, -self.counts[value], value)
        )
        for value in texts:
            if merge := self.merges.get(value):
                yield value, merge.canonical, self.counts[value], merge.reason, merge.confidence
            elif doubt := self.suggestions.get(value):
                yield (
                    value,
                    value,
                    self.counts[value],
                    f"suggestion ({doubt.reason}): {doubt.canonical}",
                    doubt.confidence,
                )
            else:
                yield value, value, self.counts[value], "", None
