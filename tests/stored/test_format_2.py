"""A model as users saved it with commit 48ca096, after 10 answers, and what it gave for its generated people."""

from pathlib import Path

import numpy as np
import pandas as pd

import mfdmatch

STORED = Path(__file__).with_name("format-2")


def test_the_model_gives_the_same_clusters_and_scores():
    linked = pd.read_csv(STORED / "linked.csv", dtype=str, keep_default_na=False)
    result = mfdmatch.link(linked.drop(columns=["cluster_id", "match_score"]), model=STORED / "people.model")
    assert (STORED / "people.model").read_bytes().startswith(b"mfdmatch model 2\n")
    assert result.cluster_ids.tolist() == linked["cluster_id"].astype(int).tolist()
    np.testing.assert_allclose(result.match_scores, pd.to_numeric(linked["match_score"]), atol=2e-4)
