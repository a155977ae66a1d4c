"""Rules as written: plain data that knows its place in the file, and nothing of any table."""

import re
from dataclasses import dataclass, field

from mfdmatch.errors import MfdmatchError

KINDS = ("text", "name", "code", "category", "number", "date", "time", "datetime", "place")
SPELLINGS = ("day first", "month first", "decimal comma", "decimal point")
COMPARATORS = ("words", "edits", "equality")
POLICIES = ("commonest", "median", "mean", "min", "max", "sum", "longest", "shortest", "first", "last", "all")
COUNTED_PIECES = ("part", "first", "last")
PIECES = (*COUNTED_PIECES, "digits", "letters", "number", "date", "time", "year")
SECONDS = {"s": 1, "min": 60, "h": 3600, "days": 86400}
SIMILAR_ENOUGH = 0.8  # unless a rule says otherwise: a typo in five letters
UNITS = (*SECONDS, "%", "edits", "km")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str

    def error(self, message: str, column: int = 0) -> MfdmatchError:
        start = max(0, column - 100)
        shown = self.text[start : column + 100].replace("\t", " ")
        return MfdmatchError(f"{self.file}, line {self.number}: {message}\n    {shown}\n    {' ' * (column - start)}^")


@dataclass(frozen=True)
class Word:
    """A column name, keyword or quoted text, and where it stands."""

    text: str
    line: Line
    column: int
    similar: float = 0.0  # the likeness, above 0, that the rule asks of this column in place of equality

    def error(self, message: str) -> MfdmatchError:
        return self.line.error(message, self.column)


@dataclass(frozen=True)
class Tolerance:
    """`within 15 min` is -15 to 15; `within 0 to 10 days` is one-sided."""

    low: float
    high: float
    unit: Word  # its text is one of UNITS, or empty

    @property
    def one_sided(self) -> bool:
        return self.low != -self.high


@dataclass(frozen=True)
class Statement:
    line: Line
    source: str  # the line without its comment
    verb: str  # the grammar's name for it: id, ignore, declare, dependency, require, match_when, ...
    columns: tuple[Word, ...] = ()  # the columns that it is about; a dependency's right side; a derived column
    inputs: tuple[Word, ...] = ()  # a dependency's left side, or what a column is derived from
    tolerance: Tolerance | None = None
    choice: str = ""  # the type, comparator, merge policy or way of deriving
    texts: tuple[str, ...] = ()  # aliases, missing markers, a pattern, or a declared spelling
    number: float = 0.0  # a weight, or the count in `first 3 of`


@dataclass(frozen=True)
class Rules:
    text: str = ""
    file: str = "rules"
    statements: list[Statement] = field(default_factory=list)
    recognising: bool = True  # whether meanings that are not declared are worked out; the paper's methods know none
    checking: bool = False  # dependencies are to be verified, and so read their columns as guarantees do

    def of(self, *verbs: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.verb in verbs]


def as_written(name: str) -> str:
    """A column's name as a rule would spell it."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) else '"' + name.replace('"', '""') + '"'
