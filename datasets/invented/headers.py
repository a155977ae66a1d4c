"""Headers as people write them, in one style for a whole table."""

from collections.abc import Callable
from dataclasses import replace

from anyascii import anyascii

from datasets.generator import Dice
from datasets.invented.header_words import LANGUAGES, WORDS
from datasets.layout import Dataset

_OPAQUE_SHARE = 0.15
_CASES: tuple[Callable[[str], str], ...] = (
    lambda words: words.replace(" ", "_"),
    lambda words: words.replace(" ", "_"),
    str.title,
    str.capitalize,
    lambda words: words.title().replace(" ", ""),
    lambda words: words[0] + words.title().replace(" ", "")[1:],
    lambda words: words.upper().replace(" ", "_"),
    lambda words: words.replace(" ", ""),
)


def opaque(data: Dataset) -> Dataset:
    """The same tables under the headers col1, col2 and so on. Columns that two files share still share a name."""
    return _renamed(data, {name: f"col{number}" for number, name in enumerate(_columns(data), 1)})


def restyled(data: Dataset, dice: Dice, local_language: str) -> Dataset:
    """Headers in a random language and case, or opaque ones, and at times the columns in another order."""
    columns = _columns(data)
    if dice.chance(0.3):
        dice.random.shuffle(columns)
        data = replace(data, tables=[table[[name for name in columns if name in table]] for table in data.tables])
    if dice.chance(_OPAQUE_SHARE):
        return opaque(data)
    language = dice.pick(LANGUAGES) if dice.chance(0.1) else local_language if dice.chance(0.7) else "en"
    case, fold = dice.pick(_CASES), dice.pick([str, anyascii])
    names: dict[str, str] = {}
    for column in columns:
        words = WORDS.get(column, {})
        options = [case(fold(word)) for word in words.get(language) or words.get("en") or [column.replace("_", " ")]]
        taken = {name.lower() for name in names.values()}
        names[column] = dice.pick(
            [name for name in options if name.lower() not in taken] or [f"{options[0]}{len(names)}"]
        )
    return _renamed(data, names)


def _columns(data: Dataset) -> list[str]:
    return list(dict.fromkeys(name for table in data.tables for name in table))


def _renamed(data: Dataset, names: dict[str, str]) -> Dataset:
    return replace(data, tables=[table.rename(columns=names) for table in data.tables])
