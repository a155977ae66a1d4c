"""Real workers, started here on loopback."""

import os
import signal
import socket
import sys

import dask.dataframe as dd
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import mfdmatch
from mfdmatch import distributed as package
from mfdmatch.cli import cli
from mfdmatch.distributed import connection, link_files, link_frames, pipeline
from mfdmatch.errors import MfdmatchError


@pytest.fixture(autouse=True)
def no_threads():
    """Leaves Dask's choice of scheduler alone."""


@pytest.fixture(scope="module")
def client():
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": no_dashboard}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def source(few, tmp_path):
    few.to_csv(tmp_path / "in.csv", index=False)
    return str(tmp_path / "in.csv")


def test_the_command_streams_one_file_in_input_order(client, source, few, shrink, tmp_path):
    shrink(bytes=30_000)
    out = str(tmp_path / "out.csv")
    ran = CliRunner().invoke(cli, ["link", source, "-o", out, "--scheduler", client.scheduler.address])
    assert ran.exit_code == 0 and "600 rows" in ran.output
    linked = pd.read_csv(out, dtype=str, keep_default_na=False)
    assert linked[few.columns].to_numpy().tolist() == few.to_numpy().tolist()
    assert linked["cluster_id"].astype(int).tolist() == mfdmatch.link(source).cluster_ids.tolist()


def test_the_command_takes_the_options_of_one_machine(client, source, few, shrink, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shrink(bytes=30_000)
    mfdmatch.link(few[:500]).to_pandas().to_csv("earlier.csv", index=False)
    for name, where in [("one", []), ("many", ["--scheduler", client.scheduler.address])]:
        outputs = [f"--{kind}={name}-{kind}.csv" for kind in ("output", "pairs", "merged", "changes")]
        options = ["--on", "first_name,surname,dob", "--previous", "earlier.csv", "--frozen"]
        ran = CliRunner().invoke(cli, ["link", source, *options, *outputs, *where])
        assert ran.exit_code == 0, ran.output
    for kind in ("output", "pairs", "merged", "changes"):
        assert (tmp_path / f"many-{kind}.csv").read_text() == (tmp_path / f"one-{kind}.csv").read_text()


def test_a_frame_comes_back_from_the_cluster(client, few):
    linked = mfdmatch.link(dd.from_pandas(few, 2), scheduler=client)
    assert client.compute(linked).result()["cluster_id"].tolist() == mfdmatch.link(few).cluster_ids.tolist()


def test_bad_input_that_a_worker_finds_is_a_plain_error(client, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n")
    with pytest.raises(MfdmatchError, match="line 4: 3 cells"):
        link_files([str(tmp_path / "bad.csv")], str(tmp_path / "out.csv"), client)
    assert os.listdir(tmp_path) == ["bad.csv"]


def test_a_worker_without_mfdmatch_is_named(client, source):
    def hide():
        sys.modules["hidden"], sys.modules["mfdmatch"] = sys.modules.get("mfdmatch"), None

    def restore():
        sys.modules["mfdmatch"] = sys.modules.pop("hidden")
        if sys.modules["mfdmatch"] is None:
            del sys.modules["mfdmatch"]

    worker = min(client.nthreads())
    client.run(hide, workers=[worker])
    try:
        with pytest.raises(MfdmatchError, match=f"the worker {worker} cannot import mfdmatch.*pip install"):
            link_frames([source], client)
    finally:
        client.run(restore, workers=[worker])


def test_a_worker_with_another_dask_is_named(client, source):
    def pretend():
        from distributed import versions

        versions.real = real = versions.get_package_info
        versions.get_package_info = lambda names: real(names) | {"dask": "2020.1.0"}

    def restore():
        from distributed import versions

        versions.get_package_info = versions.real

    worker = min(client.nthreads())
    client.run(pretend, workers=[worker])
    try:
        with pytest.raises(MfdmatchError, match=f"the worker {worker} has dask 2020.1.0, and this process has 20"):
            link_frames([source], client)
    finally:
        client.run(restore, workers=[worker])


def test_a_killed_worker_changes_nothing(client, source, shrink, monkeypatch, tmp_path):
    shrink(bytes=30_000, entries=400)
    link_files([source], str(tmp_path / "calm.csv"), None)
    killed = []

    def kill_then_group(*arguments, real=pipeline.find_groups):
        held = client.has_what()
        killed.append(max(held, key=lambda worker: len(held[worker])))
        os.kill(client.run(os.getpid)[killed[0]], signal.SIGKILL)
        return real(*arguments)

    monkeypatch.setattr(pipeline, "find_groups", kill_then_group)
    link_files([source], str(tmp_path / "upset.csv"), client)
    assert killed[0] not in client.nthreads()
    assert (tmp_path / "upset.csv").read_bytes() == (tmp_path / "calm.csv").read_bytes()


def test_an_unreachable_scheduler(source, monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    ran = CliRunner().invoke(cli, ["link", source, "-o", str(tmp_path / "out.csv"), "--scheduler", address])
    assert ran.exit_code == 2 and f"no Dask scheduler answers at {address}" in ran.output


@pytest.mark.parametrize("address", ["", "127.0.0.1", "smtp://127.0.0.1:1"])
def test_a_malformed_address(source, address, tmp_path):
    with pytest.raises(MfdmatchError, match="give an address such as"):
        link_files([source], str(tmp_path / "out.csv"), address)


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(package, "find_spec", lambda name: None)
    with pytest.raises(MfdmatchError, match=r'clone of mfdmatch, run: pip install "\.\[dask\]"'):
        link_files(["in.csv"], "out.csv", None)
