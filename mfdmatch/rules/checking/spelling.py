"""Write names and tolerances the way a rules file spells them."""

from collections.abc import Iterable

import numpy as np

from mfdmatch.rules.statements import SECONDS, as_written

_ROUND_NUMBERS = np.outer(10.0 ** np.arange(-6, 15), [1, 1.5, 2, 3, 5, 7.5]).ravel()
_ROUND_TIMES = [
    *((amount, "s") for amount in (1, 5, 15, 30)),
    *((amount, "min") for amount in (1, 2, 5, 10, 15, 20, 30, 45, 60, 90)),
    *((amount, "h") for amount in (2, 3, 6, 12)),
    *((amount, "days") for amount in (1, 2, 3, 5, 7, 10, 14, 30, 60, 90, 180, 366)),
]


def names(columns: Iterable[str]) -> str:
    return ", ".join(map(as_written, columns))


def rounded_up(gap: float, unit: str) -> tuple[float, str] | None:
    """A round tolerance that covers a gap, and its words; None if there is none. `unit` is "", "%" or "s"."""
    if unit == "s":
        fitting = [(amount * SECONDS[name], f"{amount} {name}") for amount, name in _ROUND_TIMES]
    else:
        scale = 100 if unit == "%" else 1
        fitting = [(amount / scale, f"{amount:.7f}".rstrip("0").rstrip(".") + unit) for amount in _ROUND_NUMBERS]
    return next((option for option in fitting if option[0] >= gap * (1 - 1e-9)), None)
