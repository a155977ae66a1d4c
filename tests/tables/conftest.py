import pytest

from mfdmatch.tables import ReadOptions, read_table


@pytest.fixture
def rows():
    """A table's header and rows as lists, with "" for an empty cell."""
    return lambda table: [table.column_names, *([cell or "" for cell in row] for row in _rows(table))]


def _rows(table):
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


@pytest.fixture
def read(tmp_path):
    """Save some content and read it as a table."""

    def read(content, name="people.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read
