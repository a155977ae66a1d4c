"""Open a model of format 1, which knew no meanings or terms and left its two networks to the package."""

import json
from importlib.resources import files
from typing import Any

import numpy as np

from mfdmatch.columns.frequencies import Counts
from mfdmatch.pipeline.model import Model
from mfdmatch.results.soundness import expect
from mfdmatch.scoring.network import networks_from
from mfdmatch.scoring.scorer import Scorer
from mfdmatch.scoring.weights import FINDINGS_AT, WIDTH, Weights

_DISAGREEMENT = 0.25  # what the cores were judged by until a table showed otherwise


def renamed(stored: dict[str, Any]) -> dict[str, Any]:
    """A model's JSON with today's names, and without what is no longer read."""
    for scale in stored["frequencies"]["scales"]:
        del scale["single_day"]
    stored["weights"] = {"weights": stored["weights"]}
    names = {"company": "match_rates", "weights": "scorer"}
    return {names.get(name, name): part for name, part in stored.items() if name != "terms"}


def completed(kind: type, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a part of a model, with those that came later."""
    if kind is Counts:
        return fields | {"terms": np.empty(0, np.int32)}
    if kind is not Model:
        return fields
    table, bias = fields.pop("scorer")[0]
    expect(table.shape[1:] == (FINDINGS_AT,), "the shape of the weights")
    return fields | {
        "scorer": Scorer(Weights(np.pad(table, ((0, 0), (0, WIDTH - FINDINGS_AT))), bias)),
        "large_clusters": False,
        "disagreement": np.full(len(table), _DISAGREEMENT, np.float32),
        **networks_from(json.loads((files(__package__) / "format_1_networks.json").read_bytes())),
    }
