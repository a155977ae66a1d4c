"""A suggested rule with its reason, as lines of a rules file."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from mfdmatch.terminal import printable

IGNORED, GUARANTEES, DEPENDENCIES = SECTIONS = "Columns to ignore or read otherwise", "Guarantees", "Evidence"


@dataclass
class Draft:
    section: str
    rule: str
    reason: str
    why_off: str | None = "the data cannot tell whether it helps"

    def lines(self) -> Iterator[str]:
        yield from comment(self.reason)
        yield f"# {self.rule}   # off: {self.why_off}" if self.why_off else self.rule


def comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 118, initial_indent="# ", subsequent_indent="# ")


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")
