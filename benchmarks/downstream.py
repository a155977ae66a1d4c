"""`impact` on public tables: Tables IV to VII and observations O1 to O8 of Shah, Parashos and Kumar."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pandas as pd

from benchmarks import markdown
from mfdmatch import terminal
from mfdmatch.ml.impact import impact
from mfdmatch.ml.impact_result import ImpactResult
from mfdmatch.ml.verdict import TOLERANCE

TABLES: dict[str, dict[str, Any]] = {
    "midwest_survey": {
        "column": "What_would_you_call_the_part_of_the_country_you_live_in_now",
        "target": "Census_Region",
    },
    "relocated_vehicles": {"column": "Relocated To Street Name", "target": "Relocated To Direction", "folds": 2},
    "eu_it_salaries": {"column": "Main_technology", "target": "Position", "classes": 5},
    "open_payments": {"column": "Applicable_Manufacturer_or_Applicable_GPO_Making_Payment_Name", "target": "status"},
}
QUICK_TABLES = list(TABLES)[:3]  # with two folds for the largest, a few minutes in all
MODELS = ["lr", "rf", "mlp"]
ONE_HOT = [f"{model}, one-hot" for model in MODELS]
LEARNERS = [
    *("lr, one-hot", "lr, similarity"),
    *("rf, one-hot", "rf, string", "rf, similarity"),
    *("mlp, one-hot", "mlp, similarity"),
]
HIGH_REGIME = 25  # training rows a value
HIGH_RELEVANCY = 5  # points; the paper names no threshold

# The paper's figures, for its own snapshots of the tables and its manual maps.
PAPER_STATISTICS = {
    "midwest_survey": ("2,778", 29, 9, 33.1, 2, 4, "1,008", 64, 2.5, 6.5, 23.6),
    "relocated_vehicles": ("3,263", 20, 4, 33.2, 1, 20, "1,097", 35.8, 2.5, 3.8, 14.9),
    "eu_it_salaries": ("1,253", 23, 5, 24, 1.5, 12.5, 256, 34.8, 3.9, 5.9, 19.5),
}
PAPER_ACCURACY = {  # raw and lift, in the order of LEARNERS
    "midwest_survey": [(57.2, 9.4), (66.7, 2.1), (49.1, 11.5), (59.2, 10), (64.9, 4.4), (54.7, 9.5), (63.4, 3.8)],
    "relocated_vehicles": [(82.9, 4), (88.4, 0.4), (72.5, 3), (81.3, 4.1), (88.3, -0.1), (83.6, 3.6), (89.6, 0)],
    "eu_it_salaries": [(29.1, 0), (29.1, 0), (41.2, 1.2), (43.6, -0.6), (47.8, 4), (13.4, -2.4), (6.8, 5)],
}
PAPER_RELEVANCY = {
    "midwest_survey": [(10.6, 9.4), (4.6, 11.5)],
    "relocated_vehicles": [(18.1, 4), (6.1, 3)],
    "eu_it_salaries": [(0, 0), (2.1, 1.2)],
}
PAPER_GAPS = {
    "midwest_survey": [(24.4, -9.4), (50.7, -14.2), (45.1, -10.4)],
    "relocated_vehicles": [(17, -4.1), (27.3, -3.1), (16.4, -3.6)],
    "eu_it_salaries": [(1.2, 0), (53.1, -6.6), (1.4, 0.9)],
}


def combined(results: dict[str, ImpactResult]) -> pd.DataFrame:
    """Every table's summary, indexed by table and learner."""
    frame = pd.concat(
        result.summary.assign(table=table, regime=result.statistics.rows_per_category_raw)
        for table, result in results.items()
    )
    frame = frame.assign(
        learner=frame["model"] + ", " + frame["encoding"], gap_change=frame["gap_deduped"] - frame["gap_raw"]
    )
    return frame.set_index(["table", "learner"])


