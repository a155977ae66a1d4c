"""The input's rows with their clusters: as one file, a folder of parts, or a Dask DataFrame."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
import numpy as np
import pyarrow as pa

from mfdmatch.distributed.arrays import column, table_of
from mfdmatch.distributed.survey import Place, Survey, on_piece, shaped_like, witness_of
from mfdmatch.distributed.tasks import Parts, each, keep, stream, task
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Rows
from mfdmatch.results.frames import made_way
from mfdmatch.tables import Table, check_outputs, stack, write_table
from mfdmatch.tables.arrow import strings, to_arrow
from mfdmatch.tables.files import files_named
from mfdmatch.tables.outputs import output_format, write_failure

_PART = re.compile(r"linked-\d{5,}\.parquet")
_PARTIAL = ".partial-"


def is_folder(output: str) -> bool:
    """A folder, or a new name that ends in a slash or has no extension."""
    path = os.path.expanduser(output)
    if output == "-" or os.path.exists(path):
        return output != "-" and os.path.isdir(path)
    return output.endswith(("/", os.sep)) or not os.path.splitext(output)[1]


def check_output(output: str, inputs: Sequence[str | None], others: Sequence[str]) -> None:
    if not is_folder(output):
        check_outputs([output], inputs, others=others)
        output_format(output)
        return
    check_outputs([], inputs, others=others)
    folder = Path(output).expanduser().resolve()
    for name in filter(None, inputs):
        if any(Path(path).resolve().is_relative_to(folder) for path in files_named(os.fspath(name))):
            raise MfdmatchError(f"writing {output} would overwrite the input {name}; choose another folder")
    for other in others:
        if other != "-" and Path(other).expanduser().resolve().is_relative_to(folder):
            raise MfdmatchError(f"the folder {output} is for the output's parts alone; put {other} elsewhere")
    held = os.listdir(folder) if folder.exists() else []
    if strays := [name for name in held if not _PART.fullmatch(name) and not name.startswith(_PARTIAL)]:
        raise MfdmatchError(
            f"the folder {output} holds {min(strays)}, which is not an earlier output; name a new folder"
        )
    with _staging(folder, output):
        pass


@contextmanager
def _staging(folder: Path, name: str) -> Iterator[Path]:
    """A hidden folder for the new parts: inside one that exists, since that may be a mount point."""
    hidden = (folder if folder.exists() else folder.parent) / f"{_PARTIAL}{os.urandom(6).hex()}"
    try:
        hidden.mkdir()
        yield hidden
    except OSError as error:
        raise write_failure(name, error) from None
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def _replace_parts(folder: Path, parts: list[Path]) -> None:
    """Move the earlier parts aside and the new ones in. If that is cut short, move them all back."""
    aside = folder / f".earlier-{os.urandom(6).hex()}"
    moves = [(part, aside / part.name) for part in sorted(folder.iterdir()) if _PART.fullmatch(part.name)]
    moves += [(part, folder / part.name) for part in parts]
    aside.mkdir()
    try:
        for source, target in moves:
            source.replace(target)
    except BaseException:
        try:
            for source, target in reversed(moves):
                if not source.exists() and target.exists():
                    target.replace(source)
            aside.rmdir()
        except OSError as error:
            raise MfdmatchError(
                f"cannot move files in {folder} ({error.strerror}); parts of the earlier output are in {aside.name} "
                "there, so move them back or name a new folder"
            ) from None
        raise
    shutil.rmtree(aside, ignore_errors=True)


def _file_labels(survey: Survey) -> list[str]:
    return Rows(survey.files.witnesses, []).file_names if len(survey.files.witnesses) > 1 else []


def _added(clusters: pa.Table, place: Place, labels: Sequence[str]) -> dict[str, pa.Array]:
    scores = column(clusters, "match_score")
    added = {"source_file": pa.repeat(strings(labels)[place.side], clusters.num_rows)} if labels else {}
    return added | {
        "cluster_id": to_arrow(column(clusters, "cluster_id")),
        "match_score": to_arrow(scores, np.isnan(scores)),
    }


def _linked(table: Table, place: Place, clusters: pa.Table, witness: pa.Table, labels: Sequence[str]) -> pa.Table:
    cells, added = shaped_like(witness, table.cells), _added(clusters, place, labels)
    return pa.Table.from_arrays([*cells.columns, *added.values()], [*made_way(cells.column_names, added), *added])


def _witness(survey: Survey) -> pa.Table:
    return witness_of(stack(survey.files.witnesses))


def _write_part(linked: pa.Table, path: Path) -> None:
    if not path.parent.is_dir():
        raise MfdmatchError(
            f"a worker cannot reach {path.parent.parent}; choose a folder that every worker has, or write one file"
        )
    write_table(linked, path)


def write_output(survey: Survey, clusters: Parts, output: str) -> None:
    parts = survey.each(_linked, clusters, _witness(survey), tuple(_file_labels(survey)))
    if not is_folder(output):
        write_table(stream("writing", parts), output)
        return
    folder = Path(output).expanduser().resolve()
    with _staging(folder, output) as hidden:
        paths = [hidden / f"linked-{at:05}.parquet" for at in range(len(parts))]
        keep("writing", each(_write_part, parts, paths))
        if hidden.parent == folder:
            _replace_parts(folder, paths)
            return
        for stray in set(hidden.iterdir()) - set(paths):  # left by a worker that died while it wrote
            stray.unlink()
        hidden.replace(folder)


def _linked_frame(frame: Any, place: Place, clusters: pa.Table, headers: list[Any], labels: Sequence[str]) -> Any:
    """A pandas partition keeps its index and dtypes."""
    added = _added(clusters, place, labels)
    frame = frame.rename(columns=dict(zip(headers, made_way(headers, added), strict=True)))
    return frame.assign(**{name: cells.to_pandas().array for name, cells in added.items()})


def _linked_piece(piece: Any, place: Place, *arguments: Any) -> Any:
    return _as_pandas(on_piece(_linked, piece, place, *arguments))


def _as_pandas(linked: pa.Table) -> Any:
    """Arrow's dtypes, because numpy's would differ between the partitions with and without nulls."""
    import pandas as pd

    return linked.to_pandas(types_mapper=pd.ArrowDtype).astype({"cluster_id": "int64", "match_score": "float64"})


def as_frame(sources: Sequence[Any], survey: Survey, clusters: Parts) -> Any:
    import dask.dataframe as dd

    def delayed(function: Any, at: int, *arguments: Any) -> Any:
        return task(function, survey.pieces[at], survey.places[at], clusters[at], *arguments)

    labels, none = _file_labels(survey), table_of(cluster_id=np.empty(0, np.int64), match_score=np.empty(0))
    if not all(hasattr(source, "iloc") and source.ndim == 2 for source in sources):
        witness = _witness(survey)
        meta = _as_pandas(_linked(Table("", witness[:0], witness[:0]), survey.places[0], none, witness, labels))
        return dd.from_delayed(
            [delayed(_linked_piece, at, witness, labels) for at in range(len(clusters))], meta, verify_meta=False
        )
    headers, frames = list(dict.fromkeys(name for source in sources for name in source.columns)), []
    for side, source in enumerate(sources):
        own = [at for at, place in enumerate(survey.places) if place.side == side]
        is_dask = dask.is_dask_collection(source)
        meta = _linked_frame(source._meta if is_dask else source.iloc[:0], survey.places[own[0]], none, headers, labels)
        known = is_dask and source.known_divisions and source.npartitions == len(own)
        parts = [delayed(_linked_frame, at, headers, labels) for at in own]
        frames.append(dd.from_delayed(parts, meta, source.divisions if known else None, verify_meta=False))
    if len(frames) == 1:
        return frames[0]
    both = dd.concat([frame.clear_divisions() for frame in frames])
    return both[[*both.columns.drop(frames[0].columns[-3:]), *frames[0].columns[-3:]]]
