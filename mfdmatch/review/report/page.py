"""Fill in the page's template, and write it."""

import base64
import hashlib
import os
from importlib.resources import files
from typing import Any

import numpy as np

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import shown_columns
from mfdmatch.results.summary import rule_effects, summary_lines
from mfdmatch.review.report.content import page_data
from mfdmatch.tables import atomic_path
from mfdmatch.terminal import printable

_SCORE_BINS = 20
_SIZE_STEPS = [1, 2, 3, 4, 5, 6, 11, 21, 51, 101, 1001]


def check_report_name(path: str | os.PathLike[str]) -> None:
    if not os.fspath(path).lower().endswith((".html", ".htm")):
        raise MfdmatchError(
            f"the report is a components page, so its name must end in .html, which {os.fspath(path)} does not"
        )


def _heights(counts: Array) -> list[Any]:
    """Per cent of the plot, on a log scale: the few doubtful cases are the ones to see."""
    return (100 * np.log1p(counts) / np.log1p(counts.max(initial=1))).round(1).tolist()


def _score_plot(outcome: Outcome) -> list[dict[str, Any]]:
    (pairs, scores), cluster_of = outcome.clustering.scored, outcome.clustering.cluster_of
    bins = np.clip(scores * _SCORE_BINS, 0, _SCORE_BINS - 1).astype(np.int64)
    together = cluster_of[pairs[:, 0]] == cluster_of[pairs[:, 1]]
    counts = np.bincount(2 * bins + together, minlength=2 * _SCORE_BINS).reshape(-1, 2)
    return [
        {"range": f"{at / _SCORE_BINS:.2f} to {(at + 1) / _SCORE_BINS:.2f}", "counts": both, "heights": heights}
        for at, (both, heights) in enumerate(zip(counts.tolist(), _heights(counts), strict=True))
    ]


def _size_plot(sizes: Array) -> list[dict[str, Any]]:
    counts = np.bincount(np.searchsorted(_SIZE_STEPS, sizes, side="right") - 1, minlength=5)
    ends = [f"–{after - 1}" * (after > step + 1) for step, after in zip(_SIZE_STEPS, _SIZE_STEPS[1:], strict=False)]
    return [
        {"range": f"{step}{end}", "count": count, "height": height}
        for step, end, count, height in zip(_SIZE_STEPS, [*ends, "+"], counts.tolist(), _heights(counts), strict=False)
    ]


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def write_report(
    path: str | os.PathLike[str],
    outcome: Outcome,
    numbers: Array,
    cluster_ids: Array,
    scores: Array,
    labels: Labels,
    more_lines: list[tuple[str, str]],
) -> None:
    import jinja2

    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    environment.filters |= {"count": "{:,}".format, "printable": printable}
    job, sizes = outcome.job, np.bincount(numbers)[1:]
    data = page_data(outcome, numbers, cluster_ids, scores, labels)
    page = environment.from_string(template).render(
        title=" and ".join(data["files"]),
        rows=len(numbers),
        clusters=len(sizes),
        several=int((sizes > 1).sum()),
        largest=int(sizes.max(initial=0)),
        compared=outcome.compared,
        threshold=outcome.threshold,
        columns=len(shown_columns(job)),
        score_plot=_score_plot(outcome),
        size_plot=_size_plot(sizes),
        summary=[line for line in [*summary_lines(outcome, numbers), *more_lines] if line[0] != "rule" and line[1]],
        rules=rule_effects(outcome),
        data=data,
        key=_digest(repr([data["files"], data["questions"], data["labels"]])),
        style=style,
        script=script,
        script_hash=_digest(script),
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace", newline="\n")
