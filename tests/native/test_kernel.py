import os
import subprocess
import sys

import numpy as np
import pytest

from mfdmatch._native import in_chunks, kernel, use_threads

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


def test_cached_code_runs_without_numba_and_follows_its_helpers(tmp_path):
    def run(step):
        helper = f"from mfdmatch._native import helper\n@helper\ndef bump(x):\n    return x + {step}\n"
        (tmp_path / "other.py").write_text(helper)
        environment = os.environ | {"MFDMATCH_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, tmp_path / "main.py"], env=environment, text=True).strip()

    (tmp_path / "main.py").write_text(MAIN)
    assert run(1) == "10 True"
    assert run(1) == "10 False"
    assert run(2) == "14 True"
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-20])
    assert run(2) == "14 True"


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
