"""Kernels against the same functions run as plain Python on numpy's arrays."""

import os
import subprocess
import sys

import numpy as np
import pytest

from mfdmatch._native import LANE_COUNT, LANES, helper, kernel


@kernel
def gather(cube, start, stop, out):
    for row in cube[1, start:stop]:
        for value in row[1:]:
            out[0] += value
    for first, second, _ in cube[0][:stop]:
        out[1] += first * second
    out[2], out[3], out[4] = len(cube[1][start:stop]), cube.shape[2], cube[1, 2, 1]


@pytest.mark.parametrize(("start", "stop"), [(0, 5), (1, 3), (2, 99), (4, 2), (7, 9), (0, 0)])
def test_indexes_slices_and_loops_are_numpys(start, stop):
    cube, (ours, theirs) = np.arange(30, dtype=np.int32).reshape(2, 5, 3), np.zeros((2, 5), np.int64)
    gather(cube, start, stop, ours)
    gather.function(cube, start, stop, theirs)
    assert ours.tolist() == theirs.tolist()


@helper
def first_or(values, otherwise):
    if values is None:
        return otherwise
    return values[0]


def test_none_may_stand_for_an_array():
    @kernel
    def first(values) -> int:
        return first_or(values, 7)

    assert (first(None), first(np.array([3]))) == (7, 3)


def test_lanes_are_worked_on_one_by_one():
    @kernel
    def blend(a, b, out):
        for block in range(len(out)):
            out[block] += max(a[block] * 2 + b[block], 0) * max(a[block], b[block])

    a, b, out = np.random.default_rng(0).normal(size=(3, 4 * LANE_COUNT + 1)).astype(np.float32)[:, 1:]  # unaligned
    expected = out + np.maximum(a * 2 + b, 0) * np.maximum(a, b)
    blend(a.view(LANES), b.view(LANES), out.view(LANES))
    np.testing.assert_allclose(out, expected, rtol=1e-6)


CHECKED = """
import numpy as np
from mfdmatch._native import kernel

@kernel
def read(values, at, stop) -> int:
    return values[:stop][at]

for arguments in (2, 3), (3, 9), (-1, 3), (0, -1):
    try:
        print(read(np.arange(3), *arguments))
    except Exception:
        print("refused")
"""


def test_bounds_can_be_checked(tmp_path):
    (tmp_path / "main.py").write_text(CHECKED)
    settings = {"NUMBA_BOUNDSCHECK": "1", "MFDMATCH_CACHE": str(tmp_path / "cache"), "PYTHONPATH": os.getcwd()}
    done = subprocess.run(
        [sys.executable, tmp_path / "main.py"], env=os.environ | settings, text=True, capture_output=True
    )
    assert done.stdout.split() == ["2", "refused", "refused", "refused"]
