"""The `auto` method: fit a model, find candidates, score them, and weigh each pair against its surroundings."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mfdmatch.blocking.index import Index, build_index
from mfdmatch.blocking.keys import key_pairs
from mfdmatch.blocking.learn_keys import Matches, learn_keys
from mfdmatch.blocking.neighbours import RANKS, nearest_records
from mfdmatch.blocking.pairs import neighbour_keys, pairs_of
from mfdmatch.blocking.terms import choose_terms
from mfdmatch.clustering.graph import graph_of, open_triangles
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.edits import new_scratch
from mfdmatch.columns.frequencies import Frequencies, fit_frequencies, rarity_of
from mfdmatch.columns.records import Records
from mfdmatch.deciding.cores import Rivals, Verdict, describe_cores
from mfdmatch.deciding.network import predict, shipped_networks, sigmoid
from mfdmatch.deciding.refine import PLAUSIBLE, surroundings
from mfdmatch.deciding.sample import ANCHORS, Sample, choose_anchors, draw_sample
from mfdmatch.deciding.scorer import Scorer
from mfdmatch.deciding.teacher import Lesson, teach
from mfdmatch.deciding.weights import WIDTH, Weights, score, shortfall
from mfdmatch.errors import MfdmatchError
from mfdmatch.job import Job
from mfdmatch.matching.compare import GAP, WHOLE_ROW, Comparer, find_swaps, plan_comparisons, pooled_columns
from mfdmatch.matching.measures import EQUAL, LEVEL
from mfdmatch.model import Model
from mfdmatch.native import Array, in_chunks
from mfdmatch.rules.limits import BROKEN, judge
from mfdmatch.settle import SCORES, Overruled, Scored, Settled, Web, connect, settle
from mfdmatch.terminal import progress

THRESHOLD = 0.4  # F1 is highest a little below even odds
CORE_PASSES, LAST_UNSEEN = ((0.95, 1.0), (0.7, 0.1)), 0.03
SMALL = 12_000  # up to this many records, the neighbour search is cheap enough to run for all
_TINY = 24  # up to this many, every record is every other's neighbour
_ENOUGH_RECALL = 0.93  # keys that find less of the matches are joined by the neighbour search
_SEARCH_WORK = 20_000_000  # postings read in one search, while each query gets from 1,000 to 12,000
_CHUNK = 32_768


class Space:
    """A job's records with their frequencies applied: ready to be compared and searched."""

    def __init__(self, job: Job, frequencies: Frequencies | None = None) -> None:
        self.job, plan = job, job.plan
        pooled = pooled_columns(plan)
        by_words = [way == "words" or at in pooled for at, way in enumerate(plan.comparators)]
        self.frequencies = frequencies or fit_frequencies(job.records, by_words)
        self.rarity = rarity_of(job.records, self.frequencies)

    @cached_property
    def index(self) -> Index:
        records, plan = self.job.records, self.job.plan
        return build_index(
            records, self.rarity, choose_terms(records, self.frequencies, plan.comparators), plan.weights
        )

    def drop_index(self) -> None:
        self.__dict__.pop("index", None)

    def comparer(self, swaps: list[tuple[int, int]]) -> Comparer:
        return Comparer(self.job.records, self.rarity, self.job.plan, plan_comparisons(self.job.plan, swaps))

    def neighbours(self, queries: Array, ranks: Array) -> Array:
        records = self.job.records
        if records.size <= _TINY:
            others = np.arange(records.size, dtype=np.int32)
            same_file = (queries[:, None] < records.first_file) == (others < records.first_file)
            found = np.where(same_file if records.two_files else queries[:, None] == others, -1, others)
            return np.pad(found, ((0, 0), (0, len(ranks))), constant_values=-1)
        budget = min(max(_SEARCH_WORK // max(len(queries), 1), 1000), 4000 + self.job.records.size // 100, 12_000)
        return nearest_records(
            self.index.vectors, self.index.postings, queries, ranks, budget, int(self.job.records.two_files)
        )

    def neighbour_pairs(self) -> Array:
        """Every record with its neighbours, as sorted pair keys."""
        total = self.job.records.size
        ranks = RANKS if total <= 200_000 else RANKS[[0, 1, 2, 3, 5, 8, 12, 17]]
        queries = np.arange(total, dtype=np.int32)
        return neighbour_keys(queries, self.neighbours(queries, ranks))


def has_pairs(job: Job) -> bool:
    records = job.records
    return job.plan.evidence > 0 and (0 < records.first_file < records.size if records.two_files else records.size > 1)


def sample_of(space: Space) -> tuple[Sample, list[tuple[int, int]]]:
    """The pairs to fit on, and the columns that are found to be swapped in some rows."""
    job, ranks = space.job, RANKS
    anchors = choose_anchors(job.records, ANCHORS)
    found = space.neighbours(anchors, ranks)
    swaps = find_swaps(job.records, job.plan, pairs_of(neighbour_keys(anchors, found[:, :2])))
    comparer = space.comparer(swaps)
    if not len(comparer.how.columns):
        names = " and ".join(table.name for table in job.rows.tables)
        raise MfdmatchError(
            f"{names} have no column in common. Say which go together in a rules file: `pair A with B`."
        )
    labels = job.labels
    return draw_sample(
        comparer, anchors, found, lambda queries: space.neighbours(queries, ranks), labels.same, labels.different
    ), swaps


def model_from(space: Space, sample: Sample, swaps: list[tuple[int, int]], lesson: Lesson) -> Model:
    job, total = space.job, space.frequencies.records
    keys, recall = [], 0.0
    if total > SMALL:
        likely = (lesson.chances > 0.2) & (sample.anchored > 0)
        pairs, chances = sample.graph.pairs[likely], lesson.chances[likely]
        degrees = np.bincount(pairs.ravel(), np.repeat(chances, 2), sample.graph.size)[pairs].max(axis=1, initial=0)
        matches = Matches(sample.records[pairs], chances / np.sqrt(np.maximum(degrees, 1)))
        compared = space.comparer(swaps).how.columns[np.argsort(-lesson.importance, kind="stable")]
        keys, recall = learn_keys(job.records, space.rarity, compared[compared != WHOLE_ROW].tolist(), matches, total)
    terms = choose_terms(job.records, space.frequencies, job.plan.comparators)
    return Model(
        job.rules,
        job.schema,
        space.frequencies,
        terms,
        swaps,
        lesson.weights,
        keys,
        recall,
        lesson.cardinality,
        lesson.company,
    )


def fit(space: Space, cardinality: str = "auto") -> Model:
    job = space.job
    sample, swaps = sample_of(space) if has_pairs(job) else (None, [])
    if sample is None or not len(sample.anchored):
        weights = Weights(np.zeros((len(space.comparer([]).how.columns), WIDTH), np.float32), PLAUSIBLE - 1)
        return Model(
            job.rules, job.schema, space.frequencies, [], [], weights, [], 0.0, cardinality.replace("auto", "n:m")
        )
    return model_from(space, sample, swaps, teach(sample, shipped_networks(), cardinality))


def find_candidates(space: Space, model: Model, blocker: str) -> tuple[Array, str]:
    """Pairs worth comparing, and a description of how they were found."""
    job = space.job
    if not has_pairs(job):
        return pairs_of(np.empty(0, np.int64)), "none"
    if blocker == "kmeans":
        from mfdmatch.blocking.kmeans import kmeans_pairs

        return pairs_of(kmeans_pairs(job.records, space.index)), "k-means cells"
    if blocker == "neighbours" or job.records.size <= SMALL or not model.keys:
        return pairs_of(space.neighbour_pairs()), "tf-idf neighbours"
    found = [space.neighbour_pairs()] if model.key_recall < _ENOUGH_RECALL else []
    space.drop_index()
    keys = key_pairs(job.records, space.rarity, model.keys)
    how = f"{len(model.keys)} learned keys" + " and tf-idf neighbours" * len(found)
    return pairs_of(sorted_unique(np.concatenate([keys, *found])) if found else keys), how


def score_pairs(space: Space, model: Model, pairs: Array) -> Scored:
    """Each pair's log odds, from its own cells alone."""
    scorer, logits = Scorer(space.comparer(model.swaps), model.weights), np.empty(len(pairs), np.float32)

    def work(start: int, stop: int) -> None:
        progress(f"comparing pairs, {start:,} of {len(pairs):,}")
        logits[start:stop] = scorer.log_odds(pairs[start:stop])

    in_chunks(work, len(pairs), _CHUNK)
    return Scored(pairs, logits)


def without_vetoed(job: Job, scored: Scored, accepted: float) -> tuple[Scored, list[Overruled]]:
    """Drop the pairs that break a guarantee by themselves, and list those of them that scored as matches."""
    if not job.plan.guarantees:
        return scored, []
    pairs, guards = scored.pairs, job.plan.guards
    parts = in_chunks(
        lambda start, stop: judge(job.records, guards, pairs[start:stop], new_scratch()), len(pairs), 4 * _CHUNK
    )
    broken = np.concatenate(parts) == BROKEN
    vetoed = np.logical_or.reduce(broken.T)
    wanted = np.flatnonzero(vetoed & (scored.scores >= accepted))
    first = broken[wanted].argmax(axis=1)
    overruled = [
        Overruled(SCORES, rule.source, pairs[wanted[first == at]]) for at, (rule, _) in enumerate(job.plan.guarantees)
    ]
    return scored.take(~vetoed), [entry for entry in overruled if len(entry.pairs)]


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
        firm = np.minimum(firmness[pairs[:, 0]], firmness[pairs[:, 1]])[:, comparer.how.columns] * (
            comparer.how.columns != WHOLE_ROW
        )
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
        linker.link(scores, threshold, LAST_UNSEEN)
        return scores

    return settle(job, web, threshold, model.cardinality, link)
