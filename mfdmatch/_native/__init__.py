"""Compiled kernels and the threads that run them."""

from mfdmatch._native.kernel import LANE_COUNT, LANES, Array, helper, kernel, popcount, prefetch
from mfdmatch._native.threads import at_once, in_chunks, in_parallel, thread_count, use_threads

__all__ = [
    "LANES",
    "LANE_COUNT",
    "Array",
    "at_once",
    "helper",
    "in_chunks",
    "in_parallel",
    "kernel",
    "popcount",
    "prefetch",
    "thread_count",
    "use_threads",
]
