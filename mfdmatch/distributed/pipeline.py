"""The stages of one job on a cluster, in order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from mfdmatch.distributed.arrays import column, distinct, rows_with, with_columns
from mfdmatch.distributed.candidates import find_pairs
from mfdmatch.distributed.deciding import Decided, decide_groups
from mfdmatch.distributed.excerpts import Excerpts
from mfdmatch.distributed.fitting import fit_on_cluster
from mfdmatch.distributed.frozen import focused, freeze
from mfdmatch.distributed.groups import Grouping, find_groups
from mfdmatch.distributed.ids import find_labels, with_ids
from mfdmatch.distributed.numbering import Numbered, number_clusters
from mfdmatch.distributed.pieces import cut, is_path
from mfdmatch.distributed.previous import find_earlier
from mfdmatch.distributed.readings import read_as_a_whole
from mfdmatch.distributed.request import Request
from mfdmatch.distributed.scoring import score_candidates
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards, make_shards
from mfdmatch.distributed.survey import Place, Survey, survey_of
from mfdmatch.distributed.tasks import each, keep, shared
from mfdmatch.pipeline.candidates import Blockers, choose_blockers
from mfdmatch.pipeline.clusters import THRESHOLD
from mfdmatch.pipeline.corpus import SMALL
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare, with_source_file
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.timing import Stages
from mfdmatch.results.frozen import FrozenChanges
from mfdmatch.results.merge import check_policies
from mfdmatch.results.reuse import ids_for, rules_for
from mfdmatch.results.succession import Changes
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.ids import find_ids
from mfdmatch.rules.on import with_on


@dataclass(frozen=True)
class Applied:
    model: Model
    blockers: Blockers
    compared: int
    grouping: Grouping
    excerpts: Excerpts


@dataclass(frozen=True)
class Linked:
    survey: Survey
    job: Job  # of a few rows
    applied: Applied
    clusters: Numbered
    changes: Changes | FrozenChanges | None


def _read(sources: Sequence[Any], request: Request) -> tuple[Survey, Setting, Job]:
    names = [os.fspath(source) if is_path(source) else "DataFrame" for source in sources]
    survey, model = survey_of(names, [cut(source, request.read, request.sizes) for source in sources]), request.model
    rules = request.rules if request.on is None else with_on(request.rules, request.on, survey.files.witnesses)
    rules, cardinality = rules_for(model, rules) if model else rules, request.options.cardinality
    choose = partial(ids_for, model, given=request.id) if model else partial(find_ids, rules=rules, option=request.id)
    survey = with_ids(survey, lambda tables: choose(with_source_file(tables, rules)), request.sizes)
    labels = Labels.none() if request.labels is None else find_labels(survey, request.labels)

    def job_of(tables: Any, schema: Any) -> Job:
        return prepare(
            Rows(with_source_file(tables, rules), survey.files.id_columns), rules, Labels.none(), "auto", schema
        )

    def fitted_schema() -> Schema:
        return read_as_a_whole(survey, job_of(survey.samples(request.sizes), None).schema, rules, request.sizes)

    job = job_of(survey.files.witnesses, model.schema if model else fitted_schema())
    check_policies(job)
    return survey, Setting(survey.files, rules, job.schema, cardinality, labels, request.sizes), job


def _apply(shards: Shards, model: Model, options: Options, stages: Stages) -> Applied:
    threshold = THRESHOLD if options.threshold is None else options.threshold
    with stages("candidates", "finding candidates"):
        blockers, held = choose_blockers(options.blocker, model, shards.layout.total), shared(model)
        pairs, forced = find_pairs(shards, held, blockers)
        (forced,) = keep("following the rules", forced)
    with stages("compare", "comparing pairs"):
        scores = score_candidates(shards, held, pairs)
        del pairs  # the workers free what nothing here refers to
    with stages("groups", "connecting groups"):
        grouping = find_groups(shards, scores.parts, forced, threshold)
    with stages("cluster", "clustering"):
        decided = decide_groups(shards, held, scores.parts, grouping.groups, threshold)
    excerpts = Excerpts(shards, held, decided._replace(overruled=scores.overruled + decided.overruled), threshold)
    return Applied(model, blockers, scores.compared, grouping._replace(groups=[]), excerpts)


def _with_cardinality(model: Model, options: Options) -> Model:
    return model if options.cardinality == "auto" else replace(model, cardinality=options.cardinality)


def _for_each_row(records: pa.Table, clusters: pa.Table, place: Place, earlier: pa.Table | None) -> pa.Table:
    olds = {name: column(earlier, name) for name in earlier.column_names} if earlier is not None else {}
    return with_columns(rows_with(clusters, "record", column(records, "record")), row=place.rows, **olds)


def run(sources: Sequence[Any], request: Request, stages: Stages) -> Linked:
    options = request.options

    def decide(shards: Shards, model: Model) -> Decided:
        return _apply(shards, _with_cardinality(model, options), options, Stages()).excerpts.decided

    with stages("read", "reading"):
        survey, setting, job = _read(sources, request)
        earlier = (
            None if request.previous is None else find_earlier(survey, request.previous, request.frozen, request.sizes)
        )
    with stages("columns", "reading the columns"):
        shards = make_shards(survey, setting, request.frozen)
        if earlier and request.frozen and request.model and shards.layout.total > SMALL:
            shards = focused(shards, earlier.rows)
    with stages("fit", "fitting the weights"):
        model = _with_cardinality(request.model or fit_on_cluster(shards, options, decide), options)
    applied = _apply(shards, model, options, stages)
    with stages("number", "numbering clusters"):
        clusters, held = shards.fetch(each(distinct, shards.records, "record"), applied.excerpts.decided.clusters), None
        (rows,) = keep(
            "numbering clusters", each(_for_each_row, shards.records, clusters, survey.places, earlier and earlier.rows)
        )
        if earlier and request.frozen:
            rows, held = freeze(survey, applied.excerpts, rows, earlier.previous)
        numbered = number_clusters(survey, rows, earlier.previous if earlier else None)
    return Linked(survey, replace(job, unparsed=shards.unparsed), applied, numbered, held or numbered.changes)
