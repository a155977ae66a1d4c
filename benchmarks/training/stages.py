"""Fit the networks in turn, each on what the pipeline makes of every table with the ones before it."""

import json
import time
from dataclasses import asdict, replace
from pathlib import Path
from zlib import crc32

import click
import numpy as np

from benchmarks.training.cases import Case, load
from benchmarks.training.descent import Examples, Shape, train
from benchmarks.training.examples import core_examples, refine_examples, sample_examples, verdict_examples
from mfdmatch._native import Array
from mfdmatch.columns.codes import counts_of
from mfdmatch.pipeline.clusters import (
    THRESHOLD,
    close_triangles,
    cluster,
    decide,
    pair_features,
    plausible_groups,
    table_facts,
)
from mfdmatch.pipeline.components import Scored
from mfdmatch.pipeline.fit import Networks, model_from
from mfdmatch.pipeline.scores import score_pairs, without_vetoed
from mfdmatch.scoring import teacher
from mfdmatch.scoring.cores import Rivals
from mfdmatch.scoring.interactions import own_features
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.scorer import HOPELESS
from mfdmatch.scoring.verdict import verdict_features
from mfdmatch.scoring.weights import score

SHAPES = {
    "first": Shape(48, 16_000, dropout=0.05),
    "second": Shape(56, 24_000, dropout=0.05),
    "pair": Shape(24, 20_000),
    "refine": Shape(24, 30_000),
    "cores": Shape(32, 30_000),
    "wrong": Shape(8, 4000, 1e-3),
    "missed": Shape(8, 4000, 1e-3),
}
_OFF_BY = (-1.0, 2.2)  # the mean and spread of the error that is added to the first network's log odds


class _Table:
    """One table's way through the pipeline. Each step returns the examples for the next network."""

    def __init__(self, path: Path, networks: Networks) -> None:
        self.path, self.networks = path, networks

    def _described(self, case: Case) -> Examples:
        description = teacher.describe(case.sample, self.belief)
        self.belief = replace(self.belief, weights=description.weights)  # so that describing it again is quick
        likely = np.maximum(0.7 * description.features["share that agrees"] ** 3, self.belief.chances)
        return sample_examples(case, description, likely)

    def _believe(self, case: Case, name: str) -> None:
        self.belief = teacher.believe(case.sample, teacher.describe(case.sample, self.belief), self.networks[name])
        # A network is surer and more right on the tables that it was fitted on than on a new one. The next stage has
        # to cope with the new one, so it is shown verdicts that are off.
        rng = np.random.default_rng(crc32(case.name.encode()))
        if name == "first" and rng.random() < 0.6:
            logits = self.belief.logits * np.float32(rng.uniform(0.7, 1)) + np.float32(rng.normal(*_OFF_BY))
            self.belief = replace(self.belief, chances=sigmoid(logits), logits=logits)

    def first(self, case: Case) -> Examples:
        self.belief = case.seeds
        return self._described(case)

    def second(self, case: Case) -> Examples:
        self.belief = case.seeds
        self._believe(case, "first")
        return self._described(case)

    def pair(self, case: Case) -> Examples:
        self._believe(case, "second")
        self.estimate = estimate = teacher.conclude(case.sample, self.belief, "auto")
        weights = score(estimate.weights, case.sample.compared)
        seen = replace(estimate.description, features=estimate.description.features | own_features(weights))
        return sample_examples(case, seen, np.maximum(sigmoid(weights + 1), estimate.chances), weights > HOPELESS)

    def refine(self, case: Case) -> Examples | None:
        if not (corpus := case.corpus):
            return None
        corpus.frequencies = replace(corpus.frequencies, records=0)  # its candidates are known, so it needs no keys
        self.model = model_from(corpus, case.sample, self.estimate, dict.fromkeys(SHAPES) | self.networks)
        if case.candidates is None:  # the sample has them all, compared already
            logits = self.model.scorer.log_odds(case.sample.compared).clip(HOPELESS)
            scored = Scored(case.sample.records[case.sample.graph.pairs], logits)
        else:
            scored = score_pairs(corpus, self.model, case.candidates)
        scored = without_vetoed(corpus.job, scored, 0.0)[0]
        self.groups = plausible_groups(corpus.job, self.model, scored)
        self.components = close_triangles(corpus, self.model, self.groups.components())
        del self.estimate, self.belief
        return refine_examples(case, self.components, pair_features(corpus, self.model, self.components))

    def cores(self, case: Case) -> Examples | None:
        parts = []

        def judge(rivals: Rivals, core_of: Array) -> Array:
            parts.append(core_examples(case, self.components, core_of, rivals))
            return sigmoid(2 * rivals.features["mean chance"])[rivals.pair_of_edge]

        if case.corpus and len(self.components.scores):
            decide(case.corpus, replace(self.model, refine=self.networks["refine"]), self.components, THRESHOLD, judge)
        return Examples.joined(parts) if parts else None

    def wrong(self, case: Case) -> Examples | None:
        if not (corpus := case.corpus):
            return None
        model = replace(self.model, refine=self.networks["refine"], cores=self.networks["cores"])
        rows = counts_of(corpus.job.record_of_row, corpus.job.records.size)
        clustering, doubts = cluster(corpus, model, self.groups, THRESHOLD, rows)
        features = verdict_features(doubts, table_facts(corpus.job, model))
        wrong, self._missed = verdict_examples(case, features, clustering.cluster_of)
        return wrong

    def missed(self, case: Case) -> Examples | None:
        return self._missed if case.corpus else None


def first_examples(path: Path) -> Examples:
    """No network has a part in these, so every fold can share them."""
    return _Table(path, {}).first(load(path))


def fit_networks(cases: dict[Path, Examples], seed: int = 0) -> Networks:
    """`cases` has the first examples of each table."""
    networks: Networks = {}
    tables = [_Table(path, networks) for path in cases]
    for name, shape in SHAPES.items():
        start = time.process_time()
        parts = cases.values() if name == "first" else (getattr(table, name)(load(table.path)) for table in tables)
        examples = Examples.joined([part for part in parts if part])
        middle = time.process_time()
        networks[name] = train(examples, shape, seed)
        seconds = f"{middle - start:.0f} s to make and {time.process_time() - middle:.0f} s to fit"
        click.echo(f"{name}: {len(examples.truth):,} examples, {seconds}", err=True)
    return networks


def write_networks(networks: Networks, path: Path) -> None:
    def plain(array: Array) -> list:
        return array.astype(float).round(5).tolist()

    stored = {name: asdict(network) for name, network in networks.items()}
    path.write_text(json.dumps(stored, separators=(",", ":"), default=plain) + "\n")
