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


def render_page(data: Json, *, served: bool) -> str:
    """A page that is `served` asks its server for rows; any other has them in `data`, and may make no request."""
    import jinja2

    names = [*_BASICS, "source-server" if served else "source-file", *_VIEWS, *_REST]
    script = '"use strict";\n' + "\n".join(_static(f"{name}.js") for name in names)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment.from_string(_static("page.html")).render(
        title=printable(", ".join(data["layout"]["files"])),
        served=served,
        data=data,
        style=_static("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
