"""Settings for a process that runs one job and ends. A library must not make them, since the process is not its."""

import atexit
import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_M_ARENA_MAX = -8  # of glibc's mallopt


@contextmanager
def one_job() -> Iterator[None]:
    """Enter before numpy and pyarrow are imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, against ours
    gc.set_threshold(200_000)
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        # One heap for Arrow, numpy and every thread, so that what one frees another can use: a quarter less memory.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        library.mallopt(_M_ARENA_MAX, 1)
    atexit.register(_leave)  # the first registered is the last to run
    try:
        yield
    except BaseException as ending:
        if not isinstance(ending, SystemExit) or ending.code:
            atexit.unregister(_leave)
        raise


def _leave() -> None:
    """Taking the interpreter apart would only take time."""
    with suppress(OSError, ValueError, AttributeError):  # the usual exit reports a stream that is full or closed
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
