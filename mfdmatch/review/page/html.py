"""Put the page together as one document, which needs no other file."""

import base64
import hashlib
from importlib.resources import files

from mfdmatch.review.page.sheet import Json
from mfdmatch.terminal import printable

# In the order that they run, after the script that says where the data comes from.
_BASICS = ["dom", "differences", "rows", "marks"]
_VIEWS = ["answering", "pair", "questions", "corrections", "cluster-card", "clusters", "unmatched", "answers"]
_REST = ["summary", "finish", "status", "main"]


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text("utf-8")


def _render(template: str, scripts: list[str], title: str, data: Json, served: bool) -> str:
    import jinja2

    script = '"use strict";\n' + "\n".join(_static(f"{name}.js") for name in scripts)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_static), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment.get_template(template).render(
        title=printable(title),
        served=served,
        data=data,
        style=_static("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def render_page(data: Json, *, served: bool) -> str:
    """A page that is `served` asks its server for rows; any other has them in `data`, and may make no request."""
    scripts = [*_BASICS, *(["ask", "source-server"] if served else ["source-file"]), *_VIEWS, *_REST]
    return _render("page.html", scripts, ", ".join(data["layout"]["files"]), data, served)


def render_map_page(title: str, data: Json) -> str:
    return _render("map.html", ["dom", "ask", "map"], title, data, served=True)
