"""Pages for tests of pure code, made without a server."""

from sitegauge.capture.serialization import pack
from sitegauge.model.capture import Capture, Script, StyleSheet
from sitegauge.model.response import Headers, Response
from sitegauge.model.stored.compression import compress
from sitegauge.page.page import Page
from sitegauge.scanning.pack_files import load_packs

URL = "https://example.com/"


def response(html="", *, url=URL, status=200, headers=(), **fields):
    pairs = list(headers.items() if isinstance(headers, dict) else headers)
    if not any(name.lower() == "content-type" for name, _ in pairs):
        pairs.insert(0, ("content-type", "text/html; charset=utf-8"))
    body = html if isinstance(html, bytes) else html.encode()
    return Response(url, status, Headers.received(pairs), body, **fields)


def page(html="", *, css=(), scripts=None, rendering=None, packs=(), **fields):
    """`css` is one sheet or several; `scripts` maps URLs to their text; `packs` are folders of rules."""
    texts = [css] if isinstance(css, str) else css
    capture = Capture(
        response(html, **fields),
        source="rendered" if rendering else "served",
        sheets=tuple(StyleSheet(text, "file", f"{URL}{number}.css") for number, text in enumerate(texts)),
        scripts=tuple(Script(text, url) for url, text in (scripts or {}).items()),
        rendering=rendering,
    )
    return Page(capture, {"fingerprints": load_packs.__wrapped__(packs)})


def as_stored(capture, earlier=None):
    """The name of a stored capture's manifest, and its blobs as a store would hold them."""
    manifest, contents = pack(capture, earlier)
    return manifest, {name: compress(name, content) for name, content in contents.items()}
