"""Models as users saved them, and what they gave for their generated rows.

Format 2 is of commit 48ca096, after 10 answers. Format 3 is of 6906be2, with rules and times in several zones.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfdmatch


@pytest.mark.parametrize(("version", "name"), [(2, "people.model"), (3, "flights.model")])
def test_the_model_gives_the_same_clusters_and_scores(version, name):
    stored = Path(__file__).with_name(f"format-{version}")
    linked = pd.read_csv(stored / "linked.csv", dtype=str, keep_default_na=False)
    result = mfdmatch.link(linked.drop(columns=["cluster_id", "match_score"]), model=stored / name)
    assert (stored / name).read_bytes().startswith(b"mfdmatch model %d\n" % version)
    assert result.cluster_ids.tolist() == linked["cluster_id"].astype(int).tolist()
    np.testing.assert_allclose(result.match_scores, pd.to_numeric(linked["match_score"]), atol=2e-4)
