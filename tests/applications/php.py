"""What the PHP applications have in common: a server on loopback, a log of its requests, and signing in."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.applications.install import ROOT

USER, PASSWORD = "admin", "only-for-tests"

_EXTENSIONS = "mysqlnd mysqli ctype iconv tokenizer fileinfo exif gd mbstring xml dom simplexml xmlreader xmlwriter"
# Files are served as they are, and any other path goes to index.php, as under a web server's rewrite rules.
_ROUTER = """<?php
file_put_contents(__DIR__ . '/requests.log', "$_SERVER[REQUEST_METHOD] $_SERVER[REQUEST_URI]\\n", FILE_APPEND);
if (file_exists($_SERVER['DOCUMENT_ROOT'] . urldecode(explode('?', $_SERVER['REQUEST_URI'])[0]))) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
chdir($_SERVER['DOCUMENT_ROOT']);
require 'index.php';
"""


def environment():
    libraries = [*ROOT.glob("usr/lib/*-linux-gnu"), *ROOT.glob("lib/*-linux-gnu")]
    return {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": ":".join(map(str, libraries)), "PHP_CLI_SERVER_WORKERS": "4"}


@contextmanager
def daemon(command, address, log):
    """Runs a server, from when it listens at `address` (a host and port, or a socket's path) to the block's end."""
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment(), stdout=output, stderr=output, start_new_session=True)
    try:
        give_up = time.monotonic() + 60
        while not _listens(address):
            if process.poll() is not None or time.monotonic() > give_up:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()}")
            time.sleep(0.02)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as probe:
        return probe.connect_ex(address) == 0


class PhpApplication:
    """A fresh copy of an application, served from `self.files` for the length of a `with` block."""

    def set_up(self):
        """Fills `self.files`. What it enters in `self.exits` ends with the block."""
        raise NotImplementedError

    def sign_in(self, submit):
        """Signs in as the administrator, with `submit(path, fields)`."""
        raise NotImplementedError

    def dump(self):
        """Returns the content, users, plugins and settings, to compare before and after."""
        raise NotImplementedError

    def __enter__(self):
        with ExitStack() as self.exits:
            self.folder = Path(self.exits.enter_context(tempfile.TemporaryDirectory()))
            self.files = self.folder / "site"
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.port = free.getsockname()[1]
            self.set_up()
            (self.folder / "router.php").write_text(_ROUTER)
            (self.folder / "requests.log").touch()
            serve = [*self._php(), "-S", f"127.0.0.1:{self.port}", "-t", self.files, self.folder / "router.php"]
            self.exits.enter_context(daemon(serve, ("127.0.0.1", self.port), self.folder / "php.log"))
            self.exits = self.exits.pop_all()
        return self

    def __exit__(self, *_):
        self.exits.close()

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    @property
    def paths(self):
        """The path and query of each request so far."""
        return [line.partition(" ")[2] for line in (self.folder / "requests.log").read_text().splitlines()]

    def session(self):
        """Signs in anew, and returns a session file for `--session`."""
        jar = CookieJar()
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))
        self.sign_in(lambda path, fields: opener.open(self.url(path), urlencode(fields).encode()).close())
        cookies = [{"name": each.name, "value": each.value, "domain": each.domain, "path": each.path} for each in jar]
        file = self.folder / "session.json"
        file.write_text(json.dumps({"cookies": cookies}))
        return file

    def run_php(self, code):
        """Returns what the code prints."""
        done = subprocess.run(self._php(), input=f"<?php {code}", env=environment(), text=True, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"PHP failed: {done.stdout}{done.stderr}")
        return done.stdout

    def _php(self):
        settings = [
            f"extension_dir={next(ROOT.glob('usr/lib/php/2*'))}",
            *(f"extension={name}" for name in _EXTENSIONS.split()),
            "zend_extension=opcache",
            "opcache.revalidate_freq=0",
            f"include_path=.:{ROOT}/usr/share/php",
            f"session.save_path={self.folder}",
            "display_errors=0",
            "log_errors=1",
            "memory_limit=512M",
        ]
        return [ROOT / "usr/bin/php8.2", "-n", *(word for setting in settings for word in ("-d", setting))]
