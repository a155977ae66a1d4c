"""Write the report."""

import os

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.page.html import render_page
from mfdmatch.review.page.linked import Linked
from mfdmatch.review.report.content import report_data
from mfdmatch.tables import atomic_path


def check_report_name(path: str | os.PathLike[str]) -> None:
    if not os.fspath(path).lower().endswith((".html", ".htm")):
        raise MfdmatchError(
            f"the report is a web page, so its name must end in .html, which {os.fspath(path)} does not"
        )


def write_report(
    path: str | os.PathLike[str],
    outcome: Outcome,
    numbers: Array,
    cluster_ids: Array,
    scores: Array,
    labels: Labels,
    more_lines: list[tuple[str, str]],
) -> None:
    page = render_page(report_data(Linked(outcome, numbers - 1, cluster_ids, scores, more_lines), labels), served=False)
    with atomic_path(path) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace", newline="\n")
