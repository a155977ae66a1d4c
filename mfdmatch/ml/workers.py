"""Run model fits side by side. They use processes, as an MLP's training loop holds the GIL."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from mfdmatch.terminal import progress

Answer = TypeVar("Answer")
_PROGRESS_STEPS = 20


def _on_one_thread(work: Callable[..., Answer], job: tuple[Any, ...]) -> Answer:
    with threadpool_limits(1):  # sums then round alike, whatever the number of workers
        return work(*job)


def run_jobs(
    work: Callable[..., Answer], jobs: Sequence[tuple[Any, ...]], threads: int | None, what: str
) -> list[Answer]:
    """`work(*job)` for each job, answers in order."""
    workers = min(threads or cpu_count(), cpu_count(), len(jobs))
    progress(f"{what}: 0 of {len(jobs):,}", at_once=True)
    pending = Parallel(workers, return_as="generator", batch_size=1)(delayed(_on_one_thread)(work, job) for job in jobs)
    answers = []
    for answer in pending:
        answers.append(answer)
        if len(answers) % max(1, min(len(jobs) // _PROGRESS_STEPS, 10)) == 0:
            progress(f"{what}: {len(answers):,} of {len(jobs):,}")
    return answers