def print_statistics(results: dict[str, ImpactResult]) -> None:
    click.echo("\n### Duplication (Table IV)\n")
    markdown.header(
        "table", "rows", "features", "classes", "ED/E %", "Dk", "occ %", "C", "1-E/C %", "rC", "rC after", "P %"
    )
    for table, result in results.items():
        facts, column = result.statistics, result.statistics.duplicates
        figures = (
            *(column.rows, facts.features, facts.classes),
            *(column.percent_with_duplicates, column.median_duplicates, column.median_occurrence),
            *(column.categories, column.percent_reduction),
            *(facts.rows_per_category_raw, facts.rows_per_category_deduped, facts.percent_entities_unseen),
        )
        markdown.row(table, *(f"{round(figure, 1):,g}" for figure in figures))
        if table in PAPER_STATISTICS:
            markdown.row("*paper*", *PAPER_STATISTICS[table])


def print_changes(title: str, frame: pd.DataFrame, score: str, learners: list[str], paper: dict[str, Any]) -> None:
    """Each table's raw score and its change, with the paper's below."""
    click.echo(f"\n### {title}\n")
    markdown.header("table", *learners)
    for table in frame.index.unique("table"):
        cells = []
        for row in frame.loc[table].loc[learners].to_dict("records"):
            change = f"{row[f'{score}_deduped'] - row[f'{score}_raw']:+z.1f}"
            if score == "accuracy":
                change = f"**{change}**" if row["effect"] in ("gain", "loss") else change
                change += f" ±{row['lift_sd']:.1f}"
            cells.append(f"{row[f'{score}_raw']:z.1f} {change}")
        markdown.row(table, *cells)
        if table in paper:
            markdown.row("*paper*", *(f"{raw:.1f} {change:+.1f}" for raw, change in paper[table]))


def print_lift_summary(frame: pd.DataFrame) -> None:
    lifts = frame["lift"].unstack()[LEARNERS]
    click.echo(f"\n### Lift over the {len(lifts)} tables (Table VI; in brackets, the paper's 14)\n")
    markdown.header("", *LEARNERS)
    markdown.row("mean", *(f"{lift:z.1f}" for lift in lifts.mean()))
    lines = {
        "median": (lifts.median(), (0.6, 0.4, 1.6, 1.2, 0.4, 2, 0.5)),
        "75th percentile": (lifts.quantile(0.75), (1.6, 1.6, 2.4, 1.5, 2.7, 3.3, 3)),
        "maximum": (lifts.max(), (9.4, 8.4, 11.5, 10, 4.4, 9.5, 5.4)),
        "tables with a lift over 1": ((lifts > TOLERANCE).sum(), (6, 5, 11, 8, 6, 8, 6)),
        "best encoding, raw": (_wins(frame, "accuracy_raw"), (6, 10, 5, 3, 6, 6, 9)),
        "best encoding, deduplicated": (_wins(frame, "accuracy_deduped"), (5, 11, 5, 3, 6, 8, 8)),
    }
    for name, (ours, paper) in lines.items():
        markdown.row(name, *(f"{round(our, 1):zg} ({their})" for our, their in zip(ours, paper, strict=True)))


def _wins(frame: pd.DataFrame, score: str) -> pd.Series:
    best = frame[score] == frame.groupby(["table", "model"])[score].transform("max")
    return best.unstack()[LEARNERS].sum()


