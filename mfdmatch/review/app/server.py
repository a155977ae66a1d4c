"""Serve some routes to one person on this machine, until they stop. Nothing here knows what the routes do."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Any

from flask import Blueprint, Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from mfdmatch.errors import MfdmatchError

_LOOPBACK = "127.0.0.1"
_OWN_NAMES = (_LOOPBACK, "localhost")  # with any port, so that one forwarded by ssh works
_MOST_REQUEST_BYTES = 8 << 20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Unlogged(WSGIRequestHandler):
    def log(self, *arguments: Any) -> None:
        """Every request's path holds the secret, and a search holds the user's data."""


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in our terminal."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno).lower() if error.errno else error
        raise MfdmatchError(f"cannot use port {port}: {reason}; choose another, or leave --port out") from None


class LocalServer:
    """Takes its port at once, so that a busy one is refused before any work. Port 0 is any that is free."""

    def __init__(self, port: int) -> None:
        self._socket, self._stopped = _listen(port), threading.Event()
        self._origin, self._secret = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}", secrets.token_urlsafe(24)
        self._tickets: list[str] = []
        self.address = f"{self._origin}/{self._secret}/"

    def __enter__(self) -> "LocalServer":
        return self

    def __exit__(self, *error: object) -> None:
        self._socket.close()

    def _guard(self) -> Any:
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in _OWN_NAMES or request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "This app answers only its own page.")
        given = request.path[1:].partition("/")[0].encode(errors="replace")
        if secrets.compare_digest(given, self._secret.encode()):
            return None
        if any(secrets.compare_digest(given, ticket.encode()) for ticket in self._tickets):
            self._tickets.clear()
            return redirect(f"/{self._secret}/")
        abort(403, "Open the whole address that `mfdmatch review` printed. It is new each time the app starts.")

    def _app(self, routes: Blueprint) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
        app.before_request(self._guard)
        app.register_blueprint(routes, url_prefix=f"/{self._secret}")

        @app.post(f"/{self._secret}/stop")
        def stop() -> Response:
            response = Response("{}", mimetype="application/json")
            response.call_on_close(self.stop)
            return response

        @app.after_request
        def protect(response: Response) -> Response:
            response.headers.update(_HEADERS)
            return response

        @app.errorhandler(MfdmatchError)
        @app.errorhandler(HTTPException)
        def refuse(error: MfdmatchError | HTTPException) -> Response:
            text, status = (error.description, error.code) if isinstance(error, HTTPException) else (str(error), 400)
            return Response((text or "").encode(errors="backslashreplace"), status, mimetype="text/plain")

        return app

    def open_browser(self) -> None:
        """By an address that works once: other users of this machine can read a browser's command line."""
        if _has_desktop():
            self._tickets.append(ticket := secrets.token_urlsafe(24))
            threading.Thread(target=webbrowser.open, args=[f"{self._origin}/{ticket}"], daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def serve(self, routes: Blueprint) -> None:
        """Until Ctrl-C, or the page asks to stop."""
        app = self._app(routes)
        server = make_server(_LOOPBACK, 0, app, threaded=True, request_handler=_Unlogged, fd=self._socket.fileno())
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        with suppress(KeyboardInterrupt):
            while not self._stopped.wait(0.5):  # on Windows, Ctrl-C does not end a wait that has no limit
                pass
        server.shutdown()
