"""Fit the shipped networks, each on what the ones before it make of every table."""

import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import click

import mfdmatch
from benchmarks import folders, markdown
from benchmarks.training.cases import Case, case_makers, family_of
from benchmarks.training.descent import Examples, train
from benchmarks.training.examples import core_examples, pair_examples, teacher_examples
from mfdmatch._native import in_parallel
from mfdmatch.evaluation import metrics
from mfdmatch.pipeline.candidates import choose_blockers, find_candidates
from mfdmatch.pipeline.clusters import CORE_PASSES, pair_features, plausible_components, rival_cores
from mfdmatch.pipeline.constraints import start_linking
from mfdmatch.pipeline.fit import model_from
from mfdmatch.pipeline.scores import score_pairs, without_vetoed
from mfdmatch.scoring import teacher
from mfdmatch.scoring.network import Network, predict, shipped_networks, sigmoid

SHIPPED = Path(mfdmatch.__file__).parent / "scoring" / "networks.json"
# Hidden units, pooled units and steps of descent.
_SIZES = {"first": (40, 16, 30_000), "second": (40, 16, 30_000), "refine": (24, 0, 15_000), "cores": (32, 0, 30_000)}
_examples: dict[str, list[tuple[str, Examples]]] = {}  # global, so that forked workers have them without a copy


def _train(name: str, left_out: tuple[str, ...] = ()) -> Network:
    return train(Examples.joined([part for family, part in _examples[name] if family not in left_out]), *_SIZES[name])


def _fit_stage(name: str, cases: list[Case], examples: Callable[[int], Examples]) -> Network:
    click.echo(f"fitting {name} on {len(cases):,} tables", err=True)
    parts = in_parallel(examples, range(len(cases)))
    _examples.setdefault(name, []).extend(zip([case.family for case in cases], parts, strict=True))
    return _train(name)


def _fit_round(name: str, cases: list[Case], beliefs: list[teacher.Belief]) -> tuple[Network, list[teacher.Belief]]:
    seen = in_parallel(lambda at: teacher.describe(cases[at].sample, beliefs[at]), range(len(cases)))
    network = _fit_stage(name, cases, lambda at: teacher_examples(cases[at], beliefs[at], seen[at]))
    return network, in_parallel(lambda at: teacher.believe(cases[at].sample, seen[at], network), range(len(cases)))


def _score_table(case: Case, belief: teacher.Belief):
    model = model_from(case.corpus, case.sample, case.swaps, teacher.conclude(case.sample, belief, "auto"))
    scored = score_pairs(
        case.corpus, model, find_candidates(case.corpus, choose_blockers("auto", model, case.corpus.job.records.size))
    )
    case.corpus.drop_index()
    components = plausible_components(case.corpus, model, without_vetoed(case.corpus.job, scored, 0.0)[0])
    return replace(model, frequencies=None), components, pair_features(components, model, case.sample.two_files)


def fit_networks(cases: list[Case]) -> dict[str, Network]:
    networks, beliefs = {}, in_parallel(lambda case: teacher.seed(case.sample), cases)
    for name in teacher.ROUNDS:
        networks[name], beliefs = _fit_round(name, cases, beliefs)

    clustered = [(case, belief) for case, belief in zip(cases, beliefs, strict=True) if case.corpus]
    cases = [case for case, _ in clustered]
    models, graphs, features = zip(*in_parallel(lambda pair: _score_table(*pair), clustered), strict=True)
    networks["refine"] = _fit_stage("refine", cases, lambda at: pair_examples(cases[at], graphs[at], features[at]))

    several = [at for at, model in enumerate(models) if model.cardinality != "1:1"]
    chances = {at: sigmoid(predict(networks["refine"], features[at])) for at in several}
    linkers = {at: start_linking(cases[at].corpus.job, graphs[at], models[at].cardinality)[0] for at in several}
    scores, rivals = {at: chances[at].copy() for at in several}, {}
    for bar, unseen in CORE_PASSES:

        def examples(position: int, bar: float = bar, unseen: float = unseen) -> Examples:
            at = several[position]
            linkers[at].link(scores[at], bar, unseen)
            rivals[at] = rival_cores(cases[at].corpus, models[at], graphs[at], chances[at], linkers[at].cluster_of)
            return core_examples(cases[at], graphs[at], linkers[at].cluster_of, rivals[at])

        networks["cores"] = _fit_stage("cores", [cases[at] for at in several], examples)
        for at, found in rivals.items():
            scores[at][found.edges] = found.chances(networks["cores"])
    return networks


def _held_out(families: tuple[str, ...], found: list[folders.Folder]) -> dict[tuple[str, bool], float]:
    """F1, or rows merged per 1,000 where there are no duplicates, with networks that never saw these families."""
    networks, figures = {name: _train(name, families) for name in _SIZES}, {}
    with patch.dict(shipped_networks(), networks):
        for folder in (folder for folder in found if family_of(folder) in families):
            data = folder.load()
            for rules in dict.fromkeys([None, folder.rules]):
                clusters = mfdmatch.link(*folder.files, rules=rules, threads=1).cluster_ids
                quality = metrics.pairwise(clusters, data.entity, data.side)
                figures[folder.name, bool(rules)] = (
                    quality.f1 if quality.true_pairs else metrics.merged_per_1000(clusters)
                )
    return figures


def report_held_out(real: Path, stress: Path, folds: int) -> None:
    whole, derived = folders.find(real), [folder for folder in folders.find(stress) if "--whole" not in folder.name]
    families = sorted({family_of(folder) for folder in whole})
    groups = [tuple(families[at::folds]) for at in range(min(folds, len(families)))]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as workers:
        parts = workers.map(_held_out, groups, [whole + derived] * len(groups))
        figures = {key: figure for part in parts for key, figure in part.items()}
    markdown.header("held out", "no rules", "with rules")
    for name in sorted({name for name, _ in figures}, key=lambda name: ("--" in name, name)):
        markdown.row(
            name, *(f"{figures[name, ruled]:.3f}" if (name, ruled) in figures else "" for ruled in (False, True))
        )
    for label, group in (("whole", whole), ("derived", derived)):
        scores = [
            figures[key] for folder in group if (key := (folder.name, False)) in figures and "no_dup" not in key[0]
        ]
        click.echo(
            f"{label}: mean F1 {mean(scores):.3f} over {len(scores)}, {sum(score < 0.7 for score in scores)} under 0.7"
        )


@click.command()
@click.argument("real", type=folders.EXISTING_FOLDER)
@click.argument("stress", type=folders.EXISTING_FOLDER)
@click.argument("training", type=folders.EXISTING_FOLDER)
@click.option("--hold-out", "folds", type=int, help="Also score each of this many groups of families unseen.")
def main(real: Path, stress: Path, training: Path, folds: int | None) -> None:
    """Fit the networks on REAL datasets and the folders that benchmarks.stress and .training_tables made of them."""
    cases = [
        case for made in in_parallel(lambda make: make(), case_makers(real, stress, training)) for case in made if case
    ]
    networks = fit_networks(cases)
    del cases
    stored = {name: [part.astype(float).round(5).tolist() for part in network] for name, network in networks.items()}
    SHIPPED.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
    if folds:
        report_held_out(real, stress, folds)


if __name__ == "__main__":
    main()
