"""What the page says of a whole result: the verdict, totals, plots, summary and rules."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import are_together
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.advice import NEXT_STEP
from mfdmatch.results.summary import rule_effects, summary_lines
from mfdmatch.review.page.linked import Linked
from mfdmatch.review.page.sheet import Json
from mfdmatch.review.unmatched import unmatched_rows
from mfdmatch.review.waterfall import log_odds_of
from mfdmatch.terminal import printable

_SCORE_BINS = 20
_SIZE_STEPS = [1, 2, 3, 4, 5, 6, 11, 21, 51, 101, 1001]


def _score_counts(outcome: Outcome) -> list[list[int]]:
    """For each band of scores, how many pairs are apart and how many together."""
    (pairs, scores), cluster_of = outcome.clustering.scored, outcome.clustering.cluster_of
    bins = np.clip(scores * _SCORE_BINS, 0, _SCORE_BINS - 1).astype(np.int64)
    together = are_together(pairs, cluster_of)
    return np.bincount(2 * bins + together, minlength=2 * _SCORE_BINS).reshape(-1, 2).tolist()


def _size_counts(sizes: Array) -> list[tuple[str, int]]:
    counts = np.bincount(np.searchsorted(_SIZE_STEPS, sizes, side="right") - 1, minlength=5)
    ends = [f"–{after - 1}" * (after > step + 1) for step, after in zip(_SIZE_STEPS, _SIZE_STEPS[1:], strict=False)]
    return [(f"{step}{end}", n) for step, end, n in zip(_SIZE_STEPS, [*ends, "+"], counts.tolist(), strict=False)]


def is_doubtful(outcome: Outcome) -> bool:
    return bool(outcome.verdict and outcome.verdict.doubtful)


def overview(linked: Linked) -> Json:
    outcome, sizes = linked.outcome, linked.sizes
    lines = [*summary_lines(outcome, linked.cluster_of_row + 1), *linked.more_lines]
    verdict = " ".join(text for label, text in lines if label == "verdict")
    return {
        "verdict": printable(verdict.partition(NEXT_STEP)[0].strip()),  # the page has its own advice
        "doubtful": is_doubtful(outcome),
        "rows": len(linked.cluster_of_row),
        "clusters": len(sizes),
        "several": int((sizes > 1).sum()),
        "largest": int(sizes.max(initial=0)),
        "unmatched": len(unmatched_rows(outcome)) if outcome.job.records.two_files else None,
        "compared": int(outcome.compared),
        "threshold": float(outcome.threshold),
        "thresholdOdds": log_odds_of(outcome.threshold),
        "scoreCounts": _score_counts(outcome),
        "sizeCounts": _size_counts(sizes),
        "summary": [(label, printable(text)) for label, text in lines if text and label not in ("rule", "verdict")],
        "rules": [(printable(source), effect) for source, effect in rule_effects(outcome).items()],
        "questions": linked.questions.tolist(),
    }
