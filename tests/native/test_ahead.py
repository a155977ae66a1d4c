import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mfdmatch._native import ahead, machine_code, use_threads

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere kernels always run through numba")
ROOT = str(Path(__file__).parents[2])


def python(code, cwd=ROOT, **settings):
    environment = os.environ | {"PYTHONPATH": ROOT, "MFDMATCH_PLAIN_NUMBA": ""} | settings
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, env=environment, text=True, capture_output=True)


def test_a_small_job_needs_every_listed_kernel():
    done = python("import json, benchmarks.first_run as f; print(json.dumps(f.kernels_of_a_small_job()))")
    needed, listed = json.loads(done.stdout), json.loads(ahead.LIST.read_bytes())
    stale = [entry[0] for entry in listed if entry not in needed]
    assert listed and not stale, "run python -m benchmarks.first_run --update"


def test_a_job_loads_what_a_worker_compiled(tmp_path):
    entry = ["mfdmatch.clustering.graph:_connect", [[np.dtype(np.int32).char, 2], [np.dtype(np.int32).char, 1]]]
    (tmp_path / "list.json").write_text(json.dumps([entry]))
    cache = {"MFDMATCH_CACHE": str(tmp_path / "cache")}
    python("from mfdmatch._native import ahead as a; a.LIST = a.Path('list.json'); a.work()", tmp_path, **cache)
    job = "import sys, numpy as np, mfdmatch.clustering.graph as g; "
    job += "print(g.connected_groups(np.array([[1, 2]], np.int32), 3), 'numba' in sys.modules)"
    assert python(job, **cache).stdout.strip() == "[0 1 1] False"
    assert [path.suffix for path in (tmp_path / "cache").iterdir()] == [".o"]


def test_a_kernel_that_another_process_is_at_is_passed_over(tmp_path):
    other = "from mfdmatch._native import machine_code as m; m.compiled(m.Path('k.o'), lambda _: b'other', wait=False)"
    said = []

    def compile_for(machine):
        said.append(python(other, tmp_path).stderr)
        return b"own"

    assert machine_code.compiled(tmp_path / "k.o", compile_for) == b"own"
    assert machine_code.compiled(tmp_path / "k.o", compile_for) == b"own"
    assert len(said) == 1 and "BlockingIOError" in said[0]


@pytest.mark.parametrize(("threads", "expected"), [(1, 0), (3, 2)])
def test_workers_start_once_when_needed_and_end_with_the_job(monkeypatch, threads, expected):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(ahead, "_WORKER", ("-c", "import time; time.sleep(60)"))
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    with use_threads(threads), ahead.compiling_ahead():
        assert not started
        for watcher in machine_code.on_compiling * 2:
            watcher()
    assert [worker.poll() is not None for worker in started] == [True] * expected
    assert not machine_code.on_compiling
