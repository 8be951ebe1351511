"""Divides a page's weight by what the bytes are and by who asked for them."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from sitegauge.metrics.resources.failures import failed_requests
from sitegauge.metrics.resources.ownership import Ownership
from sitegauge.metrics.resources.value import Weight
from sitegauge.model.capture import Request
from sitegauge.model.counts import largest_first
from sitegauge.model.failure import Failure
from sitegauge.model.response import is_json
from sitegauge.model.watched import steady
from sitegauge.page.document import attribute
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, path_of, site_of, without_fragment

KINDS = {
    "script": "Scripts",
    "inline_script": "Inline scripts",
    "stylesheet": "Style sheets",
    "inline_style": "Inline styles",
    "json": "JSON",
    "inline_json": "Inline JSON",
    "image": "Images",
    "inline_file": "Inline images and fonts",
    "font": "Font files",
    "media": "Video and audio",
    "document": "HTML",
    "other": "Other files",
}
"""The label of each kind of bytes. Every byte of a page is of exactly one kind."""

_KINDS_BY_MEDIA_TYPE = {"image": "image", "font": "font", "video": "media", "audio": "media"}
_DATA_URL = re.compile(rb"data:[\w.+/-]{1,80};base64,[\w+/=]{200,}")
_MAX_DOMAINS = 200
_MAX_NAME_LENGTH = 60
MAX_FILES = 8


class _Part(NamedTuple):
    url: str
    kind: str
    size: int
    is_brought_in: bool = False
    has_failed: bool = False


def weigh(page: Page) -> Weight:
    """Counts transferred bytes after a rendered load. A served load has only its files' sizes, without compression."""
    parts = list(_rendered_parts(page) if page.capture.rendering else _served_parts(page))
    domains = {host: site_of(host) for host in {host_of(part.url) for part in parts}}
    # A domain that serves the site's styles is its CDN, whatever it is called. An advertiser's tag is a script.
    sheets = (part for part in parts if part.kind == "stylesheet" and not part.is_brought_in)
    home = site_of(host_of(page.url))
    own_domains = {home, *(domains[host_of(part.url)] for part in sheets)}
    own: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    brought_in: Counter[str] = Counter()
    files: dict[str, Counter[str]] = defaultdict(Counter)
    embedded: dict[str, Counter[str]] = defaultdict(Counter, {each: Counter() for each in own_domains - {home}})
    for part in parts:
        domain = domains[host_of(part.url)]
        if domain in own_domains:
            own[part.kind] += part.size
            failed[part.kind] += part.has_failed
            if part.url != page.url:
                files[part.kind][_file_name(part.url)] += part.size
        elif part.is_brought_in:
            brought_in[domain] += part.size
        else:
            embedded[domain][part.kind] += part.size
    heaviest = largest_first({domain: sizes.total() for domain, sizes in embedded.items()})
    return Weight(
        own=largest_first(own),
        largest_files={kind: _largest(files[kind], MAX_FILES) for kind in sorted(files)},
        failed=largest_first(+failed),
        embedded={domain: largest_first(embedded[domain]) for domain in _largest(heaviest, _MAX_DOMAINS)},
        brought_in=_largest(brought_in, _MAX_DOMAINS),
    )


def has_failed(request: Request) -> bool:
    # A page aborts requests whose body it does not want, such as beacons and the rest of a video.
    return (request.status or 0) >= 400 or request.error not in (None, "ERR_ABORTED")


def _rendered_parts(page: Page) -> Iterator[_Part]:
    requests, ownership = page.rendering.requests, page.view(Ownership)
    documents = [each for each in requests if each.type == "document" and each.in_main_frame]
    own_document = next((each for each in documents[::-1] if without_fragment(each.url) == page.url), None)
    for request in requests:
        if request is own_document:
            yield from _document_parts(page, request.transferred)
        else:
            is_brought_in = not ownership.is_own(request)
            yield _Part(request.url, _kind_of(request), request.transferred, is_brought_in, has_failed(request))


def _served_parts(page: Page) -> Iterator[_Part]:
    yield from _document_parts(page, None)
    for kind, files in (("script", page.capture.scripts), ("stylesheet", page.capture.sheets)):
        yield from (_Part(file.url, kind, len(file.text.encode(errors="replace"))) for file in files if file.url)
    yield from (_Part(each["url"], each["type"], 0, has_failed=True) for each in page.view(failed_requests))


def _kind_of(request: Request) -> str:
    if request.type in KINDS:
        return request.type
    if is_json(request.media_type):
        return "json"
    if request.media_type.endswith(("/javascript", "/wasm")):
        return "script"
    return _KINDS_BY_MEDIA_TYPE.get(request.media_type.partition("/")[0], "other")


def _document_parts(page: Page, transferred: int | None) -> Iterator[_Part]:
    """Divides the document into its inline code and data, and the rest, which is of the kind "document"."""
    body, inline = page.capture.response.body, _inline_content(page)
    sizes = {kind: len(content) for kind, content in inline.items()}
    total = len(body) if transferred is None else transferred
    if total < len(body):
        # It came compressed. Code, data and pictures shrink very differently, so each is compressed to find its share.
        scale = total / len(zlib.compress(body, 1))
        sizes = {kind: round(scale * len(zlib.compress(content, 1))) for kind, content in inline.items()}
    for kind, size in sizes.items():
        yield _Part(page.url, kind, min(size, total))
        total -= min(size, total)
    yield _Part(page.url, "document", total)


def _inline_content(page: Page) -> dict[str, bytes]:
    try:
        document = page.served
    except Failure:  # Markup that is past the parser's limits still has a weight.
        return {}
    texts: dict[str, list[str]] = defaultdict(list)
    for element in document.elements(("script", "style")):
        kind = "inline_json" if is_json(attribute(element, "type").strip().lower()) else f"inline_{element.tag}"
        texts[kind].append(element.text)
    content = {kind: _DATA_URL.sub(b"", "".join(each).encode(errors="replace")) for kind, each in texts.items()}
    content["inline_file"] = b"".join(_DATA_URL.findall(page.capture.response.body))
    return {kind: each for kind, each in content.items() if each}


def _file_name(url: str) -> str:
    """Returns the last part of the path, without the hash that changes with every build."""
    name = steady(re.split("[?#;]", path_of(url))[0].rstrip("/").rpartition("/")[2])
    return name if 0 < len(name) <= _MAX_NAME_LENGTH else host_of(url)


def _largest(sizes: Mapping[str, int], count: int) -> dict[str, int]:
    return dict(islice(largest_first(sizes).items(), count))
