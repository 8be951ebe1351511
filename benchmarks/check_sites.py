"""The sites on which `check` is measured, their server, and a walk of their files that shares no code with it."""

import random
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from benchmarks.harness import DOWNLOADS, debian_package

_FOLDERS = {
    "python3.11-doc": "python3.11/html",
    "sqlite3-doc": "sqlite3",
    "postgresql-doc-15": "postgresql-doc-15/html",
    "git-doc": "git-doc",
    "cmake-doc": "cmake-data/html",
    "python-django-doc": "python-django-doc/html",
    "octave-doc": "octave/octave.html",
}
PACKAGES = tuple(_FOLDERS)

_NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {{ worker_connections 1024; }}
http {{
  types {{ text/html html; text/css css; text/javascript js; image/png png; image/svg+xml svg; image/gif gif; }}
  default_type application/octet-stream; access_log off; sendfile on; keepalive_requests 1000000;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}"""


def documentation(package):
    return debian_package(package) / "usr/share/doc" / _FOLDERS[package]


@contextmanager
def nginx(root):
    """Gives the URL at which the folder is served."""
    program = debian_package("nginx") / "usr/sbin/nginx"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as prefix:
        Path(prefix, "nginx.conf").write_text(_NGINX.format(port=port, root=root))
        server = subprocess.Popen([program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"])
        try:
            while not Path(prefix, "nginx.pid").exists() and server.poll() is None:
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
            server.wait()


def generated(pages):
    """Pages of about 4 kB, each with 30 links and 10 anchors. One link in the last page is broken."""
    root = DOWNLOADS / "generated" / str(pages)
    if (root / "index.html").exists():
        return root
    chance = random.Random(pages)
    for number in range(pages):
        children = [child for child in range(number * 10 + 1, number * 10 + 11) if child < pages]
        links = [f"/{other // 100}/{other}.html" for other in (*children, *range(10))]
        links += [f"../{other // 100}/{other}.html#s{other % 10}" for other in chance.sample(range(pages), 10)]
        links += ["/gone.html"] * (number == pages - 1)
        sections = "".join(f"<h2 id=s{n}>Part {n}</h2>\n<p>{'Some words of text. ' * 13}</p>\n" for n in range(10))
        page = root / str(number // 100) / f"{number}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        menu = "".join(f'<li><a href="{link}">Another page</a></li>\n' for link in links)
        page.write_text(f"<!doctype html>\n<title>Page {number}</title>\n<ul>{menu}</ul>\n{sections}")
    (root / "index.html").write_text('<!doctype html><title>Start</title><a href="/0/0.html">First</a>')
    return root


class _Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.references, self.anchors = [], {"", "top"}
        self.feed(file.read_text(errors="replace"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(reversed(attrs))
        self.anchors |= {attributes.get("id"), attributes.get("name") if tag == "a" else None}
        names = {"a": "href", "area": "href", "link": "href", "object": "data"}
        if written := attributes.get(names.get(tag, "src")):
            first, text = self.getpos()[0], self.get_starttag_text()
            self.references.append((written.strip().replace("\\", "/"), range(first, first + text.count("\n") + 1)))


def walk(root, base):
    """The pages that can be reached, and for each broken URL or fragment the lines on which each page has it."""
    pages, queue, seen, references = {}, [base], {base}, []

    def file_of(url):
        file = root / unquote(urlsplit(url).path).lstrip("/")
        return file / "index.html" if file.is_dir() else file

    for url in queue:
        if (file := file_of(url)).suffix == ".html" and file.is_file():
            pages[url] = _Page(file)
            for written, lines in pages[url].references:
                if (target := urljoin(url, written)).startswith(base):
                    references.append((url, lines, target))
                    if (address := urldefrag(target).url) not in seen:
                        seen.add(address)
                        queue.append(address)
    broken = {}
    for page, lines, target in references:
        address, fragment = urldefrag(target)
        if not file_of(address).is_file():
            broken.setdefault(unquote(address), {}).setdefault(page, set()).update(lines)
        elif address in pages and unquote(fragment) not in pages[address].anchors:
            broken.setdefault(unquote(target), {}).setdefault(page, set()).update(lines)
    return list(pages), broken
