"""Headless Chromium that may reach only the page under test, and the app on a port of its own."""

import shutil
import threading
from contextlib import ExitStack

import pytest

from mfdmatch.cli.review import command, open_session
from mfdmatch.review.app.routes import linking_routes
from mfdmatch.review.app.server import LocalServer
from mfdmatch.tables import ReadOptions

QUIET = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET.split())]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. A test fails if the page has an error or asks for anything elsewhere."""
    context, faults = browser.new_context(), []

    def visit(address):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("#question > *, #list > *")
        return page

    yield visit
    context.close()
    assert not faults


@pytest.fixture
def start_session(tmp_path):
    """The session that `mfdmatch review` would serve. Its answers go to labels.csv."""

    def start(*arguments):
        given = command.make_context("review", [*map(str, arguments), "--labels", str(tmp_path / "labels.csv")]).params
        unused = {"columns", "map_file", "port", "no_browser", "no_header", *vars(ReadOptions())}
        return open_session(read=None, **{name: value for name, value in given.items() if name not in unused})

    return start


@pytest.fixture
def serve():
    with ExitStack() as running:

        def serve(session, routes=linking_routes):
            server = running.enter_context(LocalServer(0))
            thread = threading.Thread(target=server.serve, args=[routes(session, "t")])
            thread.start()
            running.callback(thread.join)
            running.callback(server.stop)
            return server

        yield serve
