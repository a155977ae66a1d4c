"""Run GIL-free work on all cores. A pool lives for one call, so forking and calls from threads are safe."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_ENOUGH_CHUNKS = 8
_OUTWEIGHS = 0.8  # of the sizes together
_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _limit.get() or cores or 1


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    token = _limit.set(count or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def in_parallel(work: Callable[[Item], Answer], items: Iterable[Item], sizes: Sequence[float] = ()) -> list[Answer]:
    """`work` on each item, answers in order. Parallel calls made inside `work` run serially.

    Given their `sizes`, the largest items start first, so that no core is left to finish one alone. One that outweighs
    all the others by far runs after them by itself, with every core for the calls inside it.
    """
    items = list(items)
    workers = min(thread_count(), len(items))
    if workers <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(workers, initializer=_limit.set, initargs=(1,))
    try:
        order = sorted(range(len(items)), key=lambda at: -sizes[at] if sizes else 0)
        alone = order.pop(0) if sizes and sizes[order[0]] > _OUTWEIGHS * sum(sizes) else None
        started = {at: pool.submit(work, items[at]) for at in order}
        answers = {at: started[at].result() for at in sorted(order)}
        return [work(item) if at == alone else answers[at] for at, item in enumerate(items)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_chunks(work: Callable[[int, int], Answer], total: int, size: int, least: int | None = None) -> list[Answer]:
    """`work(start, stop)` over range(total), at least once. Chunks do not depend on the thread count.

    Where there would be too few to share out, they shrink, but not below `least`.
    """
    size = min(size, max(-(-total // _ENOUGH_CHUNKS), least or size))
    return in_parallel(lambda start: work(start, min(start + size, total)), range(0, max(total, 1), size))
