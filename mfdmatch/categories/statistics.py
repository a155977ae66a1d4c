"""How much duplication a column has: Table IV of Shah, Parashos and Kumar."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class DuplicateStatistics:
    rows: int  # |r|
    categories: int  # |C|
    entities: int  # |E|
    entities_with_duplicates: int  # |ED|
    median_duplicates: float  # median |D_k|; 0 with no duplicates
    median_occurrence: float  # median occ({D_ki}): the % of its entity's rows that one duplicate holds

    @property
    def percent_with_duplicates(self) -> float:
        """|ED| / |E|"""
        return 100 * self.entities_with_duplicates / max(self.entities, 1)

    @property
    def percent_reduction(self) -> float:
        """1 - |E| / |C|"""
        return 100 * (self.categories - self.entities) / max(self.categories, 1)

    @property
    def rows_per_category(self) -> float:
        """|rC| before deduplication."""
        return self.rows / max(self.categories, 1)

    @property
    def rows_per_entity(self) -> float:
        """|rC| after deduplication."""
        return self.rows / max(self.entities, 1)


def duplicate_statistics(counts: Mapping[str, int], canonical: Mapping[str, str]) -> DuplicateStatistics:
    """Statistics of a column with these value counts. A value that the map lacks is its own entity."""
    entities = defaultdict(list)
    for value in filter(counts.get, counts):
        entities[canonical.get(value, value)].append(counts[value])
    duplicated = [(sorted(own)[:-1], sum(own)) for own in entities.values() if len(own) > 1]
    return DuplicateStatistics(
        rows=sum(counts.values()),
        categories=sum(map(len, entities.values())),
        entities=len(entities),
        entities_with_duplicates=len(duplicated),
        median_duplicates=median([len(extra) for extra, _ in duplicated] or [0]),
        median_occurrence=median([100 * count / rows for extra, rows in duplicated for count in extra] or [0]),
    )
