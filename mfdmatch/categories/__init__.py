"""Merge the spellings of one category (`CA`, `California`, `Calfornia`) into a map for cleaning and ML."""

from mfdmatch.categories.categorymap import CategoryMap, Merge
from mfdmatch.categories.clusters import map_from_clusters
from mfdmatch.categories.dedupe import dedupe_categories
from mfdmatch.categories.mapfile import read_map, write_map
from mfdmatch.categories.statistics import DuplicateStatistics, duplicate_statistics
from mfdmatch.categories.table import dedupe_table

__all__ = [
    "CategoryMap",
    "DuplicateStatistics",
    "Merge",
    "dedupe_categories",
    "dedupe_table",
    "duplicate_statistics",
    "map_from_clusters",
    "read_map",
    "write_map",
]
