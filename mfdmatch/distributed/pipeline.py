"""The stages of one job on a cluster, in order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mfdmatch.distributed import fitting
from mfdmatch.distributed.cells import cell_pairs
from mfdmatch.distributed.deciding import decide_groups
from mfdmatch.distributed.groups import Grouping, find_groups
from mfdmatch.distributed.ids import choose_ids, find_labels
from mfdmatch.distributed.keyed import keyed_pairs
from mfdmatch.distributed.numbering import Numbered, number_clusters
from mfdmatch.distributed.pieces import cut_files, cut_frame, is_path
from mfdmatch.distributed.request import Request
from mfdmatch.distributed.scoring import Tally, host_pairs, score_candidates
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import make_shards
from mfdmatch.distributed.survey import Survey, survey_of
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.pipeline.candidates import Blockers, choose_blockers
from mfdmatch.pipeline.clusters import THRESHOLD, verdict_on
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.timing import Stages
from mfdmatch.results.reuse import ids_for
from mfdmatch.rules.ids import find_ids
from mfdmatch.scoring.verdict import Verdict


@dataclass(frozen=True)
class Linked:
    survey: Survey
    sample: Job
    model: Model
    clusters: Numbered
    shards: int
    blockers: Blockers
    compared: int
    threshold: float
    grouping: Grouping
    overruled: Tally
    verdict: Verdict


def cut(runner: Runner, sources: Sequence[Any], request: Request) -> list[list[Any]]:
    return [
        cut_files(os.fspath(source), request.read, request.sizes)
        if is_path(source)
        else cut_frame(runner, source, request.sizes)
        for source in sources
    ]


def _setting(runner: Runner, survey: Survey, request: Request) -> tuple[Setting, Job]:
    model, rules, cardinality = request.model, request.rules, request.options.cardinality
    choose = partial(ids_for, model, given=request.id) if model else partial(find_ids, rules=rules, option=request.id)
    ids = choose_ids(runner, survey, choose, request.sizes)
    sample = prepare(Rows(survey.samples, ids), rules, Labels.none(), cardinality, model.schema if model else None)
    labels = Labels.none() if request.labels is None else find_labels(runner, survey, ids, request.labels)
    names = [table.name for table in survey.samples]
    return Setting(names, ids, survey.file_rows[0], rules, sample.schema, cardinality, labels, request.sizes), sample


def _with_cardinality(model: Model, cardinality: str) -> Model:
    return model if cardinality == "auto" else replace(model, cardinality=cardinality)


def run(runner: Runner, sources: Sequence[Any], request: Request, stages: Stages) -> Linked:
    options, names = request.options, [os.fspath(source) if is_path(source) else "DataFrame" for source in sources]
    threshold = THRESHOLD if options.threshold is None else options.threshold
    with stages("read", "reading"):
        survey = survey_of(runner, names, cut(runner, sources, request), request.sizes)
        setting, sample = _setting(runner, survey, request)
    with stages("columns", "reading the columns"):
        shards = make_shards(runner, survey, setting)
    with stages("fit", "fitting the weights"):
        shared = Later(_with_cardinality, request.model or fitting.fit_on_cluster(runner, shards), options.cardinality)
        (model,) = runner.values("fitting the weights", [shared])
    with stages("candidates", "finding candidates"):
        blockers = choose_blockers(options.blocker, model, shards.layout.total)
        candidates, forced = keyed_pairs(runner, shards, shared, blockers.keys)
        if blockers.neighbours or blockers.kmeans:
            candidates += cell_pairs(shards, shared, blockers._replace(keys=()))
        runner.keep("following the rules", forced)
        pairs = host_pairs(runner, shards, candidates)
        del candidates  # the workers free what nothing here refers to
    with stages("compare", "comparing pairs"):
        scores = score_candidates(runner, shards, shared, pairs)
        del pairs
    with stages("groups", "connecting groups"):
        grouping = find_groups(runner, shards, scores.parts, forced, threshold)
    with stages("cluster", "clustering"):
        decided = decide_groups(runner, shards, shared, scores.parts, grouping.groups, threshold)
    with stages("number", "numbering clusters"):
        clusters = number_clusters(runner, survey, shards, decided.parts)
    return Linked(
        survey=survey,
        sample=replace(sample, unparsed=shards.unparsed),
        model=model,
        clusters=clusters,
        shards=shards.layout.shards,
        blockers=blockers,
        compared=scores.compared,
        threshold=threshold,
        grouping=grouping._replace(groups=[]),
        overruled=scores.overruled + decided.overruled,
        verdict=verdict_on(sample, model, decided.doubts),
    )
