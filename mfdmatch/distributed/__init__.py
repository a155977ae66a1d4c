"""The same job on a Dask cluster. These modules only move rows and pairs; the single-machine stages do the work."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from mfdmatch.errors import MfdmatchError


def _require_dask() -> None:
    if not (find_spec("dask") and find_spec("distributed")):
        raise MfdmatchError(
            'a cluster needs Dask, which is not installed; in your clone of mfdmatch, run: pip install ".[dask]"'
        )


def link_files(files: Sequence[str], output: str, scheduler: Any, **options: Any) -> str:
    """Link files on a cluster, write the output, and return the summary."""
    _require_dask()
    from mfdmatch.distributed import entry

    return entry.link_files(files, output, scheduler, options)


def link_frames(sources: Sequence[Any], scheduler: Any = None, **options: Any) -> Any:
    """Link tables, and return a Dask DataFrame of their rows with `cluster_id` and `match_score`."""
    _require_dask()
    from mfdmatch.distributed import entry

    return entry.link_frames(sources, scheduler, options)
