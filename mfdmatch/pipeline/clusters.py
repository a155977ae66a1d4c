"""From log odds to clusters. Everything here looks only inside connected groups of plausible pairs."""

from dataclasses import replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.clustering.graph import graph_of, open_triangles
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.records import Records
from mfdmatch.comparing.compare import GAP, WHOLE_ROW
from mfdmatch.comparing.measures import EQUAL, LEVEL
from mfdmatch.pipeline.constraints import Clustering, Components, Scored, connect, settle
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.cores import Rivals, Verdict, describe_cores
from mfdmatch.scoring.network import predict, shipped_networks, sigmoid
from mfdmatch.scoring.refine import PLAUSIBLE, surroundings
from mfdmatch.scoring.weights import score, shortfall

THRESHOLD = 0.4  # F1 is highest a little below even odds
# For each pass that forms cores: its threshold, and the weight of unseen pairs (see Linker.link).
CORE_PASSES, _LAST_UNSEEN = ((0.95, 1.0), (0.7, 0.1)), 0.03


def close_triangles(corpus: Corpus, model: Model, components: Components) -> Components:
    """Also score the pairs that two likely matches imply, where the blocker missed them."""
    if corpus.job.records.two_files:
        return components
    pairs = pairs_of(sorted_unique(open_triangles(components.graph, components.scores, -2.0, 2)))
    found = score_pairs(corpus, model, components.groups.records[pairs])
    graph = graph_of(np.concatenate([components.graph.pairs, pairs]), components.graph.size)
    return replace(components, graph=graph, scores=np.concatenate([components.scores, found.scores]))


def plausible_components(corpus: Corpus, model: Model, scored: Scored) -> Components:
    return close_triangles(corpus, model, connect(corpus.job, scored, PLAUSIBLE, model.cardinality))


def rival_cores(corpus: Corpus, model: Model, components: Components, chances: Array, core_of: Array) -> Rivals:
    def judge(consensus: Records, pairs: Array, firmness: Array) -> Verdict:
        comparer = replace(corpus.comparer(model.swaps), records=consensus)
        compared = comparer.compare_all(pairs)
        columns = comparer.how.columns
        firm = np.minimum(firmness[pairs[:, 0]], firmness[pairs[:, 1]])[:, columns] * (columns != WHOLE_ROW)
        quantities = comparer.how.comparators == GAP
        losses = [
            shortfall(model.weights, compared, np.ascontiguousarray(firm * kind)) for kind in (quantities, ~quantities)
        ]
        return Verdict(score(model.weights, compared), np.array(losses), firm, compared.facets[:, :, LEVEL] > EQUAL)

    return describe_cores(
        corpus.job.records,
        corpus.rarity,
        components.groups.records,
        components.graph,
        components.scores,
        chances,
        core_of,
        model.company,
        judge,
    )


def pair_features(components: Components, model: Model, two_files: bool) -> Array:
    return surroundings(components.graph, components.scores, two_files, model.cardinality, model.company)


def decide(corpus: Corpus, model: Model, components: Components, threshold: float) -> Clustering:
    """Turn log odds into chances and cluster: first the safe cores, then those by their pooled values."""
    job, networks = corpus.job, shipped_networks()
    chances = sigmoid(predict(networks["refine"], pair_features(components, model, job.records.two_files)))

    def link(linker: Linker) -> Array:
        scores = chances.copy()
        for bar, unseen in CORE_PASSES if model.cardinality != "1:1" else ():
            linker.link(scores, max(bar, threshold), unseen)
            rivals = rival_cores(corpus, model, components, chances, linker.cluster_of)
            scores[rivals.edges] = rivals.chances(networks["cores"])
        linker.link(scores, threshold, _LAST_UNSEEN)
        return scores

    return settle(job, components, threshold, model.cardinality, link)
