"""Serves any common image converted to WebP."""

from base64 import b64encode
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from sitegauge.images.conversion import DEFAULT_QUALITY, Conversion, Fit, Region
from sitegauge.web.admission import run_in_turn
from sitegauge.web.answers import file_answer, json_answer
from sitegauge.web.dependencies import AppSettings
from sitegauge.web.schema import answers

_DOWNLOAD_SECONDS = 15.0
"""The gateway waits 30 seconds, and the rest of them is for converting."""

router = APIRouter(tags=["Images"])


@router.get("/api/v1/images/optimize", response_class=Response, responses=answers())
async def optimize_image(
    settings: AppSettings,
    request: Request,
    url: Annotated[str, Query(description="A JPEG, PNG, GIF, WebP, AVIF, TIFF, BMP or ICO image.")],
    width: int | None = None,
    height: int | None = None,
    quality: Annotated[int, Query(description="From 1 to 100.")] = DEFAULT_QUALITY,
    fit: Annotated[Fit, Query(description="With a width and a height: fill them, or stay inside them.")] = "cover",
    crop: Annotated[str | None, Query(description="`left,top,width,height` of the part to keep.")] = None,
    format_: Annotated[Literal["webp", "json"], Query(alias="format", description="`json` gives base64.")] = "webp",
) -> Response:
    """Downloads an image and returns it as WebP. The image is never enlarged."""
    from sitegauge.images.download import optimize_url

    conversion = Conversion(width, height, quality, fit, Region.parse(crop) if crop else None)
    # Like a rendered page, a conversion keeps one core busy.
    webp = await run_in_turn(request, lambda: optimize_url(url, conversion, _DOWNLOAD_SECONDS, settings), browser=True)
    if format_ == "json":
        return json_answer({"base64": b64encode(webp.content).decode(), **webp.facts()})
    return file_answer(webp.content, "image/webp")
