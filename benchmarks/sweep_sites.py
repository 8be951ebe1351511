"""The sites of the sweep's benchmark: real pages of the Python manual, from a server that takes little CPU time."""

import asyncio
import mimetypes
import secrets
import threading
from contextlib import contextmanager, suppress
from email.utils import formatdate

from benchmarks.harness import debian_package

LATENCY = 0.05
HOSTS = [f"127.0.0.{number}" for number in range(1, 9)]
_BROKEN = {
    "gone": ("http_status", "404 Not Found", "", b"<title>Not found</title>"),
    "down": ("http_status", "503 Service Unavailable", "", b""),
    "paper": ("not_html", "200 OK", "Content-Type: application/pdf\r\n", b"%PDF-1.7"),
    "loop": ("redirect_loop", "302 Found", "Location: loop\r\n", b""),
    "challenge": ("blocked", "403 Forbidden", "cf-mitigated: challenge\r\n", b""),
}


class Manual:
    """Serves a copy of the manual under /KIND/NUMBER/, so that each site has addresses of its own.

    The kind says how the copies differ. With `shared`, each has the same sheets and scripts. With `own`, every page,
    sheet and script names its site in a comment, so that no two sites share a text. `nonce` is like `own`, and each
    load of a page brings a new token as well.
    """

    def __init__(self):
        root = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
        self.pages = [path.relative_to(root).as_posix() for path in sorted(root.glob("[a-z]*/*.html"))]
        self.files = {name: (root / name).read_bytes() for name in self.pages}
        self.files |= {f"_static/{path.name}": path.read_bytes() for path in root.glob("_static/*") if path.is_file()}
        for name in ("jquery", "underscore"):  # Debian links to other packages for these
            library = debian_package(f"libjs-{name}") / f"usr/share/javascript/{name}/{name}.js"
            self.files[f"_static/{name}.js"] = library.read_bytes()
        self.loads = 0
        self.port = None
        self.is_edited = False
        """Whether every tenth site has a new title."""

    def healthy(self, kind, count):
        """Returns the URL of each site."""
        pages = (self.pages[number * 37 % len(self.pages)] for number in range(count))
        return [f"http://{HOSTS[n % len(HOSTS)]}:{self.port}/{kind}/{n}/{page}" for n, page in enumerate(pages)]

    def partly_broken(self, count, closed_port):
        """Returns each URL with the cause that the ledger must give for it, or None. A tenth are broken."""
        faults = [(self.port, name, cause) for name, (cause, *_) in _BROKEN.items()] + [(closed_port, "", "connect")]
        sites = {}
        for number, url in enumerate(self.healthy("own", count)):
            if number % 10 != 9:
                sites[url] = None
                continue
            port, name, cause = (self.port, "silent", "timeout") if number % 100 == 9 else faults[number // 10 % 6]
            sites[f"http://127.0.0.1:{port}/own/{number}/{name}"] = cause
        return sites

    def reply_to(self, path):
        """Returns the status, the further headers and the body, or None for a site that never answers."""
        _, kind, number, name = [*path.partition("?")[0].split("/", 3), "", ""][:4]
        if name == "silent":
            return None
        if name not in self.files:
            return _BROKEN.get(name, _BROKEN["gone"])[1:]
        body = self.files[name]
        if name.endswith(".html"):
            self.loads += 1
            if self.is_edited and number.endswith("0"):
                body = body.replace(b"<title>", b"<title>Spring sale: ", 1)
            if kind != "shared":
                token = secrets.token_hex(16) if kind == "nonce" else ""
                body = body.replace(b"</head>", f'<script nonce="{token}">// Site {number}</script></head>'.encode(), 1)
        elif kind != "shared" and name.endswith((".css", ".js")):
            body += f"\n/* Site {number} */".encode()
        return "200 OK", f"Content-Type: {mimetypes.guess_type(name)[0]}\r\n", body

    async def answer(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                request = await reader.readuntil(b"\r\n\r\n")
                if (reply := self.reply_to(request.split()[1].decode())) is None:
                    continue
                status, headers, body = reply
                await asyncio.sleep(LATENCY)
                headers += f"Date: {formatdate(usegmt=True)}\r\nContent-Length: {len(body)}\r\n"
                writer.write(f"HTTP/1.1 {status}\r\n{headers}\r\n".encode() + body)
        writer.close()


@contextmanager
def served_manual():
    manual = Manual()
    with asyncio.Runner() as runner:
        first = runner.run(asyncio.start_server(manual.answer, HOSTS[0], 0, backlog=1024))
        manual.port, loop = first.sockets[0].getsockname()[1], runner.get_loop()
        others = runner.run(asyncio.start_server(manual.answer, HOSTS[1:], manual.port, backlog=1024))
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield manual
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            first.close()
            others.close()
