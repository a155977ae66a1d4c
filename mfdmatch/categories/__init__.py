"""Merge the spellings of one category (`CA`, `California`, `Calfornia`) into a map for cleaning and ML."""

from mfdmatch.categories.dedupe import dedupe_categories
from mfdmatch.categories.mapfile import read_map
from mfdmatch.categories.statistics import DuplicateStatistics, duplicate_statistics

__all__ = ["DuplicateStatistics", "dedupe_categories", "duplicate_statistics", "read_map"]
