"""`sitegauge image` converts an image to WebP."""

import json
import os
from pathlib import Path
from typing import get_args

import click

from sitegauge.cli.options import format_option
from sitegauge.files.user_files import about, write_file
from sitegauge.images.conversion import DEFAULT_QUALITY, MAX_IMAGE_BYTES, Conversion, Fit, Region, Webp
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.shapes import format_amount
from sitegauge.model.text import printable

_DOWNLOAD_SECONDS = 60.0


@click.command("image")
@click.argument("source", metavar="URL|FILE")
@click.option("-o", "--output", metavar="OUT.webp", required=True, help="The file to write, or - for standard output.")
@click.option("--width", metavar="PIXELS", type=int)
@click.option("--height", metavar="PIXELS", type=int)
@click.option(
    "--fit",
    type=click.Choice(get_args(Fit), case_sensitive=False),
    default="cover",
    show_default=True,
    help="With a width and a height: fill them from the middle or from the top, or stay inside them.",
)
@click.option("--crop", metavar="LEFT,TOP,WIDTH,HEIGHT", help="The part to keep, before resizing.")
@click.option("--quality", metavar="1-100", type=int, default=DEFAULT_QUALITY, show_default=True)
@format_option("text", "json")
def command(
    source: str,
    output: str,
    width: int | None,
    height: int | None,
    fit: Fit,
    crop: str | None,
    quality: int,
    format_: str,
) -> None:
    """Convert an image to WebP. It is never enlarged."""
    conversion = Conversion(width, height, quality, fit, Region.parse(crop) if crop else None)
    if output != "-" and Path(output).suffix.lower() != ".webp":
        raise UsageError(f"The output is always WebP, so its name must end in .webp, and {output} does not")
    webp = _converted(source, conversion)
    if output == "-":
        click.echo(webp.content, nl=False)
    else:
        write_file(output, webp.content)
    click.echo(json.dumps(webp.facts()) if format_ == "json" else _describe_result(webp, output), err=output == "-")


def _converted(source: str, conversion: Conversion) -> Webp:
    if _is_url(source):
        from sitegauge.images.download import optimize_url

        return optimize_url(source, conversion, _DOWNLOAD_SECONDS, Settings.from_environment(), trusts_target=True)
    from sitegauge.images.webp import to_webp

    with about(source), click.open_file(source, "rb") as file:
        content = file.read(MAX_IMAGE_BYTES + 1)
    return to_webp(content, conversion)


def _is_url(source: str) -> bool:
    """Takes `example.com/logo.png` for a URL, but not a misspelt `logo.png` or `photos/logo.png`."""
    host, slash, _ = source.partition("/")
    is_path = host.startswith(".") or "\\" in host or bool(Path(source).drive)
    looks_like_host = bool(slash) and not is_path and ("." in host or ":" in host)
    return "://" in source or (looks_like_host and not os.path.lexists(host))


def _describe_result(webp: Webp, output: str) -> str:
    frames = f", {webp.frames:,} frames" if webp.frames > 1 else ""
    before, after = (format_amount(size, "bytes") for size in (webp.source_bytes, len(webp.content)))
    return f"{printable(output)}: {webp.width} × {webp.height}{frames}, {after} from {before} of {webp.source_format}"
