"""How a command ends when it cannot finish: in one line, with its partial files removed."""

import errno
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from mfdmatch import terminal
from mfdmatch.errors import MfdmatchError

# How a lack of memory is worded when a library is loaded or a thread starts.
_NO_MEMORY = re.compile(
    "failed to map segment|cannot map zero-fill|cannot allocate memory|can't start new thread|launch worker thread"
    "|bad_alloc|paging file is too small",
    re.IGNORECASE,
)
_received: int = signal.SIGINT


def unwind_on_signals() -> None:
    """Treat a request to end, or a closed terminal, like Ctrl-C."""

    def unwind(number: int, frame: object) -> None:
        global _received
        if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the clean-up short
            _received = number
            raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
            signal.signal(number, unwind)


def stop() -> NoReturn:
    with suppress(OSError):
        terminal.say("stopped")
        sys.stdout.flush()
    os._exit(128 + _received)  # a normal exit would wait for running kernels


@contextmanager
def reported() -> Iterator[None]:
    """End with status 2 and a message for a failure that is the input's or the machine's. Ours keep their traceback."""
    try:
        yield
    except Exception as error:
        if (message := _message(error)) is None:
            raise
        _drop_unwritable_output()
        with suppress(OSError):
            terminal.say(f"error: {message}")
        sys.exit(2)


def _message(error: BaseException) -> str | None:
    if isinstance(error, MfdmatchError):
        return str(error)
    if _is_out_of_memory(error):
        return "out of memory. Allow the process more, use fewer columns or rows, or spread the job with --scheduler."
    if not isinstance(error, OSError) or not error.errno:
        return None
    reason = os.strerror(error.errno).lower()
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"cannot write {error.filename or 'the output'}: {reason}; free some space, or send it elsewhere"
    return f"cannot use {error.filename or 'a file or stream'}: {reason}; check it, and run the command again"


def _is_out_of_memory(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            return True
        error = error.__context__
    return False


def _drop_unwritable_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
