"""A job on a cluster from start to end, for the command line and for Python."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from mfdmatch.distributed.connection import connected, dask_silenced
from mfdmatch.distributed.listings import Listings
from mfdmatch.distributed.output import as_frame, check_output, is_folder, write_output
from mfdmatch.distributed.pieces import is_path
from mfdmatch.distributed.pipeline import run
from mfdmatch.distributed.request import request_for
from mfdmatch.distributed.summary import summarise
from mfdmatch.pipeline.timing import Stages
from mfdmatch.results.store import save_model
from mfdmatch.results.succession import Changes
from mfdmatch.results.together import write_together
from mfdmatch.tables import write_table


def link_files(files: Sequence[str], output: str, scheduler: Any, options: dict[str, Any]) -> str:
    paths = {name: options.pop(name) for name in ("pairs", "merged", "changes", "save") if name in options}
    timings, stages = options.pop("timings", False), Stages()
    request = request_for(options, len(files), "--")
    others = (name for key in ("rules", "labels", "model", "previous") if is_path(name := options.get(key)))
    check_output(output, [*files, *others], list(paths.values()))
    with dask_silenced("distributed", "distributed.client"), connected(scheduler, stay=False):
        linked = run(files, request, stages)
        listings = Listings(linked.survey, linked.applied.excerpts, linked.clusters.rows)
        writers: dict[str, Callable[[str], object]] = {
            "pairs": lambda path: write_table(listings.pair_tables(), path, for_review=True),
            "merged": lambda path: write_table(listings.merged_tables(linked.job), path),
            "changes": lambda path: write_table(cast(Changes, linked.changes).table(), path),
            "save": partial(save_model, linked.applied.model),
        }
        write = partial(write_output, linked.survey, linked.clusters.rows)
        # A folder puts its own parts in place, so like standard output it is written last, under its own name.
        last = ("-", lambda _: write(output)) if is_folder(output) else (output, write)
        with stages("write", "writing"):
            write_together([*((path, writers[name]) for name, path in paths.items()), last])
    lines = [summarise(linked), f"{'wrote':10}{', '.join([output, *paths.values()])}"]
    return "\n".join(lines + [f"stage {name} {seconds:.3f}" for name, seconds in stages.items() if timings])


def link_frames(sources: Sequence[Any], scheduler: Any, options: dict[str, Any]) -> Any:
    request = request_for(options, len(sources), "the option ")
    with connected(scheduler, stay=True):
        linked = run(sources, request, Stages())
        return as_frame(sources, linked.survey, linked.clusters.rows)
