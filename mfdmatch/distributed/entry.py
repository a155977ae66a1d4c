"""A job on a cluster from start to end, for the command line and for Python."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from mfdmatch.distributed.connection import connected, dask_silenced
from mfdmatch.distributed.output import as_frame, check_output, write_output
from mfdmatch.distributed.pieces import is_path
from mfdmatch.distributed.pipeline import run
from mfdmatch.distributed.request import request_for
from mfdmatch.distributed.summary import summarise
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.timing import Stages
from mfdmatch.results.store import save_model
from mfdmatch.tables import atomic_path


def link_files(files: Sequence[str], output: str, scheduler: Any, options: dict[str, Any]) -> str:
    save, timings, stages = options.pop("save", None), options.pop("timings", False), Stages()
    if save == "-":
        raise MfdmatchError("a model cannot go to standard output; give --save the name of a file")
    request = request_for(options, len(files), "--")
    check_output(
        output, [*files, *(name for key in ("rules", "labels", "model") if is_path(name := options.get(key)))], save
    )
    with dask_silenced(), connected(scheduler, stay=False) as runner, ExitStack() as staged:
        linked = run(runner, files, request, stages)
        with stages("write", "writing"):
            if save:  # it appears only if the output does
                save_model(linked.model, staged.enter_context(atomic_path(save)))
            write_output(runner, linked.survey, linked.clusters.parts, output)
    lines = [summarise(linked), f"{'wrote':10}{', '.join(filter(None, [output, save]))}"]
    return "\n".join(lines + [f"stage {name} {seconds:.3f}" for name, seconds in stages.items() if timings])


def link_frames(sources: Sequence[Any], scheduler: Any, options: dict[str, Any]) -> Any:
    request = request_for(options, len(sources), "the option ")
    with connected(scheduler, stay=True) as runner:
        linked = run(runner, sources, request, Stages())
        return as_frame(sources, linked.survey, linked.clusters.parts)
