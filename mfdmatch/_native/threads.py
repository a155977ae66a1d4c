"""Run GIL-free work on all cores. Threads live for one call, so forking and calls from threads are safe."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from operator import call
from threading import Thread
from typing import Any, TypeVar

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
    waiting = deque(sorted(range(len(items)), key=lambda at: -sizes[at] if sizes else 0))
    alone = waiting.popleft() if sizes and sizes[waiting[0]] > _OUTWEIGHS * sum(sizes) else None
    answers: dict[int, Answer] = {}
    failures: dict[int, BaseException] = {}

    def take_turns(caught: type[BaseException]) -> None:
        with use_threads(1), suppress(IndexError):
            while True:
                at = waiting.popleft()
                try:
                    if not failures or at < min(failures.copy()):  # the first item's error is the one to raise
                        answers[at] = work(items[at])
                except caught as failure:
                    failures[at] = failure

    others = [Thread(target=take_turns, args=(BaseException,)) for _ in range(workers - 1)]
    try:
        for thread in others:
            thread.start()
        take_turns(Exception)
        for thread in others:
            thread.join()
    finally:
        waiting.clear()
    if failures:
        raise failures[min(failures)]
    return [work(item) if at == alone else answers[at] for at, item in enumerate(items)]


def at_once(one: Callable[[], Item], other: Callable[[], Answer]) -> tuple[Item, Answer]:
    answers: list[Any] = in_parallel(call, (one, other))
    return answers[0], answers[1]


def in_chunks(work: Callable[[int, int], Answer], total: int, size: int, least: int | None = None) -> list[Answer]:
    """`work(start, stop)` over range(total), at least once. Chunks do not depend on the thread count.

    Where there would be too few to share out, they shrink, but not below `least`.
    """
    size = min(size, max(-(-total // _ENOUGH_CHUNKS), least or size))
    return in_parallel(lambda start: work(start, min(start + size, total)), range(0, max(total, 1), size))
