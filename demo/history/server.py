"""Serves every demo site on one loopback port, each under its own name below `localhost`."""

import json
import mimetypes
import random
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

from jinja2 import Environment, FileSystemLoader

from demo.history.stories import DAYS, OUTAGES, STORIES, Edition, edition_of

# Stand-ins, of about the real size, that announce themselves as the libraries do. The demo downloads nothing.
_LIBRARIES = {
    "alpine": (44, "window.Alpine = {version: %s};"),
    "chart": (200, "window.Chart = {version: %s};"),
    "jquery": (87, "window.jQuery = {fn: {jquery: %s}};"),
    "lodash": (72, "window._ = {templateSettings: {imports: {_: {VERSION: %s}}}};"),
    "moment": (58, "window.moment = {version: %s};"),
    "vue": (150, "window.Vue = {version: %s};"),
}
_WIDGET_HOST = "chat-widgets"
_PAGES = ("/", "/about", "/contact")
_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).with_name("sites")), autoescape=True)


class DemoServer(ThreadingHTTPServer):
    """Serves each site as it stands on the day of its story that `day` holds."""

    day = DAYS
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def url(self, site: str) -> str:
        return f"http://{site}.localhost:{self.server_port}/"

    def content(self, site: str, path: str, edition: Edition) -> str | None:
        """Returns the text of a page or a file of the site, or None if it has no such path."""
        if path in _PAGES and edition.error_page:
            return "<!doctype html><title>Database Error</title><h1>Error establishing a database connection</h1>"
        if path in _PAGES or path == "/site.css":
            template = _TEMPLATES.get_template(f"{site}.html" if path in _PAGES else f"{site}.css")
            friend = self.url(min(STORIES.keys() - {site}))
            return template.render(vars(edition), widgets=self.url(_WIDGET_HOST), friend=friend)
        if path == "/photo.svg":
            return f'<svg xmlns="http://www.w3.org/2000/svg"><!-- {_padding(edition.photo_kb)} --></svg>'
        for name, version in edition.libraries.items():
            if path == f"/js/{name}.js":
                size, code = _LIBRARIES[name]
                return f"{code % json.dumps(version)} /* {_padding(size)} */"
        return None


class _Handler(BaseHTTPRequestHandler):
    server: DemoServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        site, (path, _, query) = self.headers.get("Host", "").partition(".")[0], self.path.partition("?")
        if site == _WIDGET_HOST and query.isdecimal():
            self._answer(200, f"/* {_padding(min(int(query), 1000))} */")
        elif site not in STORIES:
            self._answer(404, "There is no such site")
        elif status := OUTAGES.get((site, self.server.day)):
            self._answer(status, "<title>Down for the moment</title>")
        elif path == "/about-us":
            self._answer(301, "", {"Location": "/about"})
        else:
            edition = edition_of(site, self.server.day)
            content = self.server.content(site, path, edition)
            self._answer(404 if content is None else 200, content or "<title>Not found</title>", edition.headers)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a check hangs up on a file once it has seen the headers
            super().handle()

    do_HEAD = do_GET  # noqa: N815

    def _answer(self, status: int, text: str, headers: dict[str, str] | None = None) -> None:
        body = text.encode()
        self.send_response_only(status)
        always = {
            "Content-Type": f"{mimetypes.guess_type(self.path.partition('?')[0])[0] or 'text/html'}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Date": self.date_time_string(),
            "X-Request-Id": secrets.token_hex(8),
        }
        for name, value in (always | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _padding(kilobytes: int) -> str:
    return random.Random(kilobytes).randbytes(kilobytes * 500).hex()
