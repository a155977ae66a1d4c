"""Checks of the arguments that `impact` and `simulate` take."""

from collections.abc import Collection, Iterable
from math import inf
from numbers import Integral, Real
from typing import Any

from mfdmatch.errors import MfdmatchError, did_you_mean

MAX_SEED = 2**31 - 1


def listed(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(() if names is None else names))


def chosen(kind: str, names: str | Iterable[str] | None, known: Collection[str]) -> list[str]:
    """The given names, or all the known ones for none or `all`."""
    names = listed(names)
    for name in names:
        if name != "all" and name not in known:
            raise MfdmatchError(f"there is no {kind} {name!r}; {did_you_mean(str(name), known)}")
    return list(known) if not names or "all" in names else names


def check_number(name: str, value: Any, least: float, most: float = inf, whole: bool = True) -> None:
    is_number = isinstance(value, Integral if whole else Real)
    if not (is_number and least <= value <= most):
        bounds = f"of at least {least:,}" if most == inf else f"from {least:,} to {most:,}"
        raise MfdmatchError(f"{name} must be a {'whole ' if whole else ''}number {bounds}, not {value!r}")


def check_seed_and_threads(seed: int, threads: int | None) -> None:
    check_number("seed", seed, 0, MAX_SEED)
    if threads is not None:
        check_number("threads", threads, 1)
