"""Values that the user says are one."""

from collections.abc import Iterable, Mapping
from typing import Any

from mfdmatch.categories.forms import Column, Form
from mfdmatch.errors import MfdmatchError


def alias_groups(aliases: Any) -> list[tuple[str, ...]]:
    """Groups of texts from `{"NYC": "New York"}`, `{"New York": ["NYC", "NY"]}` or `[["NYC", "New York"]]`."""
    if isinstance(aliases, Mapping):
        aliases = [[one, *(more if isinstance(more, list | tuple | set) else [more])] for one, more in aliases.items()]
    groups = list(aliases) if isinstance(aliases, Iterable) else [] if aliases is None else [aliases]
    for group in groups:
        if not isinstance(group, list | tuple | set) or not all(isinstance(text, str) for text in group):
            raise MfdmatchError(f'aliases holds {group!r}, not a group of texts. Write it like {{"NYC": "New York"}}.')
    return [tuple(group) for group in groups]


def alias_targets(column: Column, groups: Iterable[Iterable[str]]) -> dict[str, Form]:
    """For the key of each alias, the commonest form that it is one with."""
    same: dict[str, set[str]] = {}
    for group in groups:
        keys = {column.read(text).key for text in group}
        keys = keys.union(*(same.get(key, ()) for key in keys))
        same.update(dict.fromkeys(keys, keys))
    return {key: form for form in reversed(column.forms) for key in same.get(form.key, ())}
