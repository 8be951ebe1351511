"""A real HTTP server on loopback, whose routes a test writes inline."""

import mimetypes
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


@dataclass
class Reply:
    """`body` is text, bytes, or an iterator of bytes that is sent until it ends or the client leaves."""

    body: object = ""
    status: int = 200
    headers: object = ()
    type: str | None = None
    delay: float = 0


def redirect(location, status=302, headers=()):
    return Reply(status=status, headers=[("Location", location), *dict(headers).items()])


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes = b""


@dataclass
class Site:
    """`routes` maps a path to text, bytes, a Reply, or a function of the request. "*" takes all other paths."""

    routes: dict = field(default_factory=dict)
    host: str = "127.0.0.1"
    folder: Path | None = None
    latency: float = 0
    tls: object = None
    requests: list = field(default_factory=list)
    connections: int = 0
    fixed_port: int = 0

    def __enter__(self):
        self.closing = threading.Event()
        self._server = _Server((self.host, self.fixed_port), _Handler)
        self._server.site = self
        if self.tls:
            self._server.socket = self.tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def port(self):
        return self._server.server_address[1]

    def url(self, path="/"):
        return f"{'https' if self.tls else 'http'}://{self.host}:{self.port}{path}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def loaded_paths(self):
        """The paths without robots.txt, which a scan asks for beside the page."""
        return [path for path in self.paths if path != "/robots.txt"]

    def reply_to(self, request):
        path = request.path.partition("?")[0]
        route = self.routes.get(request.path, self.routes.get(path, self.routes.get("*")))
        if route is None and self.folder:
            file = self.folder / unquote(path).lstrip("/")
            file = file / "index.html" if file.is_dir() else file
            route = file.read_bytes() if file.is_file() else None
        if callable(route):
            route = route(request)
        if route is None:
            return Reply("<title>Not found</title>", 404, type="text/html")
        return route if isinstance(route, Reply) else Reply(route)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def process_request(self, request, client_address):
        self.site.connections += 1
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        with suppress(OSError):  # clients that leave early are part of many tests
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server.site
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Seen(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        site.requests.append(request)
        reply = site.reply_to(request)
        time.sleep(site.latency)
        if site.closing.wait(reply.delay):
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response_only(reply.status)
        guessed = mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"
        if reply.type != "":
            self.send_header("Content-Type", reply.type or guessed)
        for name, value in reply.headers.items() if isinstance(reply.headers, dict) else reply.headers:
            self.send_header(name, value)
        if isinstance(body, bytes):
            self.send_header("Content-Length", str(len(body)))
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        for chunk in () if self.command == "HEAD" else [body] if isinstance(body, bytes) else body:
            if site.closing.is_set():
                break
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer  # noqa: N815

    def log_message(self, *_):
        pass
