"""Settings for a process that runs one job and ends. A library must not make them, since the process is not its."""

import atexit
import ctypes
import gc
import os
import sys

_M_ARENA_MAX = -8  # of glibc's mallopt


def trim_for_one_job() -> None:
    """Call before numpy and pyarrow are imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, against ours
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        # One heap for Arrow, numpy and every thread, so that what one frees another can use: a quarter less memory.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        library.mallopt(_M_ARENA_MAX, 1)
