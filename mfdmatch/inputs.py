"""The types of what public functions take. Frames go by what they can do, so that naming them imports no library."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from mfdmatch.tables.files import FilePath
from mfdmatch.tables.table import Table


class Frame(Protocol):
    """A pandas, polars or Arrow table, or any other that can hand its columns to Arrow."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class LazyFrame(Protocol):
    """A polars query."""

    def lazy(self) -> object: ...


class DaskFrame(Protocol):
    def __dask_graph__(self) -> object: ...


class DaskClient(Protocol):
    def scheduler_info(self) -> object: ...


TableSource: TypeAlias = FilePath | Frame | LazyFrame | Table
RulesSource: TypeAlias = FilePath | Sequence[str]  # a path, the rules' text, or their lines
Columns: TypeAlias = str | Sequence[str]
On: TypeAlias = Columns | Mapping[str, str]  # a mapping goes from the first table's names to the second's
RowId: TypeAlias = str | int
LabelsSource: TypeAlias = TableSource | Sequence[tuple[RowId, RowId, str]]
AliasesSource: TypeAlias = Mapping[str, str | Iterable[str]] | Iterable[Iterable[str]]
Judge: TypeAlias = Callable[[dict[str, Any], dict[str, Any]], bool | None]
