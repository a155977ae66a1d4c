"""How much one task holds. Partitions follow from these and the data, so no cluster can change a result."""

from dataclasses import dataclass

from mfdmatch.tables.limits import MIB

MOST_ROWS = 2**31 - 1  # a pair of records is one 64-bit integer


@dataclass(frozen=True)
class Sizes:
    rows: int = 500_000  # in a piece of the input, a shard of the records, or a batch to score
    bytes: int = 48 * MIB  # likewise
    whole_file_bytes: int = 256 * MIB  # of a file whose format cannot be read in pieces
    sample: int = 500_000  # rows that the columns' types are read from
    sample_bytes: int = 48 * MIB  # of those, and of the spellings that every worker holds
    leading: int = 30_000  # records of each file that the fit is given unasked; it samples from the first 12,000
    entries: int = 2_000_000  # in a bucket of one key's hashes, or of the edges between records
    group: int = 500_000  # records; a larger connected group is cut at its weakest pairs


SIZES = Sizes()


def parts_for(total: int, size: int) -> int:
    return max(1, -(-total // size))
