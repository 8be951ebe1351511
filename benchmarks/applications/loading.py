"""Records what a page loads, with no part of sitegauge, and checks the truth against it."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import Error, sync_playwright

from benchmarks.technologies_sites.detectors import chromium_path

_ENDINGS = {"script": ".js", "stylesheet": ".css", "document": ".html"}


@dataclass
class Loaded:
    url: str
    kind: str
    status: int
    headers: str
    body: bytes


@dataclass
class Visit:
    files: list
    text: str
    screenshot: bytes


def visit(application, url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path()).new_page(service_workers="block")
        finished = []
        page.on("requestfinished", lambda request: finished.append(request))
        page.goto(url, timeout=90_000)
        with suppress(Error):  # The page's text is judged later, and a page that polls never comes to rest.
            page.get_by_text(application.shows).locator("visible=true").first.wait_for(timeout=30_000)
            page.wait_for_load_state("networkidle", timeout=5_000)
        return Visit([_read(request) for request in list(finished)], page.inner_text(":root"), page.screenshot())


def _read(request):
    response, body = request.response(), b""
    with suppress(Error):  # A redirect has no body.
        body = response.body()
    headers = "".join(f"{header['name']}: {header['value']}\n" for header in response.headers_array())
    return Loaded(request.url, request.resource_type, response.status, headers, body)


def faults(application, visit):
    """Yields each way in which the page is not the one that the truth describes."""
    if application.shows not in visit.text:
        yield f"the page does not show {application.shows!r}"
    for file in visit.files:
        if file.status >= 400 and urlsplit(file.url).path not in application.may_fail:
            yield f"{file.url} gave {file.status}"
    texts = [text for file in visit.files for text in (file.url.encode(), file.headers.encode(), file.body)]
    for technology in (*application.present, *application.also):
        for proof in technology.proof:
            if not any(proof.encode() in text for text in texts):
                yield f"nothing that the page loads holds {proof!r}, the proof of {technology.name}"


def save(visit, folder):
    """Writes each body, with scripts as `.js`, an index of their addresses and headers, and a screenshot."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    index = {}
    for number, file in enumerate(visit.files):
        name = re.sub(r"[^\w.@-]", "_", urlsplit(file.url).path.rpartition("/")[2])[-100:] or "index"
        ending = _ENDINGS.get(file.kind, "")
        # A folder for each keeps the file's own name, which retire.js reads.
        path = f"{number:03}/{name.removesuffix(ending)}{ending}"
        (folder / path).parent.mkdir()
        (folder / path).write_bytes(file.body)
        index[path] = {"url": file.url, "kind": file.kind, "status": file.status, "headers": file.headers}
    (folder / "index.json").write_text(json.dumps(index, indent=1))
    (folder / "screenshot.png").write_bytes(visit.screenshot)
