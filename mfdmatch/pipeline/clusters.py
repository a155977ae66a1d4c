"""From log odds to clusters. Everything here looks only inside connected groups of plausible pairs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mfdmatch._native import Array, in_chunks
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.clustering.graph import graph_of, open_triangles
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.records import Records
from mfdmatch.comparing.comparisons import GAP, WHOLE_ROW
from mfdmatch.comparing.vector import EQUAL, LEVEL
from mfdmatch.pipeline.components import Components, Connected, Scored, connect
from mfdmatch.pipeline.constraints import Clustering, Settled, settle
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.cores import Consensus, Rivals, describe_cores
from mfdmatch.scoring.network import Features, cautious, predict, shipped_networks, sigmoid
from mfdmatch.scoring.refine import PLAUSIBLE, surroundings
from mfdmatch.scoring.teacher import rate_facts
from mfdmatch.scoring.verdict import Doubts, Verdict, doubts_of, doubts_of_lone
from mfdmatch.scoring.weights import shortfalls

CoreJudge = Callable[[Rivals, Array], Array]  # given also each node's core, the probability of each edge

THRESHOLD = 0.4  # F1 is highest a little below even odds
# For each pass that forms cores: its threshold, and the weight of unseen pairs (see Linker.link).
_CORE_PASSES = ((0.95, 1.0), (0.7, 0.1))
_ANSWERED_UNSEEN = 0.1
_SOFTENING = 0.6  # a few answers are fitted too sharply for their chances to be averaged over a cluster


def close_triangles(corpus: Corpus, model: Model, components: Components) -> Components:
    """Also score the pairs that two likely matches imply, where the blocker missed them."""
    if corpus.job.records.two_files:
        return components
    pairs = pairs_of(sorted_unique(open_triangles(components.graph, components.scores, -2.0, 2)))
    found = score_pairs(corpus, model, components.groups.records[pairs])
    graph = graph_of(np.concatenate([components.graph.pairs, pairs]), components.graph.size)
    return replace(components, graph=graph, scores=np.concatenate([components.scores, found.scores]))


def plausible_groups(job: Job, model: Model, scored: Scored) -> Connected:
    return connect(job, scored, PLAUSIBLE, model.cardinality)


def table_facts(job: Job, model: Model) -> Features:
    return {"table: two files": float(job.records.two_files), **rate_facts(model.match_rates)}


def pair_features(corpus: Corpus, model: Model, components: Components) -> Features:
    return surroundings(components.graph, components.scores, model.cardinality) | table_facts(corpus.job, model)


def _rival_cores(corpus: Corpus, model: Model, components: Components, chances: Array, core_of: Array) -> Rivals:
    def judge(consensus: Records, pairs: Array, firmness: Array) -> Consensus:
        comparer = replace(corpus.comparer(model.swaps), records=consensus)
        columns, quantities = comparer.how.columns, comparer.how.comparators == GAP

        def work(start: int, stop: int) -> Consensus:
            compared = comparer.compare(own := pairs[start:stop])
            firm = np.minimum(*firmness.take(own.T, axis=0))[:, columns] * (columns != WHOLE_ROW)
            lost = firm * shortfalls(model.scorer.weights, compared)
            surprises = firm**2 * (compared.facets[:, :, LEVEL] > EQUAL) * -np.log(model.disagreement + 0.01)
            losses = lost[:, quantities].sum(axis=1), lost[:, ~quantities].sum(axis=1)
            return Consensus(
                model.scorer.log_odds(compared), *losses, surprises.max(axis=1, initial=0), surprises.sum(axis=1)
            )

        return Consensus(*map(np.concatenate, zip(*in_chunks(work, len(pairs), 8192, least=2048), strict=True)))

    records, graph, facts = components.groups.records, components.graph, table_facts(corpus.job, model)
    return describe_cores(
        corpus.job.records, corpus.rarity, records, graph, components.scores, chances, core_of, facts, judge
    )


def _disputed_pairs(job: Job, components: Components, chances: Array) -> Array:
    """The pairs of the weaker record of each two that are labelled different.

    It joins last. If both drew others to them from the start, one label would cut a good cluster in half.
    """
    apart, graph = components.groups.within(job.labels.different), components.graph
    if not len(apart):
        return np.empty(0, np.intp)
    ties, waits = np.bincount(graph.pairs.ravel(), np.repeat(chances, 2), graph.size), np.zeros(graph.size, np.bool_)
    waits[apart[np.arange(len(apart)), ties[apart].argmin(axis=1)]] = True
    return np.flatnonzero(waits[graph.pairs].any(axis=1))


def _decide_as_answered(job: Job, components: Components, threshold: float, cardinality: str) -> Settled:
    """By the pairs' own chances. The networks would undo what answers taught, since they judge by the usual table."""
    bar = float(np.log((threshold + 1e-9) / (1 + 1e-9 - threshold)))
    softened = sigmoid(bar + _SOFTENING * (components.scores - bar))

    def link(linker: Linker) -> Array:
        if len(waiting := _disputed_pairs(job, components, softened)):
            held_back, safe = softened.copy(), _CORE_PASSES[-1][0]
            held_back[waiting] = np.minimum(softened[waiting], safe - 0.01)
            linker.link(held_back, max(safe, threshold), _ANSWERED_UNSEEN)
        linker.link(softened, threshold, _ANSWERED_UNSEEN)
        return sigmoid(components.scores)

    return settle(job, components, threshold, cardinality, link)


