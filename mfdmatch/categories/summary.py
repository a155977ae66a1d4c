"""What `categories` and `apply` tell the user."""

from collections.abc import Iterator, Mapping, Sequence

from mfdmatch.categories.apply import Applied
from mfdmatch.categories.categorymap import CategoryMap
from mfdmatch.terminal import counted

_HEADINGS = (
    ("", "", "", "", "entities with", "median", "median", "rows per", ""),
    ("column", "values", "entities", "fewer", "duplicates", "duplicates", "occurrence", "category", "suggested"),
)
_EXAMPLES = 3


def _short(text: str, width: int = 40) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def some_columns(names: Sequence[str]) -> str:
    return ", ".join(_short(name, 30) for name in names[:8]) + ", ..." * (len(names) > 8)


def _statistics(name: str, found: CategoryMap) -> tuple[str, ...]:
    of = found.statistics
    return (
        _short(name, 30),
        f"{of.categories:,}",
        f"{of.entities:,}",
        f"{of.percent_reduction:.1f}%",
        f"{of.percent_with_duplicates:.1f}%",
        f"{of.median_duplicates:g}",
        f"{of.median_occurrence:.1f}%",
        f"{of.rows_per_category:,.1f} > {of.rows_per_entity:,.1f}",
        f"{len(found.suggestions):,}",
    )


def describe_maps(maps: Mapping[str, CategoryMap]) -> Iterator[str]:
    """The paper's statistics for the columns with something to review, their largest merges, and the other columns."""
    dirty = {name: found for name, found in maps.items() if found.merges or found.suggestions}
    if dirty:
        lines = [*_HEADINGS, *(_statistics(name, found) for name, found in dirty.items())]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        for name, *figures in lines:
            yield "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
        yield ""
    for name, found in dirty.items():
        for merge in found.commonest_merges(_EXAMPLES):
            yield f"{_short(name, 30)}: {_short(merge.value)!r} -> {_short(merge.canonical)!r} ({merge.reason})"
    if clean := [name for name in maps if name not in dirty]:
        yield f"no duplicates in {counted(len(clean), 'column')}: {some_columns(clean)}"


def _some(values: Sequence[str]) -> str:
    return ", ".join(repr(_short(value)) for value in values[:_EXAMPLES]) + ", ..." * (len(values) > _EXAMPLES)


def describe_applied(report: Sequence[Applied]) -> Iterator[str]:
    for done in report:
        yield f"{done.column}: {counted(done.cells, 'cell')} changed"
        for values, remark in (
            (done.unlisted, "not in the map, left alone"),
            (done.unused, "in the map but not in the file"),
            (done.invented, "new, from the map"),
        ):
            if values:
                yield f"  {counted(len(values), 'value')} {remark}: {_some(values)}"
