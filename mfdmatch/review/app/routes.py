"""What the page may ask of a linking session."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from flask import Blueprint, Response, request, send_file

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.review.app.answer_file import Change
from mfdmatch.review.app.session import Session
from mfdmatch.review.page.clusters import cluster_views
from mfdmatch.review.page.html import render_page
from mfdmatch.review.page.pairs import pair_views, unmatched_views
from mfdmatch.review.page.sheet import Json
from mfdmatch.tables import write_table

_MOST_LISTED, _MOST_LETTERS = 500, 500


def _rows(given: Any, total: int) -> Array:
    if not isinstance(given, list) or not all(type(row) is int and 0 <= row < total for row in given):
        raise MfdmatchError(f"rows are numbered from 0 to {total - 1}; reload the page")
    return np.array(given, np.int64)


def _pair(given: Any, total: int) -> tuple[int, int]:
    rows = sorted(_rows(given, total).tolist())
    if len(rows) != 2 or rows[0] == rows[1]:
        raise MfdmatchError("a pair is two rows; reload the page")
    return rows[0], rows[1]


def _change(given: Any, total: int) -> Change:
    if not isinstance(given, dict) or any(
        given.get(key) not in ("same", "different", None) for key in ("before", "after")
    ):
        raise MfdmatchError("an answer is same, different or null; reload the page")
    return Change(_pair(given.get("rows"), total), given.get("before"), given.get("after"))


def _part() -> slice:
    start, count = (max(0, request.args.get(name, default, int)) for name, default in (("start", 0), ("count", 10)))
    return slice(start, start + min(count, _MOST_LISTED))


def _download(table: pa.Table, name: str, for_review: bool = False) -> Response:
    folder = TemporaryDirectory()
    write_table(table, path := Path(folder.name, "table.csv"), for_review=for_review)
    response = send_file(path, "text/csv", as_attachment=True, download_name=name, conditional=False)
    response.direct_passthrough = False  # or else nothing is called on closing
    response.call_on_close(folder.cleanup)
    return response


def linking_routes(session: Session, stem: str) -> Blueprint:
    """`stem` begins the names of the files to download."""
    routes, sheet = Blueprint("linking", __name__), session.sheet
    total, first = len(sheet.ids), session.snapshot
    cluster_views(
        first.linked, sheet, first.orders["weakest"][:1]
    )  # loads its libraries before anyone waits on a search

    @routes.get("/")
    def page() -> bytes:
        data = {"layout": sheet.layout(), "labelsFile": os.path.abspath(os.path.expanduser(session.answers.path))}
        return render_page(data, served=True).encode(errors="backslashreplace")

    routes.add_url_rule("/state", "state", session.state)
    routes.add_url_rule("/marks", "marks", session.marks)

    @routes.post("/marks")
    def answer() -> Json:
        given = request.get_json()
        if not isinstance(given, dict) or not isinstance(given.get("changes"), list) or not given["changes"]:
            raise MfdmatchError("no answer was sent; reload the page")
        changes = [_change(change, total) for change in given["changes"]]
        return {"revision": session.answer(str(given.get("title", ""))[:_MOST_LETTERS], changes)}

    @routes.get("/pair")
    def pair() -> Json:
        linked, rows = session.snapshot.linked, np.array([_pair(request.args.getlist("row", int), total)])
        return {"pair": pair_views(linked.outcome, sheet, rows)[0], "rows": sheet.rows(rows[0], linked.cluster_ids)}

    @routes.get("/clusters")
    def clusters() -> Json:
        snapshot, order = session.snapshot, request.args.get("order", "weakest")
        if order not in snapshot.orders:
            raise MfdmatchError(f"the order is one of {', '.join(snapshot.orders)}")
        listed, hits = snapshot.search(session.index, request.args.get("query", "").strip()[:_MOST_LETTERS], order)
        around = _rows(request.args.getlist("row", int)[:_MOST_LISTED], total)
        chosen = snapshot.clusters_of(around) if len(around) else listed[_part()]
        views, rows = cluster_views(snapshot.linked, sheet, chosen, hits)
        found = {"total": len(listed), "found": None if hits is None else int(np.count_nonzero(hits))}
        return found | {"clusters": views, "rows": sheet.rows(rows, snapshot.linked.cluster_ids)}

    @routes.get("/unmatched")
    def unmatched() -> Json:
        snapshot = session.snapshot
        job = snapshot.linked.outcome.job
        if not job.records.two_files:
            raise MfdmatchError("only a link of two files has unmatched rows")
        nearest, file = snapshot.unmatched, request.args.get("file", type=int)
        if file is not None:
            nearest = nearest.take((nearest.rows >= job.rows.sizes[0]) == file)
        part = nearest.take(_part())
        rows = sheet.rows(part.mentioned.ravel(), snapshot.linked.cluster_ids)
        return {"total": len(nearest.rows), "unmatched": unmatched_views(part), "rows": rows}

    @routes.get("/linked.csv")
    def linked() -> Response:
        return _download(session.current().result.to_arrow(), f"{stem}.linked.csv")

    @routes.get("/merged.csv")
    def merged() -> Response:
        return _download(session.current().result.merged_arrow(), f"{stem}.merged.csv")

    @routes.get("/labels.csv")
    def labels() -> Response:
        return _download(session.answers.table(), f"{stem}.labels.csv", for_review=True)

    return routes
