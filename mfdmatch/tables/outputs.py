"""Outputs appear whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mfdmatch.errors import MfdmatchError


def check_outputs(outputs: Iterable[Any], inputs: Iterable[Any]) -> None:
    sources = {os.path.realpath(path) for path in inputs if isinstance(path, str | os.PathLike)}
    for path in outputs:
        if path not in (None, "-") and os.path.realpath(path) in sources:
            raise MfdmatchError(f"{path} is an input; choose another name for the output")


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    partial = Path(path).with_name(f".{os.urandom(4).hex()}.{Path(path).name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
