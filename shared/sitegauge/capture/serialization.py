"""Converts a capture to and from its stored form: a small manifest, and a blob for each large part.

Each blob is named by its content, so a part that has not changed since yesterday is stored once.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import reduce
from hashlib import sha256
from operator import or_
from typing import Any, TypeVar

from sitegauge.model.capture import Capture, Gap, Need, Rendering, Request, Script, StoredCapture, StyleSheet
from sitegauge.model.failure import Failure
from sitegauge.model.response import Headers, Redirect, Response, Timings
from sitegauge.model.stored.blob_names import CAPTURES, lighthouse_blob, screenshot_blob
from sitegauge.model.stored.compression import decompress
from sitegauge.model.stored.formats import require_known_format

FORMAT = 1

_LARGEST_INLINE = 1024
_LARGEST_CHANGED_INLINE = 1_000_000  # the next load has to read it

Manifest = Mapping[str, Any]
Instance = TypeVar("Instance")
StoredBytes = str | dict[str, str]
"""Stored bytes are either inline, as Latin-1 text, or a reference of the form `{"blob": NAME}`."""


class LostCaptureError(Exception):
    """A blob of a stored capture is missing or damaged."""


def pack(stored: StoredCapture, earlier: Manifest | None = None) -> tuple[str, dict[str, bytes]]:
    """Returns the name of the capture's manifest, and the plain content of all its blobs by name.

    A part of the page that differs from that of the `earlier` load stays in the manifest. Most such parts differ on
    every load, so a blob of their own would cost a request and save nothing.
    """
    writer = _Writer(earlier and earlier["capture"])
    capture = writer.capture(stored.capture)
    gathered = [*_names(stored.gathered), *sorted(map(str.upper, stored.gatherers))]
    manifest = {"format": FORMAT, "gathered": gathered, "probes": dict(stored.probes)}
    content = _json({**manifest, "parts": sorted(writer.blobs), "capture": capture})
    return writer.blob(content, lambda digest: f"{CAPTURES}{digest}.json.gz")["blob"], writer.blobs


def unpack(name: str, get: Callable[[str], bytes | None], at_hand: Mapping[str, bytes] | None = None) -> StoredCapture:
    """Reads a capture. `get` is not asked for the blobs whose plain content is `at_hand`."""
    reader = _Reader(get, at_hand)
    manifest = reader.manifest(name)
    gathered = manifest["gathered"]
    gatherers = frozenset(each.lower() for each in gathered if each not in Need.__members__)
    return StoredCapture(reader.capture(manifest["capture"]), _need(gathered), manifest["probes"], gatherers)


def read_manifest(name: str, get: Callable[[str], bytes | None]) -> Manifest:
    manifest: Manifest = _Reader(get).manifest(name)
    return manifest


def parts_of(name: str, get: Callable[[str], bytes | None]) -> list[str]:
    """Returns the names of the blobs that a manifest refers to."""
    parts: list[str] = read_manifest(name, get)["parts"]
    return parts


class _Writer:
    def __init__(self, earlier: Mapping[str, Any] | None) -> None:
        self._earlier = earlier
        self.blobs: dict[str, bytes] = {}

    def capture(self, capture: Capture) -> dict[str, Any]:
        stored = _fields(
            capture,
            response=self._response(capture.response),
            sheets=self._of_page(_json([self._with_text(sheet) for sheet in capture.sheets]), "sheets"),
            scripts=self._of_page(_json([self._with_text(script) for script in capture.scripts]), "scripts"),
            rendering=capture.rendering and self._rendering(capture.rendering),
            lighthouse=self._shared(capture.lighthouse, lighthouse_blob),
            gaps=[_fields(gap, affects=_names(gap.affects)) for gap in capture.gaps],
            failure=capture.failure and capture.failure.to_dict(),
        )
        parts = stored.pop("parts")
        return stored | {name: self._gathered_part(part) for name, part in parts.items()}

    def _gathered_part(self, part: Mapping[str, Any]) -> object:
        """A small part stands in the manifest as it is, unless it could be taken for a reference to a blob."""
        content = _json(part)
        return part if len(content) <= _LARGEST_INLINE and "blob" not in part else self._part(content)

    def blob(self, content: bytes, name_of: Callable[[str], str]) -> dict[str, str]:
        name = name_of(sha256(content).hexdigest())
        self.blobs[name] = content
        return {"blob": name}

    def _response(self, response: Response) -> dict[str, Any]:
        redirects = list(map(_fields, response.redirects))
        return _fields(
            response,
            body=self._of_page(response.body, "response", "body"),
            redirects=redirects,
            timings=_fields(response.timings),
        )

    def _rendering(self, rendering: Rendering) -> dict[str, Any]:
        return _fields(
            rendering,
            dom=self._of_page(_encoded(rendering.dom), "rendering", "dom"),
            requests=self._of_page(_json(list(map(_fields, rendering.requests))), "rendering", "requests"),
            probes={
                name: self._of_page(_json(answer), "rendering", "probes", name)
                for name, answer in rendering.probes.items()
            },
            screenshot=self._shared(rendering.screenshot, screenshot_blob),
        )

    def _shared(self, content: bytes | None, name_of: Callable[[str], str]) -> StoredBytes | None:
        """Refers to a screenshot or Lighthouse report by the name under which the store holds it anyway."""
        return None if content is None else self.blob(content, name_of)

    def _with_text(self, file: StyleSheet | Script) -> dict[str, Any]:
        return _fields(file, text=self._bytes(_encoded(file.text)))

    def _of_page(self, content: bytes, *path: str) -> StoredBytes:
        """Stores a part that may differ on every load. `path` leads to its place in the manifest."""
        earlier: Any = reduce(lambda stored, name: (stored or {}).get(name), path, self._earlier)
        if earlier is None or len(content) > _LARGEST_CHANGED_INLINE:
            return self._bytes(content)
        inline = content.decode("latin-1")
        is_same = earlier in (inline, {"blob": _part_name(sha256(content).hexdigest())})
        return self._bytes(content) if is_same else inline

    def _bytes(self, content: bytes) -> StoredBytes:
        if len(content) <= _LARGEST_INLINE:
            return content.decode("latin-1")
        return self._part(content)

    def _part(self, content: bytes) -> StoredBytes:
        return self.blob(content, _part_name)


class _Reader:
    def __init__(self, get: Callable[[str], bytes | None], at_hand: Mapping[str, bytes] | None = None) -> None:
        self._get = get
        self._at_hand = at_hand or {}

    def manifest(self, name: str) -> Any:
        manifest = self._data({"blob": name})
        require_known_format(manifest["format"], FORMAT)
        return manifest

    def capture(self, stored: dict[str, Any]) -> Capture:
        own = {each.name for each in fields(Capture)}
        parts = {name: part for name, part in stored.items() if name not in own and part is not None}
        return _build(
            Capture,
            {name: value for name, value in stored.items() if name in own},
            response=self._response(stored["response"]),
            sheets=tuple(map(self._sheet, self._data(stored["sheets"]))),
            scripts=tuple(
                _build(Script, each, text=self._text(each["text"])) for each in self._data(stored["scripts"])
            ),
            rendering=stored["rendering"] and self._rendering(stored["rendering"]),
            lighthouse=stored["lighthouse"] and self._bytes(stored["lighthouse"]),
            gaps=tuple(_build(Gap, gap, affects=_need(gap["affects"])) for gap in stored["gaps"]),
            failure=stored["failure"] and Failure.from_dict(stored["failure"]),
            parts={name: self._data(part) if "blob" in part else part for name, part in parts.items()},
        )

    def _response(self, stored: dict[str, Any]) -> Response:
        return _build(
            Response,
            stored,
            headers=_headers(stored),
            body=self._bytes(stored["body"]),
            redirects=tuple(_build(Redirect, step, headers=_headers(step)) for step in stored["redirects"]),
            timings=Timings(**stored["timings"]),
        )

    def _sheet(self, stored: dict[str, Any]) -> StyleSheet:
        used = None if stored["used"] is None else tuple(map(tuple, stored["used"]))
        return _build(StyleSheet, stored, text=self._text(stored["text"]), used=used)

    def _rendering(self, stored: dict[str, Any]) -> Rendering:
        return _build(
            Rendering,
            stored,
            dom=self._text(stored["dom"]),
            requests=tuple(Request(**request) for request in self._data(stored["requests"])),
            cookie_names=tuple(stored["cookie_names"]),
            probes={name: self._data(answer) for name, answer in stored["probes"].items()},
            screenshot=stored["screenshot"] and self._bytes(stored["screenshot"]),
        )

    def _data(self, part: StoredBytes) -> Any:
        return json.loads(self._bytes(part))

    def _text(self, part: StoredBytes) -> str:
        return self._bytes(part).decode(errors="surrogatepass")

    def _bytes(self, part: StoredBytes) -> bytes:
        if isinstance(part, str):
            return part.encode("latin-1")
        if (name := part["blob"]) in self._at_hand:
            return self._at_hand[name]
        content = decompress(name, self._get(name)) or b""
        if sha256(content).hexdigest() not in name:
            raise LostCaptureError(f"The blob {name} is missing or damaged")
        return content


def _fields(instance: Any, **converted: object) -> dict[str, Any]:
    """Returns a dataclass's fields by name, so that a new field is stored without an edit here."""
    return {each.name: getattr(instance, each.name) for each in fields(instance)} | converted


def _build(kind: Callable[..., Instance], stored: dict[str, Any], **converted: object) -> Instance:
    return kind(**(stored | converted))


def _headers(stored: dict[str, Any]) -> Headers:
    return Headers((name, value) for name, value in stored["headers"])


def _part_name(digest: str) -> str:
    return f"{CAPTURES}{digest}.gz"


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def _names(needs: Need) -> list[str | None]:
    return [need.name for need in needs]


def _need(names: list[str]) -> Need:
    return reduce(or_, (Need[name] for name in names if name in Need.__members__), Need(0))
