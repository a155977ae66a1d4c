"""A person's answers and the result that follows them. Linking runs on its own thread, and takes answers in batches."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels
from mfdmatch.review.app.advice import Advice, Settling
from mfdmatch.review.app.answer_file import AnswerFile, Change
from mfdmatch.review.app.effects import Effect, effect_of
from mfdmatch.review.app.search import SearchIndex
from mfdmatch.review.app.snapshot import LinkResult, Snapshot
from mfdmatch.review.page.sheet import Json, Sheet

Relink = Callable[[LinkResult, Labels], LinkResult]
_SHOWN_ACTS = 30


@dataclass
class _Act:
    """One thing that the person did, which may have marked many pairs."""

    revision: int
    title: str
    changes: Sequence[Change]
    direct: str
    effect: Effect | None = None  # of its whole batch, and only on the last act of that

    @property
    def is_answer(self) -> bool:
        return any(change.after for change in self.changes)


class Session:
    def __init__(self, result: LinkResult, answers: AnswerFile, relink: Relink) -> None:
        self.answers, self._relink = answers, relink
        self.sheet = Sheet(result.outcome.job)
        self.index = SearchIndex(self.sheet.ids, self.sheet.cells)
        self.snapshot = Snapshot(result, answers.revision)
        self._acts: list[_Act] = []
        self._settling = Settling()
        self._advice = self._advise(self.snapshot)
        self._turn = threading.Condition()
        self.is_linking, self._problem = False, ""

    def _advise(self, snapshot: Snapshot) -> Advice:
        overview = snapshot.overview
        return self._settling.advice(overview["rows"], bool(overview["questions"]), overview["doubtful"])

    def _direct_effect(self, changes: Sequence[Change]) -> str:
        cluster_of = self.snapshot.linked.cluster_of_row
        outcomes = {
            (change.after, bool(cluster_of[change.pair[0]] == cluster_of[change.pair[1]])) for change in changes
        }
        if ("same", False) in outcomes:
            return "They were apart, and are now together."
        if ("different", True) in outcomes:
            return "They were together, and are now apart."
        return (
            "The result already had it so." if any(change.after for change in changes) else "The scores decide again."
        )

    def answer(self, title: str, changes: Sequence[Change]) -> int:
        """Save the changes, start linking, and return the revision of the answers that they made."""
        with self._turn:
            self.answers.apply(changes)
            self._acts.append(_Act(self.answers.revision, title, changes, self._direct_effect(changes)))
            self._start_linking()
            return self.answers.revision

    def _start_linking(self) -> None:
        if not self.is_linking:
            self.is_linking, self._problem = True, ""
            threading.Thread(target=self._link_until_current, daemon=True).start()

    def _link_once(self, labels: Labels, revision: int) -> None:
        old = self.snapshot
        new = Snapshot(self._relink(old.result, labels), revision)
        batch = [act for act in self._acts if old.revision < act.revision <= revision]
        answered = np.array([change.pair for act in batch for change in act.changes], np.int64).ravel()
        before, after = old.linked.cluster_of_row, new.linked.cluster_of_row
        effect = effect_of(before, after, answered)
        self._settling.add(sum(act.is_answer for act in batch), answered, before, after)
        with self._turn:
            self.snapshot, self._advice = new, self._advise(new)
            if batch:
                batch[-1].effect = effect

    def _link_until_current(self) -> None:
        while True:
            with self._turn:
                labels, revision = self.answers.labels, self.answers.revision
                if self._problem or revision == self.snapshot.revision:
                    self.is_linking = False
                    self._turn.notify_all()
                    return
            try:
                self._link_once(labels, revision)
            except Exception as error:  # the page must hear of it, whatever it is
                self._problem = f"Linking again failed: {str(error) or type(error).__name__}. Your answers are saved."

    def current(self) -> Snapshot:
        """The result with every answer in it."""
        with self._turn:
            self._turn.wait_for(lambda: not self.is_linking)
            if self._problem:
                raise MfdmatchError(self._problem)
            return self.snapshot

    def marks(self) -> Json:
        with self._turn:
            return {"revision": self.answers.revision, "marks": self.sheet.marks(self.answers.labels)}

    def _follow_file(self) -> str:
        """Take in edits that were made to the labels file, or else say what is wrong with it."""
        known = self.answers.revision
        try:
            self.answers.refresh()
        except MfdmatchError as error:
            return str(error)
        if self.answers.revision != known:
            self._start_linking()
        return ""

    def state(self) -> Json:
        with self._turn:
            problem, snapshot = self._follow_file() or self._problem, self.snapshot
            return {
                "revision": self.answers.revision,
                "linked": snapshot.revision,
                "linking": self.is_linking,
                "problem": problem,
                "overview": snapshot.overview,
                "advice": self._advice._asdict(),
                "acts": [
                    {"revision": act.revision, "title": act.title, "direct": act.direct}
                    | {"effect": act.effect and act.effect._asdict()}
                    for act in self._acts[-_SHOWN_ACTS:]
                ],
            }
