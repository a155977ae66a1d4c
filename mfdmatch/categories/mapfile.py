"""Read and write category maps."""

import csv
from pathlib import Path


def read_map(path: str | Path) -> dict[str, dict[str, str]]:
    """For each column of a map file, its values' canonical values."""
    columns: dict[str, dict[str, str]] = {}
    with open(path, newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            columns.setdefault(row["column"], {})[row["value"]] = row["canonical"]
    return columns