def decide(
    corpus: Corpus, model: Model, components: Components, threshold: float, judge_cores: CoreJudge | None = None
) -> Settled:
    """Turn log odds into probabilities and cluster: first the safe cores, then those by their pooled values.

    `judge_cores` stands in for the model's network while that is being fitted.
    """
    if model.scorer.correction and model.scorer.correction.overturns:
        return _decide_as_answered(corpus.job, components, threshold, model.cardinality)
    logits = predict(model.refine, pair_features(corpus, model, components))
    # With one row a cluster, rivals settle much. Elsewhere neighbours that agree may only repeat one mistake.
    chances = sigmoid(logits if "1" in model.cardinality else cautious(logits, components.scores, model.trust))

    def link(linker: Linker) -> Array:
        scores, waiting = chances.copy(), _disputed_pairs(corpus.job, components, chances)
        for bar, unseen in _CORE_PASSES if model.cardinality != "1:1" else ():
            scores[waiting] = np.minimum(scores[waiting], _CORE_PASSES[-1][0] - 0.01)
            linker.link(scores, max(bar, threshold), unseen)
            rivals = _rival_cores(corpus, model, components, chances, linker.cluster_of)
            scores[rivals.edges] = (
                judge_cores(rivals, linker.cluster_of) if judge_cores else rivals.chances(model.cores, model.trust)
            )
        linker.link(scores, threshold, model.unseen)
        return scores

    return settle(corpus.job, components, threshold, model.cardinality, link)


def cluster(
    corpus: Corpus, model: Model, groups: Connected, threshold: float, rows: Array
) -> tuple[Clustering, Doubts]:
    """`rows` counts each record's rows."""

    def work(components: Components) -> tuple[Settled, Doubts]:
        components = close_triangles(corpus, model, components)
        settled = decide(corpus, model, components, threshold)
        pairs, own_rows = components.graph.pairs, rows[settled.records]
        return settled, doubts_of(pairs, settled.scored.scores, components.scores, settled.cluster_of, own_rows)

    parts, doubts = zip(*groups.in_parts(work), strict=True)
    alone = doubts_of_lone(rows[groups.groups.node_of < 0])
    return Clustering.of(corpus.job, groups.forced, parts), Doubts.summed([*doubts, alone])


def verdict_on(job: Job, model: Model, doubts: Doubts) -> Verdict:
    return Verdict.of(doubts, table_facts(job, model), shipped_networks())
