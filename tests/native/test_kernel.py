import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from mfdmatch._native import identity, in_chunks, kernel, machine_code, popcount, prefetch, use_threads

MAIN = """
import sys, numpy as np
from mfdmatch._native import kernel
from other import bump

@kernel
def total(values) -> int:
    result = 0
    for value in values:
        result += bump(value)
    return result

print(total(np.arange(4)), "numba" in sys.modules)
"""


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere kernels always run through numba")


@pytest.fixture
def run(tmp_path):
    """Run a kernel whose helper, in another file, adds `step`. Gives its result and whether numba was imported."""

    def run(step=1, before="", **settings):
        helper = f"from mfdmatch._native import helper\n@helper\ndef bump(x):\n    return x + {step}\n"
        (tmp_path / "other.py").write_text(helper)
        (tmp_path / "main.py").write_text(before + MAIN)
        folders = {"MFDMATCH_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": str(tmp_path / "numba")}
        own = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(Path(__file__).parents[2]), "MFDMATCH_PLAIN_NUMBA": ""}
        environment = os.environ | folders | own | settings
        done = subprocess.run(
            [sys.executable, "main.py"], cwd=tmp_path, env=environment, text=True, capture_output=True
        )
        return (done.stdout + done.stderr).strip()

    return run


@linux_only
def test_cached_code_runs_without_numba_and_follows_its_helpers(run, tmp_path):
    assert run(1, NUMBA_DISABLE_JIT="1", HOME=str(tmp_path), MFDMATCH_CACHE="~/cache") == "10 True"
    assert run(1) == "10 False"
    assert run(2) == "14 True"
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-20])
    assert run(2) == "14 True"


def test_plain_numba_keeps_its_own_cache_and_follows_helpers(run, tmp_path):
    def stored():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "numba").rglob("*total_*.nbc")}

    assert run(1, MFDMATCH_PLAIN_NUMBA="1", NUMBA_DISABLE_JIT="1") == "10 True"
    first = stored()
    assert run(1, MFDMATCH_PLAIN_NUMBA="1") == "10 True"
    assert stored() == first and len(first) == 1
    assert run(2, MFDMATCH_PLAIN_NUMBA="1") == "14 True"
    assert not (tmp_path / "cache").exists()


@linux_only
def test_a_cache_that_others_can_change_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("MFDMATCH_CACHE", str(tmp_path))
    monkeypatch.delenv("MFDMATCH_PLAIN_NUMBA", raising=False)
    folder, path = machine_code.cache_folder.__wrapped__, tmp_path / "kernel.o"
    machine_code._store(path, b"code")
    assert (folder(), machine_code._stored(path)) == (tmp_path, b"code")
    assert machine_code._stored(path.rename(tmp_path / "another.o")) is None
    machine_code._store(path, b"code")
    tmp_path.chmod(0o777), path.chmod(0o664)
    assert (folder(), machine_code._stored(path)) == (None, None)
    tmp_path.chmod(0o700), path.chmod(0o644)
    if os.geteuid() == 0:
        os.chown(tmp_path, 4321, -1), os.chown(path, 4321, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 4321)
    assert (folder(), machine_code._stored(path)) == (None, None)


@linux_only
def test_memory_that_may_not_be_executed_is_an_error_and_no_crash(run):
    forbid = "import ctypes\nif ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): raise SystemExit('no PR_SET_MDWE')"
    said = run(before=forbid)
    if said == "no PR_SET_MDWE":
        pytest.skip("this Linux cannot forbid it")
    assert "MfdmatchError: this system does not let the process run code that it compiles" in said


def test_a_failure_of_the_loader_falls_back_on_numba(monkeypatch, tmp_path):
    def fail(*arguments):
        raise AttributeError("llvmlite changed")

    @kernel
    def bits(pair, scale) -> int:
        prefetch(pair[0], 99)
        return popcount(pair[0][1, 0]) + int(pair[1] * scale)

    monkeypatch.setattr(machine_code, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(machine_code, "load", fail)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    with pytest.warns(UserWarning, match="kernel bits runs through numba.*llvmlite changed"):
        assert bits((np.array([[0], [2**64 - 1]], np.uint64), 4), 0.5) == 66


@pytest.mark.parametrize("name", ["llvmlite.__version__", "numpy.__version__", "host", "_numba_version"])
def test_the_cache_key_follows_the_target_and_the_libraries(monkeypatch, name):
    monkeypatch.setattr(identity, "_toolchain", identity._toolchain.__wrapped__)
    assert identity._numba_version() == version("numba") and identity.host()["triple"]
    before = identity.symbol_of(popcount, ("int",), ())
    monkeypatch.setattr(*((name, "0") if "." in name else (identity, name, lambda: "other")))
    assert identity.symbol_of(popcount, ("int",), ()) != before


def test_a_strided_array_is_refused_rather_than_misread():
    @kernel
    def first(values) -> int:
        return values[0]

    with pytest.raises(TypeError, match="contiguous"):
        first(np.arange(10)[::2])


@pytest.mark.parametrize("threads", [1, 3])
def test_chunks_do_not_depend_on_threads(threads):
    with use_threads(threads):
        assert in_chunks(lambda start, stop: (start, stop), 10, 4) == [(0, 4), (4, 8), (8, 10)]
