"""From the odds of any pair to one pair's score, in steps that add up."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.evidence import Evidence

NOT_WEIGHED = "not weighed"
_SUREST = 1e-6  # a score nearer than this to 0 or 1 no longer tells its log odds
_TELLING = 0.5  # log odds that are worth a mention in words


class Step(NamedTuple):
    name: str
    field: int | None  # the position in the schema, if the step is about one column
    found: str
    log_odds: float | None  # to one decimal; only `auto` has weights


class Waterfall(NamedTuple):
    start: float | None
    steps: list[Step]
    context: float | None  # whatever the score owes to the rows around the pair
    total: float | None
    score: float

    def in_words(self, context: str) -> str:
        """The steps that count most, for and against."""
        weighed = [(step.log_odds or 0, f"{step.name} ({step.found})") for step in self.steps]
        if context != NOT_WEIGHED:  # then the step is only the floor under all scores
            weighed.append((self.context or 0, context))
        sides = {
            side: [
                words
                for amount, words in sorted(weighed, key=lambda each: -sign * each[0])
                if sign * amount >= _TELLING
            ]
            for side, sign in (("For", 1), ("Against", -1))
        }
        return " ".join(f"{side}: {', '.join(words[:3])}." for side, words in sides.items() if words)


def log_odds_of(score: float) -> float:
    score = min(max(score, _SUREST), 1 - _SUREST)
    return math.log(score / (1 - score))


def _step(outcome: Outcome, evidence: Evidence, log_odds: float | None) -> Step:
    name = evidence.name if evidence.field is None else outcome.job.schema[evidence.field].name
    return Step(name, evidence.field, evidence.found, log_odds)


def waterfall(outcome: Outcome, evidence: list[Evidence], score: float) -> Waterfall:
    if outcome.model is None:
        return Waterfall(None, [_step(outcome, each, None) for each in evidence], None, None, score)
    levels = list(
        accumulate((each.log_odds or 0.0 for each in evidence), initial=float(outcome.model.scorer.weights.bias))
    )
    total = log_odds_of(score)
    if not _SUREST < score < 1 - _SUREST and levels[-1] / total > 1:
        total = levels[-1]  # the cells alone are as sure as a score can say
    # The running totals are rounded, not the steps, so that the figures add up as they are shown.
    tenths = [round(10 * level) for level in (*levels, total)]
    *added, context = [(after - before) / 10 for before, after in pairwise(tenths)]
    steps = [_step(outcome, each, amount) for each, amount in zip(evidence, added, strict=True)]
    return Waterfall(tenths[0] / 10, steps, context, tenths[-1] / 10, score)


def by_field(steps: list[Step], fields: list[int | None]) -> tuple[list[Step | None], list[Step]]:
    """Each field's own step, if it has one, and all the other steps."""
    firsts = {step.field: at for at, step in reversed(list(enumerate(steps))) if step.field is not None}
    places = [None if field is None else firsts.pop(field, None) for field in fields]
    further = [step for at, step in enumerate(steps) if at not in places]
    return [None if at is None else steps[at] for at in places], further
