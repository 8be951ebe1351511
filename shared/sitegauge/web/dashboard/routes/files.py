"""Serves the dashboard's own files, and screenshots. Nothing else that came from a site is ever served."""

from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Response

from sitegauge.history.screenshots import stored_screenshot
from sitegauge.model.settings import Settings
from sitegauge.store.opening import open_store
from sitegauge.web.answers import file_answer
from sitegauge.web.dashboard.rendering import static_file
from sitegauge.web.dependencies import AppSettings

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# Each of these URLs holds a hash of its content.
_FOR_GOOD = {"Cache-Control": "private, max-age=31536000, immutable"}

router = APIRouter()


@router.get("/static/{name}")
def own_file(name: str) -> Response:
    if (content := static_file(name)) is None:
        raise HTTPException(404)
    return file_answer(content, _MEDIA_TYPES[name.rpartition(".")[2]], headers=_FOR_GOOD)


@router.get("/screenshots/{digest}.{kind}")
def screenshot(
    settings: AppSettings, digest: Annotated[str, Path(pattern="^[0-9a-f]{64}$")], kind: Literal["png", "webp"]
) -> Response:
    content = _thumbnail(settings, digest) if kind == "webp" else _stored(settings, digest, as_thumbnail=False)
    return file_answer(content, f"image/{kind}", headers=_FOR_GOOD)


@lru_cache(512)  # a local store holds no thumbnails, so each is made
def _thumbnail(settings: Settings, digest: str) -> bytes:
    return _stored(settings, digest, as_thumbnail=True)


def _stored(settings: Settings, digest: str, *, as_thumbnail: bool) -> bytes:
    if (content := stored_screenshot(open_store(settings).blobs, digest, as_thumbnail=as_thumbnail)) is None:
        raise HTTPException(404, "That screenshot is not stored")
    return content
