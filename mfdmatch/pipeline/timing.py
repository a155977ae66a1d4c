"""Name the stage that is running, for progress, and time it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mfdmatch.terminal import progress


class Stages(dict[str, float]):
    """Seconds by stage."""

    @contextmanager
    def __call__(self, name: str, doing: str) -> Iterator[None]:
        progress(doing)
        start = time.perf_counter()
        yield
        self[name] = self.get(name, 0.0) + time.perf_counter() - start
