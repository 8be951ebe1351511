"""Turns the files of real packages, and real host names, into pages that the engine can read."""

import json
import re
from typing import NamedTuple

from benchmarks.harness import debian_package
from benchmarks.pack_body.downloads import NPM_FILES, NPM_HOSTS, npm_files
from benchmarks.technologies_sites.bundles import library_packages
from sitegauge.model.capture import Rendering
from tests.builders import URL, page

DEBIAN = """apache2-doc cmake-doc git-doc libglib2.0-doc nginx-doc octave-doc phpmyadmin postgresql-doc-15
python-django-doc python-flask-doc python3.11-doc sqlite3-doc""".split()
KINDS = {".js": "Scripts", ".mjs": "Scripts", ".css": "Style sheets", ".html": "Pages"}
GLOBALS, SERVICES, UNRELATED = "Scripts' globals", "Hosts of services", "Unrelated hosts"
HEADERS = "Headers"
MAX_FILES = 150
"""Of each kind in one package. They are taken evenly from its sorted files."""
MAX_BYTES = 2_000_000

_ASSIGNED = re.compile(r"\.([A-Za-z_$][\w$]*) ?=[^=]")
_DECLARED = re.compile(r"^(?:var|function) ([\w$]+)", re.M)
_HEADER = re.compile(r"(Server|X-Powered-By): (.+?)\\r\\n")
_CAPTURED = re.compile(r"(?<!\\)\([^()]*\)")
_IS_MODULE = re.compile(r"^(?:import|export)\b|\bexports\b|\brequire\(", re.M)


class File(NamedTuple):
    package: str
    path: str
    kind: str
    text: str


def files():
    folders = npm_files(NPM_FILES) | {name: debian_package(name) for name in DEBIAN}
    modules = library_packages(3) / "node_modules"
    installed = sorted([*modules.glob("[!.@]*"), *modules.glob("@*/*")])
    folders = {folder.relative_to(modules).as_posix(): folder for folder in installed} | folders
    for package, folder in folders.items():
        paths = sorted(path for path in folder.rglob("*") if path.suffix in KINDS and path.is_file())
        paths = [path for path in paths if path.stat().st_size < MAX_BYTES]
        for kind in dict.fromkeys(KINDS.values()):
            of_kind = [path for path in paths if KINDS[path.suffix] == kind]
            # The largest are the bundles, which are what a site loads.
            largest = sorted(of_kind, key=lambda path: -path.stat().st_size)[:5]
            for path in dict.fromkeys([*largest, *of_kind[:: len(of_kind) // MAX_FILES + 1]]):
                yield File(package, path.relative_to(folder).as_posix(), kind, path.read_text(errors="replace"))


def pages_of(file):
    """Yields each way in which a site may hold the file, with its kind."""
    address = f"{URL}{file.package}/{file.path.removeprefix('package/')}"
    if file.kind == "Pages":
        yield file.kind, page(file.text, url=address)
    elif file.kind == "Style sheets":
        yield file.kind, page(f'<link rel="stylesheet" href="{address}">', css=file.text)
    else:
        yield file.kind, page(scripts={address: file.text})
        if names := globals_of(file.text):
            yield (
                GLOBALS,
                page(rendering=Rendering("", probes={"technologies": {"window": dict.fromkeys(names, True)}})),
            )


def globals_of(script):
    """Reads the names that a script gives to the window, without running it."""
    on_window = re.findall(r"(?:window|self|globalThis|global|root)\.([\w$]+) ?=[^=]", script)
    # A minified bundle calls the window by one letter, in its first lines.
    exported = _ASSIGNED.findall(script[:1500]) if "define.amd" in script[:1500] else []
    return {*on_window, *exported, *(() if _IS_MODULE.search(script) else _DECLARED.findall(script))}


def hosts():
    """Returns the hosts of third-party services, and some that have nothing to do with any technology."""
    folders = npm_files(NPM_HOSTS)
    entities = json.loads((folders["third-party-web"] / "package/dist/entities-nostats.json").read_bytes())
    services = {domain.replace("*", "cdn") for entity in entities for domain in entity["domains"]}
    unrelated = json.loads((folders["disposable-email-domains"] / "package/index.json").read_bytes())
    return {SERVICES: sorted(services), UNRELATED: [host for host in unrelated if host.isascii()]}


def headers():
    """Yields the `Server` and `X-Powered-By` headers that Nmap's list of services describes, each with its products."""
    services = (debian_package("nmap-common") / "usr/share/nmap/nmap-service-probes").read_text(errors="replace")
    for line in services.splitlines():
        products = " ".join(re.findall(r" (?:[pio]|cpe:)/([^/]*)/", line))
        for name, written in _HEADER.findall(line) if line.startswith("match http") else ():
            value = re.sub(r"\\(\W)", r"\1", _CAPTURED.sub("1.2", written))
            if not re.search(r"[\\\[*?|]", value):
                yield name.lower(), value, products


def page_that_loads(hosts):
    return page("".join(f'<script src="https://{host}/app.js"></script>' for host in hosts))