def observations(frame: pd.DataFrame) -> Iterator[tuple[str, bool | None, str]]:
    """Each of the paper's observations, whether it holds (None: these tables cannot tell), and the evidence."""
    median = frame["lift"].groupby("learner").median()
    one_hot = frame[frame["encoding"] == "one-hot"]

    def listing(figures: pd.Series) -> str:
        return ", ".join(f"{name} {figure:+z.1f}" for name, figure in figures.items())

    best = frame.groupby("encoding", sort=False)["lift"].max()
    holds = set(frame["encoding"][frame["effect"] == "gain"]) == set(best.index)
    yield "O1 Every encoding can gain clearly", holds, f"largest lift: {listing(best)}"

    by_model = one_hot.groupby("model")["lift"].median()[MODELS]
    holds = by_model["lr"] < by_model[["rf", "mlp"]].min()
    yield "O2 Forests and MLPs gain more than LR", holds, f"median one-hot lift: {listing(by_model)}"

    forest = pd.Series({encoding: median[f"rf, {encoding}"] for encoding in ("one-hot", "string", "similarity")})
    holds = forest.is_monotonic_decreasing
    yield "O3 A forest gains most with one-hot, least with similarity", holds, f"median lift: {listing(forest)}"

    gaps = one_hot.groupby("model")["gap_change"].median()[MODELS]
    yield "O4 The overfitting gap shrinks", (gaps < 0).all(), f"median one-hot change: {listing(gaps)}"

    small = frame["lift"][frame["gap_raw"] < TOLERANCE]
    holds = (small <= TOLERANCE).all() if len(small) else None
    yield "O5 No gap, no gain", holds, f"largest of {len(small)} lifts with a gap under 1: {small.max():+z.1f}"

    rises = (one_hot["relevancy_deduped"] - one_hot["relevancy_raw"]).groupby("learner").agg(lambda x: (x > 0).sum())
    tables = len(frame.index.unique("table"))
    holds = (rises > tables / 2).all()
    yield "O6 Relevancy rises", holds, f"in {rises.sum()} of {len(one_hot)} one-hot cases"

    scarce = one_hot[one_hot["regime"] <= HIGH_REGIME]
    relevant = scarce["relevancy_raw"] > HIGH_RELEVANCY
    high, low = scarce["lift"][relevant].mean(), scarce["lift"][~relevant].mean()
    holds = high > low if relevant.nunique() == 2 else None
    evidence = f"mean one-hot lift {high:+z.1f} ({relevant.sum()} cases with relevancy over {HIGH_RELEVANCY}), "
    yield "O7 Relevant columns gain more", holds, evidence + f"{low:+z.1f} ({(~relevant).sum()} others)"

    plenty = frame["lift"][frame["regime"] > HIGH_REGIME].abs()
    holds = (plenty <= TOLERANCE).all() if len(plenty) else None
    yield (
        "O8 Many rows a value make duplicates harmless",
        holds,
        f"largest change at rC over {HIGH_REGIME}: {plenty.max():.1f}",
    )


def report(results: dict[str, ImpactResult]) -> None:
    frame = combined(results)
    print_statistics(results)
    print_changes("Accuracy: raw, lift ± sd over folds (Table V)", frame, "accuracy", LEARNERS, PAPER_ACCURACY)
    print_changes("Relevancy: raw, change (Table V)", frame, "relevancy", ONE_HOT[:2], PAPER_RELEVANCY)
    print_lift_summary(frame)
    print_changes("Overfitting gap: raw, change (Table VII)", frame, "gap", ONE_HOT, PAPER_GAPS)
    click.echo("\n### The paper's observations\n")
    markdown.header("observation", "holds", "evidence")
    for name, holds, evidence in observations(frame):
        markdown.row(name, *(("untested", "no such case") if holds is None else ("yes" if holds else "no", evidence)))
    worst = frame.loc[frame["lift"].idxmin()]
    losses = (frame["effect"] == "loss").sum()
    click.echo(
        f"\nClear losses: {losses} of {len(frame)}. The lowest lift is {worst['lift']:+z.1f} "
        f"(95% interval ±{worst['lift_margin']:.1f}), for {worst.name[1]} on {worst.name[0]}."
    )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--table", "tables", multiple=True, type=click.Choice(list(TABLES)), help="[default: all but the last]")
@click.option("--paper", is_flag=True, help="Tune over the paper's grids.")
@click.option("--images", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Folder for the plots.")
@click.option("--threads", type=int)
def main(folder: Path, tables: tuple[str, ...], images: Path | None, **options: Any) -> None:
    """Run `impact` on the tables in FOLDER, and print the paper's tables for them."""
    terminal.show_progress()
    results = {}
    for table in tables or QUICK_TABLES:
        terminal.say(table)
        results[table] = impact(folder / f"{table}.csv", **TABLES[table], **options)
        terminal.say(results[table].verdict)
        if images:
            results[table].plot(images / f"impact-{table}.png")
    report(results)


if __name__ == "__main__":
    main()
