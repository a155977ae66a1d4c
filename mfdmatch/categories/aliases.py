"""Values that the user says are one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mfdmatch.categories.forms import Column, Form, Link
from mfdmatch.errors import MfdmatchError

_CERTAIN = 10.0


def alias_groups(aliases: Any) -> list[tuple[str, ...]]:
    """Groups of texts from `{"NYC": "New York"}`, `{"New York": ["NYC", "NY"]}` or `[["NYC", "New York"]]`."""
    if isinstance(aliases, Mapping):
        aliases = [[one, *(more if isinstance(more, list | tuple | set) else [more])] for one, more in aliases.items()]
    groups = list(aliases) if isinstance(aliases, Iterable) else [] if aliases is None else [aliases]
    for group in groups:
        if not isinstance(group, list | tuple | set) or not all(isinstance(text, str) for text in group):
            raise MfdmatchError(f'aliases holds {group!r}, not a group of texts. Write it like {{"NYC": "New York"}}.')
    return [tuple(group) for group in groups]


class Aliases:
    def __init__(self, column: Column, groups: Iterable[Iterable[str]]) -> None:
        same: dict[str, set[str]] = {}
        for group in groups:
            keys = {column.read(text).key for text in group}
            keys = keys.union(*(same.get(key, ()) for key in keys))
            same.update(dict.fromkeys(keys, keys))
        self.targets = {
            key: min(present, key=lambda form: form.rank)
            for key, keys in same.items()
            if (present := [column.by_key[other] for other in keys if other in column.by_key])
        }

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms if self.targets else ():
            if form.key in self.targets:
                yield Link(form, self.targets[form.key], ("alias",), _CERTAIN)
