"""The `auto` method: fit a model, find candidates, score them, and weigh each pair against its surroundings."""

from mfdmatch.auto.clusters import CORE_PASSES, THRESHOLD, decide, log_odds_web, pair_features, rival_cores
from mfdmatch.auto.fitting import fit, model_from, prospects_among, sample_of, scouting_model, telling_sample
from mfdmatch.auto.scoring import ENOUGH_RECALL, find_candidates, score_pairs, without_vetoed
from mfdmatch.auto.space import SMALL, Space, has_pairs

__all__ = [
    "CORE_PASSES",
    "ENOUGH_RECALL",
    "SMALL",
    "Space",
    "THRESHOLD",
    "decide",
    "find_candidates",
    "fit",
    "has_pairs",
    "log_odds_web",
    "model_from",
    "pair_features",
    "rival_cores",
    "prospects_among",
    "sample_of",
    "scouting_model",
    "telling_sample",
    "score_pairs",
    "without_vetoed",
]
