from dataclasses import replace

import dask
import pytest

from datasets import people
from mfdmatch.distributed import sizes


@pytest.fixture(autouse=True)
def no_threads():
    with dask.config.set({"scheduler": "sync", "dataframe.shuffle.method": "tasks"}):
        yield


@pytest.fixture
def shrink(monkeypatch):
    """Make tasks so small that a small table takes many."""
    return lambda **limits: monkeypatch.setattr(sizes, "SIZES", sizes.Sizes(**limits))


@pytest.fixture(scope="session")
def persons():
    """Enough records for keys to be learned."""
    return people.generate(replace(people.SHAPE, rows=14_000), seed=3)


@pytest.fixture(scope="session")
def few():
    return people.generate(replace(people.SHAPE, rows=600), seed=4).tables[0]
