"""Messages and progress on stderr. The library is silent until the command line turns them on."""

import io
import os
import re
import sys
import time

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 2.0
_last_shown: float | None = None


def printable(text: str) -> str:
    """Text with terminal control codes spelled out, so that a cell cannot act on the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_any_text() -> None:
    """Make standard output take every character: as UTF-8 where it is redirected, or else spelled out."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_chosen = sys.stdout.isatty() or os.environ.get("PYTHONIOENCODING")
        sys.stdout.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def show_progress() -> None:
    global _last_shown
    _last_shown = time.monotonic()


def hide_progress() -> None:
    global _last_shown
    _last_shown = float("inf")


def is_command_line() -> bool:
    return _last_shown is not None


def progress(text: str, at_once: bool = False) -> None:
    """Say what is being done, if nothing has been said for a while."""
    global _last_shown
    if _last_shown is not None and (at_once or time.monotonic() - _last_shown >= _QUIET_SECONDS):
        _last_shown = max(_last_shown, time.monotonic())
        say(f"... {text}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
