"""The tutorial's commands, run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def blocks(language):
    page = (ROOT / "docs/tutorial.md").read_text()
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL))


def test_the_tutorial(tmp_path, monkeypatch, capsys):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    script = f'mfdmatch() {{ "$PYTHON" -m mfdmatch "$@"; }}\n{blocks("bash")}'
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "error" not in done.stderr, done.stderr
    for said in ("-> ARR_TM within", "Together:", "vetoed by `require DEP_TM within 3 h`", "Apart: labelled different"):
        assert said in done.stdout
    assert "100 rows new, 0 gone" in done.stderr

    monkeypatch.chdir(tmp_path / "tutorial")
    corrected, latest, clean = (pd.read_csv(f"{name}.csv") for name in ("corrected", "latest", "clean"))
    assert clean["cluster_id"].tolist() == corrected["cluster_id"].unique().tolist() and " | " in clean["SRC"][0]
    assert (latest["cluster_id"][:500] == corrected["cluster_id"]).mean() > 0.8

    exec(blocks("python"), {})
    printed = capsys.readouterr().out
    assert "Together: labelled same" in printed and f"'cluster_id': '{latest['cluster_id'][31]}'" in printed
