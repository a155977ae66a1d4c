import threading

import pytest

from mfdmatch._native import at_once, in_parallel, thread_count, use_threads


def test_the_earliest_items_error_is_raised_though_a_later_one_fails_first():
    later_failed = threading.Event()

    def work(item):
        if item == 0:
            later_failed.wait(10)
        later_failed.set()
        raise ValueError(item)

    with use_threads(2), pytest.raises(ValueError, match="0"):
        in_parallel(work, range(2))


def test_only_an_item_that_outweighs_the_rest_has_every_core():
    with use_threads(3):
        assert in_parallel(lambda _: thread_count(), "abc", [1, 50, 1]) == [1, 3, 1]
        assert in_parallel(lambda _: thread_count(), "abc", [1, 2, 1]) == [1, 1, 1]
        assert at_once(thread_count, str) == (1, "")
