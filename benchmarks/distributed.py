"""Link one dataset on a local Dask cluster, and measure the whole cluster."""

import logging
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil
from distributed import Client, LocalCluster

from benchmarks import markdown
from benchmarks.folders import EXISTING_FOLDER, Folder, read_text
from benchmarks.processes import describe_stages, f1_of, link_command, measure

_SHRUNK = """
from mfdmatch.cli import main
from mfdmatch.distributed import sizes
sizes.SIZES = sizes.Sizes(rows={rows}, bytes={size}, entries=2 * {rows})
main()
"""


def _traffic(dask_worker: Any) -> tuple[int, int, int]:
    """The bytes that a worker has put into shuffles, sent to others besides, and spilled to disk."""
    shuffled = sum(size for key, size in dask_worker.digests_total.items() if key[-2:] == ("p2p-shards", "bytes"))
    spilled = dask_worker.data.cumulative_metrics["disk-write", "bytes"]
    return int(shuffled), dask_worker.transfer_outgoing_bytes_total, int(spilled)


def _agreement(first: Path, second: Path) -> str:
    ours, theirs = (read_text(path, ["cluster_id", "match_score"]) for path in (first, second))
    ids, scores = (ours != theirs).sum()[["cluster_id", "match_score"]]
    return f"Of {len(ours):,} rows, {ids:,} differ from one process in cluster_id, and {scores:,} in match_score."


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(process.cpu_times().user + process.cpu_times().system for process in processes)


def _watch_memory(processes: list[psutil.Process], peaks: list[int], done: threading.Event) -> None:
    while not done.wait(0.1):
        peaks.append(max(process.memory_info().rss for process in processes))


@click.command()
@click.argument("dataset", type=EXISTING_FOLDER)
@click.option("--rules", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A rules file.")
@click.option("--workers", default=2, show_default=True, type=click.IntRange(1), help="Each has one thread.")
@click.option("--memory", default="3GB", show_default=True, help="The limit of each worker.")
@click.option("--shards", type=click.IntRange(2), help="Shrink the tasks, so that it takes at least so many.")
@click.option("--single", is_flag=True, help="Also link it without a cluster.")
@click.option("--timeout", default=7200.0, show_default=True, help="Seconds after which a run has failed.")
def main(
    dataset: Path, rules: Path | None, workers: int, memory: str, shards: int | None, single: bool, timeout: float
) -> None:
    """Link the dataset in the folder DATASET, and print time, traffic, memory and F1."""
    folder, peaks, done = Folder(dataset), [0], threading.Event()
    with TemporaryDirectory() as scratch:
        out, other = Path(scratch, "out.csv"), Path(scratch, "single.csv")
        command = link_command(folder, out, rules)
        if shards:
            rows, size = len(folder.truth()) // shards, sum(file.stat().st_size for file in folder.files) // shards
            command[1:3] = "-c", _SHRUNK.format(rows=rows, size=size)
        with (
            LocalCluster(
                host="127.0.0.1",
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=memory,
                local_directory=scratch,
                silence_logs=logging.ERROR,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            ) as cluster,
            Client(cluster) as client,
        ):
            own = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
            everyone = [psutil.Process(), *own]  # this process is the scheduler
            threading.Thread(target=_watch_memory, args=(own, peaks, done), daemon=True).start()
            before = _cpu_seconds(everyone)
            run = measure([*command, "--scheduler", cluster.scheduler_address], timeout)
            done.set()
            if not all(process.is_running() for process in own):
                raise click.ClickException("a worker was restarted, most likely for passing its memory limit")
            cpu_seconds = run.cpu_seconds + _cpu_seconds(everyone) - before
            traffic = [f"{sum(counts) / 1e9:.2f}" for counts in zip(*client.run(_traffic).values(), strict=True)]
        markdown.header("run", "seconds", "CPU seconds", "GB shuffled", "GB fetched", "GB spilled", "peak MB", "F1")
        peak = f"worker {max(peaks) / 1e6:,.0f}, client {run.megabytes:,.0f}"
        figures = f"{run.seconds:.1f}", f"{cpu_seconds:.1f}", *traffic
        markdown.row(f"{workers} workers", *figures, peak, f"{f1_of(out, folder):.4f}")
        if single:
            alone = measure(link_command(folder, other, rules), timeout)
            figures = f"{alone.seconds:.1f}", f"{alone.cpu_seconds:.1f}", "", "", ""
            markdown.row("one process", *figures, f"{alone.megabytes:,.0f}", f"{f1_of(other, folder):.4f}")
            click.echo(f"\n{_agreement(out, other)}")
    click.echo(f"\nSeconds by stage: {describe_stages(run)}")


if __name__ == "__main__":
    main()
