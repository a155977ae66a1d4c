"""Link one dataset on a local Dask cluster, and measure the whole cluster."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil
from distributed import Client, LocalCluster

from benchmarks import markdown
from benchmarks.folders import EXISTING_FOLDER, Folder
from benchmarks.processes import describe_stages, f1_of, link_command, measure


def _traffic(dask_worker: Any) -> tuple[int, int]:
    """The bytes that a worker has sent to others, and those that it has spilled to disk."""
    spilled = dask_worker.data.cumulative_metrics["disk-write", "bytes"]
    return dask_worker.transfer_outgoing_bytes_total, int(spilled)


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
@click.option("--single", is_flag=True, help="Also link it without a cluster.")
@click.option("--timeout", default=7200.0, show_default=True, help="Seconds after which a run has failed.")
def main(dataset: Path, rules: Path | None, workers: int, memory: str, single: bool, timeout: float) -> None:
    """Link the dataset in the folder DATASET, and print time, traffic, memory and F1."""
    folder, peaks, done = Folder(dataset), [0], threading.Event()
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "out.csv")
        with (
            LocalCluster(
                host="127.0.0.1",
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=memory,
                local_directory=scratch,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            ) as cluster,
            Client(cluster) as client,
        ):
            own = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
            everyone = [psutil.Process(), *own]  # this process is the scheduler
            threading.Thread(target=_watch_memory, args=(own, peaks, done), daemon=True).start()
            before = _cpu_seconds(everyone)
            run = measure([*link_command(folder, out, rules), "--scheduler", cluster.scheduler_address], timeout)
            done.set()
            if not all(process.is_running() for process in own):
                raise click.ClickException("a worker was restarted, most likely for passing its memory limit")
            cpu_seconds = run.cpu_seconds + _cpu_seconds(everyone) - before
            sent, spilled = (sum(counts) / 1e9 for counts in zip(*client.run(_traffic).values(), strict=True))
        markdown.header("run", "seconds", "CPU seconds", "GB between workers", "GB spilled", "peak MB", "F1")
        peak = f"worker {max(peaks) / 1e6:,.0f}, client {run.megabytes:,.0f}"
        figures = f"{run.seconds:.1f}", f"{cpu_seconds:.1f}", f"{sent:.2f}", f"{spilled:.2f}"
        markdown.row(f"{workers} workers", *figures, peak, f"{f1_of(out, folder):.4f}")
        if single:
            alone = measure(link_command(folder, out, rules), timeout)
            figures = f"{alone.seconds:.1f}", f"{alone.cpu_seconds:.1f}", "", ""
            markdown.row("one process", *figures, f"{alone.megabytes:,.0f}", f"{f1_of(out, folder):.4f}")
    click.echo(f"\nSeconds by stage: {describe_stages(run)}")


if __name__ == "__main__":
    main()
