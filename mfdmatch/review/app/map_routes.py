"""What the page may ask of a category map under review."""

from flask import Blueprint, request

from mfdmatch.errors import MfdmatchError
from mfdmatch.review.app.map_draft import MapDraft
from mfdmatch.review.app.map_session import MapSession
from mfdmatch.review.page.html import render_map_page
from mfdmatch.review.page.sheet import Json


def map_routes(session: MapSession, title: str) -> Blueprint:
    routes = Blueprint("map", __name__)

    @routes.get("/")
    def page() -> bytes:
        data = {"columns": list(session.drafts), "mapFile": str(session.path.absolute())}
        return render_map_page(title, data).encode(errors="backslashreplace")

    def draft() -> MapDraft:
        if (column := request.args.get("column", "")) not in session.drafts:
            raise MfdmatchError("that column is not under review; reload the page")
        return session.drafts[column]

    @routes.get("/categories")
    def categories() -> Json:
        return {"categories": draft().categories(), "canUndo": session.can_undo}

    @routes.post("/<any(accept, refuse, rename):action>")
    def change(action: str) -> Json:
        given = request.get_json()
        texts = [given.get(key) if isinstance(given, dict) else None for key in ("value", "name")]
        texts = texts[: 1 + (action == "rename")]
        if not all(isinstance(text, str) for text in texts) or texts[0] not in draft().canonical:
            raise MfdmatchError("that value is not in the column; reload the page")
        session.change(draft().column, lambda before: getattr(before, action)(*texts))
        return categories()

    @routes.post("/undo")
    def undo() -> Json:
        session.undo()
        return categories()

    @routes.post("/save")
    def save() -> Json:
        session.save()
        return {}

    return routes
