"""How much duplication a column has: Table IV of Shah, Parashos and Kumar."""

from collections import Counter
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
    entity_of = {value: canonical.get(value, value) for value, count in counts.items() if count > 0}
    sizes = Counter(entity_of.values())
    spellings: dict[str, list[int]] = {entity: [] for entity, size in sizes.items() if size > 1}
    for value, entity in entity_of.items():
        if entity in spellings:
            spellings[entity].append(counts[value])
    occurrences = []
    for group in spellings.values():
        rows = sum(group)
        occurrences += [100 * count / rows for count in sorted(group)[:-1]]
    return DuplicateStatistics(
        rows=sum(counts.values()),
        categories=len(entity_of),
        entities=len(sizes),
        entities_with_duplicates=len(spellings),
        median_duplicates=median([len(group) - 1 for group in spellings.values()] or [0]),
        median_occurrence=median(occurrences or [0]),
    )
