"""From log odds to clusters. Everything here looks only inside connected groups of plausible pairs."""

from dataclasses import replace

import numpy as np

from mfdmatch.auto.scoring import score_pairs
from mfdmatch.auto.space import Space
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.clustering.graph import graph_of, open_triangles
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.records import Records
from mfdmatch.deciding.cores import Rivals, Verdict, describe_cores
from mfdmatch.deciding.network import predict, shipped_networks, sigmoid
from mfdmatch.deciding.refine import PLAUSIBLE, surroundings
from mfdmatch.deciding.weights import score, shortfall
from mfdmatch.matching.compare import GAP, WHOLE_ROW
from mfdmatch.matching.measures import EQUAL, LEVEL
from mfdmatch.model import Model
from mfdmatch.native import Array
from mfdmatch.settle import Scored, Settled, Web, connect, settle

THRESHOLD = 0.4  # F1 is highest a little below even odds
# For each pass that forms cores: its threshold, and the weight of unseen pairs (see Linker.link).
CORE_PASSES, _LAST_UNSEEN = ((0.95, 1.0), (0.7, 0.1)), 0.03


def close_triangles(space: Space, model: Model, web: Web) -> Web:
    """Also score the pairs that two likely matches imply, where the blocker missed them."""
    if space.job.records.two_files:
        return web
    pairs = pairs_of(sorted_unique(open_triangles(web.graph, web.scores, -2.0, 2)))
    found = score_pairs(space, model, web.groups.records[pairs])
    graph = graph_of(np.concatenate([web.graph.pairs, pairs]), web.graph.size)
    return replace(web, graph=graph, scores=np.concatenate([web.scores, found.scores]))


def log_odds_web(space: Space, model: Model, scored: Scored) -> Web:
    return close_triangles(space, model, connect(space.job, scored, PLAUSIBLE, model.cardinality))


def rival_cores(space: Space, model: Model, web: Web, chances: Array, core_of: Array) -> Rivals:
    def judge(consensus: Records, pairs: Array, firmness: Array) -> Verdict:
        comparer = replace(space.comparer(model.swaps), records=consensus)
        compared = comparer.compare_all(pairs)
        columns = comparer.how.columns
        firm = np.minimum(firmness[pairs[:, 0]], firmness[pairs[:, 1]])[:, columns] * (columns != WHOLE_ROW)
        quantities = comparer.how.comparators == GAP
        losses = [
            shortfall(model.weights, compared, np.ascontiguousarray(firm * kind)) for kind in (quantities, ~quantities)
        ]
        return Verdict(score(model.weights, compared), np.array(losses), firm, compared.facets[:, :, LEVEL] > EQUAL)

    return describe_cores(
        space.job.records,
        space.rarity,
        web.groups.records,
        web.graph,
        web.scores,
        chances,
        core_of,
        model.company,
        judge,
    )


def pair_features(web: Web, model: Model, two_files: bool) -> Array:
    return surroundings(web.graph, web.scores, two_files, model.cardinality, model.company)


def decide(space: Space, model: Model, web: Web, threshold: float) -> Settled:
    """Turn a web's log odds into chances and cluster: first the safe cores, then those by their pooled values."""
    job, networks = space.job, shipped_networks()
    chances = sigmoid(predict(networks["refine"], pair_features(web, model, job.records.two_files)))

    def link(linker: Linker) -> Array:
        scores = chances.copy()
        for bar, unseen in CORE_PASSES if model.cardinality != "1:1" else ():
            linker.link(scores, max(bar, threshold), unseen)
            rivals = rival_cores(space, model, web, chances, linker.cluster_of)
            scores[rivals.edges] = rivals.chances(networks["cores"])
        linker.link(scores, threshold, _LAST_UNSEEN)
        return scores

    return settle(job, web, threshold, model.cardinality, link)
