"""An image that Chromium draws is converted, and looks as Chromium draws it."""

import os
import struct
import zlib
from base64 import b64encode
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from sitegauge.capture.browser.launch import browser_candidates
from sitegauge.images.conversion import Conversion
from sitegauge.images.webp import to_webp
from tests.images.files import (
    ADOBE_RGB_EXIF,
    SIDE,
    SRGB,
    SWAPPED,
    avif,
    bmp,
    chunk,
    cicp,
    exif,
    fractions,
    iccp,
    icon_around,
    jpeg,
    patches,
    png,
    segment,
    with_light_level,
    with_tag,
)
from tests.pictures import opened, saved

DRAW = """async ([files, side]) => Promise.all(files.map(async (file) => {
  const image = new Image();
  image.src = `data:image/png;base64,${file}`;
  try { await image.decode(); } catch { return null; }
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.drawImage(image, 0, 0);
  const levels = [];
  for (let y = side / 2; y < image.height; y += side)
    for (let x = side / 2; x < image.width; x += side) levels.push(...canvas.getImageData(x, y, 1, 1).data);
  return [[image.width, image.height], levels];
}))"""

GIF = saved(patches(), "GIF")
GREY = patches().convert("L")
MOVING = {"save_all": True, "append_images": [patches().rotate(180)]}
XMP = b'<x tiff:Orientation="6"/>'
WIDE = fractions(b"cHRM", 0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
WARM = fractions(b"cHRM", 0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
USUAL = fractions(b"cHRM", 0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
DARKER = SRGB.replace(struct.pack(">I", round(2.4 * 65536)), struct.pack(">I", 3 * 65536))
MASTERED = chunk(b"mDCV", struct.pack(">8H2I", 35400, 14600, 8500, 39850, 6550, 2300, 15635, 16450, 40_000_000, 1))
TRANSLUCENT = Image.merge("RGBA", [*patches().split(), Image.new("L", GREY.size, 200)])
LINEAR = fractions(b"gAMA", 1)
HDR = patches(
    [(level,) * 3 for level in (20, 60, 100, 130, 150, 170, 190, 220, 255)] + [(140, 110, 90), (120, 170, 190)]
)


def light_level(nits):
    return chunk(b"cLLI", struct.pack(">II", nits * 10_000, 0))


SAMPLES = {
    "GIF, then zeros": GIF + bytes(63),
    "GIF, then text": GIF + b"<!-- cached -->" * 20,
    "GIF without trailer": GIF[:-1],
    "GIF with zeros for a trailer": GIF[:-1] + bytes(70),
    "GIF with text for a trailer": GIF[:-1] + b"cached, today!",
    "GIF without its last terminator": GIF[:-2],
    "animated GIF, then zeros": saved(patches(), "GIF", **MOVING) + bytes(63),
    "PNG, then text": png() + b"cached" * 20,
    "PNG without its end": png()[:-12],
    "PNG with large XMP": png(chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 1_200_000))),
    "PNG with large text at the end": png(after=chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(2_000_000)))),
    "PNG with a wrong checksum on text": png(chunk(b"tEXt", b"a\0b", 1)),
    "PNG with a wrong checksum on gamma": png(chunk(b"gAMA", LINEAR[8:12], 1)),
    "PNG with text that Pillow takes for a setting": png(chunk(b"tEXt", b"transparency\0yes")),
    "PNG with short chunks": png(chunk(b"pHYs", b"1"), chunk(b"sRGB", b""), chunk(b"gAMA", b"1"), chunk(b"cHRM", b"1")),
    "PNG with short transparency": png(chunk(b"tRNS", b"1")),
    "PNG with unreadable EXIF": png(chunk(b"eXIf", b"nonsense")),
    "PNG with EXIF": png(exif=exif(6)),
    "PNG with EXIF at the end": png(after=chunk(b"eXIf", exif(6)[6:])),
    "PNG turned by XMP": png(chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP)),
    "PNG with a large profile": png(iccp(with_tag(SWAPPED, b"fill", bytes(1_200_000)))),
    "PNG with an unreadable profile": png(chunk(b"iCCP", b"a\0\7b")),
    "animated PNG with bad text": png(chunk(b"tEXt", b"a\0b", 1), cicp(12, 13), **MOVING),
    "JPEG with unreadable EXIF": jpeg(segment(0xE1, b"Exif\0\0nonsense"), dpi=(72, 72)),
    "JPEG with short EXIF": jpeg(segment(0xE1, b"Exif\0\0II*\0\1"), dpi=(72, 72)),
    "JPEG with short segments": jpeg(segment(0xE0, b"JFIF\0"), segment(0xEE, b"Adobe")),
    "JPEG with a short profile": jpeg(segment(0xE2, b"ICC_PROFILE\0")),
    "JPEG with a short Photoshop block": jpeg(segment(0xED, b"Photoshop 3.0\08BIM\4\4")),
    "JPEG with a bad list of previews": jpeg(segment(0xE2, b"MPF\0II*\0\x08\0\0\0\1\0\1\xb0\4\0\1\0\0\0\2\0\0\0")),
    "JPEG with two EXIF": jpeg(segment(0xE1, exif(6)), segment(0xE1, exif(3))),
    "JPEG turned by XMP": jpeg(xmp=XMP),
    "JPEG, then text": jpeg() + b"cached" * 20,
    "JPEG in CMYK": saved(patches().convert("CMYK"), "JPEG", quality=95),
    "WebP with unreadable EXIF": saved(patches(), "WEBP", lossless=True, exif=b"nonsense"),
    "WebP with EXIF": saved(patches(), "WEBP", lossless=True, exif=exif(6)),
    "WebP, then text": saved(patches(), "WEBP", lossless=True) + b"cached" * 20,
    "WebP with a profile": saved(patches(), "WEBP", lossless=True, icc_profile=SWAPPED),
    "AVIF with unreadable EXIF": avif(1, 13, exif=ADOBE_RGB_EXIF).replace(b"MM\0*\0\0\0\x08", b"MM\0*\xff\0\0\x08"),
    "AVIF with EXIF that is no TIFF": avif(1, 13, exif=ADOBE_RGB_EXIF).replace(b"MM\0*", b"none"),
    "AVIF turned by XMP": avif(1, 13, xmp=XMP),
    "AVIF, turned": avif(1, 13, exif=exif(6)),
    "AVIF, then text": avif(1, 13) + b"cached" * 20,
    "AVIF with a profile": avif(12, 13, icc_profile=SWAPPED),
    "animated AVIF in P3": avif(12, 13, range="limited", **MOVING),
    **{f"PNG with primaries {code}": png(cicp(code, 13)) for code in (1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 22, 99)},
    **{f"PNG with transfer {code}": png(cicp(12, code)) for code in (1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 17)},
    **{
        f"AVIF with {codes}": avif(*codes)
        for codes in ((12, 13), (9, 1), (1, 1), (2, 2), (12, 2), (2, 8), (1, 4), (6, 6))
    },
    "PNG of narrow range": png(cicp(12, 13, 0)),
    "PNG with a palette in P3": png(cicp(12, 13), image=patches().quantize()),
    "PNG with cICP and a profile": png(iccp(SWAPPED), cicp(12, 13)),
    "PNG with unknown cICP and a profile": png(iccp(SWAPPED), cicp(99, 13)),
    "PNG with a profile and gamma": png(LINEAR, iccp(SWAPPED)),
    "PNG with a profile and sRGB": png(chunk(b"sRGB", b"\0"), iccp(SWAPPED)),
    "PNG with a bad profile and gamma": png(LINEAR, iccp(b"nonsense")),
    "PNG with sRGB and gamma": png(chunk(b"sRGB", b"\0"), LINEAR, WIDE),
    **{
        f"PNG with gamma {gamma}": png(fractions(b"gAMA", gamma))
        for gamma in (0, 0.4, 0.44, 0.45455, 0.47, 0.5, 0.55556, 1)
    },
    "PNG with chromaticities": png(WIDE),
    "PNG with gamma and chromaticities": png(fractions(b"gAMA", 0.45455), WIDE),
    "PNG with another white": png(fractions(b"gAMA", 0.55556), WARM),
    "PNG with impossible chromaticities": png(LINEAR, fractions(b"cHRM", *[0] * 8)),
    "grey PNG with gamma": png(LINEAR, image=GREY),
    "grey PNG with cICP": png(cicp(1, 8), image=GREY),
    "grey PNG with a colour profile": png(iccp(SWAPPED), image=GREY),
    "BMP with a profile": bmp(b"MBED", profile=SWAPPED),
    "icon around a PNG": icon_around(png(chunk(b"tEXt", b"a\0b", 1), image=TRANSLUCENT)),
    "cursor": b"\0\0\2" + saved(patches(), "ICO", sizes=[patches().size], bitmap_format="bmp")[3:],
    "PNG with the gamma and chromaticities of sRGB": png(fractions(b"gAMA", 0.45455), USUAL),
    "grey PNG with a darker colour profile": png(iccp(DARKER), image=GREY),
    "grey JPEG with a darker colour profile": saved(GREY, "JPEG", icc_profile=DARKER),
    "JPEG with a profile in parts": jpeg(icc_profile=with_tag(SWAPPED, b"fill", bytes(100_000))),
    "PQ AVIF of 4,000 nits": with_light_level(avif(9, 16, HDR, exif=exif(3)), 4000),
    "PNG with alpha in P3": png(cicp(12, 13), image=TRANSLUCENT),
    "PQ PNG of 400 nits": png(cicp(9, 16), light_level(400), image=HDR),
    "PQ PNG of 100 nits": png(cicp(9, 16), light_level(100), image=HDR),
    "HLG PNG of 400 nits": png(cicp(9, 18), light_level(400), image=HDR),
    "HLG PNG in P3": png(cicp(12, 18), image=HDR),
    "PQ PNG with a mastering display": png(cicp(9, 16), MASTERED, image=HDR),
    "BMP in sRGB": bmp(b"sRGB"),
    "BMP with endpoints": bmp(bytes(4), (0.64, 0.33, 0.03, 0.21, 0.71, 0.08, 0.15, 0.06, 0.79), (1.8,) * 3),
    "BMP with empty endpoints": bmp(bytes(4)),
    "PQ PNG": png(cicp(9, 16), image=HDR),
    "PQ PNG of 200 nits": png(cicp(9, 16), light_level(200), image=HDR),
    "PQ PNG of 4,000 nits": png(cicp(9, 16), light_level(4000), image=HDR),
    "PQ PNG in P3": png(cicp(12, 16), image=HDR),
    "HLG PNG": png(cicp(9, 18), image=HDR),
    "PQ AVIF": avif(9, 16, HDR),
    "HLG AVIF": avif(9, 18, HDR),
    "PQ in a profile": png(iccp(with_tag(SRGB, b"cicp", b"cicp\0\0\0\0\x09\x10\0\1")), image=HDR),
    "P3 in a profile": png(iccp(with_tag(SRGB, b"cicp", b"cicp\0\0\0\0\x0c\x0d\0\1"))),
}


@pytest.fixture(scope="module")
def drawn():
    """The size of each sample and the levels in the middle of its squares, as Chromium draws it on a canvas."""
    paths = browser_candidates(os.environ.get("SITEGAUGE_CHROMIUM"), headed=False)
    with sync_playwright() as playwright:
        usable = [path for path in paths if path or Path(playwright.chromium.executable_path).exists()]
        page = playwright.chromium.launch(executable_path=next(iter(usable), None)).new_page()
        files = [b64encode(content).decode() for content in SAMPLES.values()]
        return dict(zip(SAMPLES, page.evaluate(DRAW, [files, SIDE]), strict=True))


def measured(content):
    image = opened(to_webp(content, Conversion(quality=100)).content).convert("RGBA")
    middles = [(x, y) for y in range(SIDE // 2, image.height, SIDE) for x in range(SIDE // 2, image.width, SIDE)]
    return list(image.size), [level for middle in middles for level in image.getpixel(middle)]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_result_looks_as_chromium_draws_the_source(name, drawn):
    size, levels = drawn[name]
    assert measured(SAMPLES[name]) == (size, pytest.approx(levels, abs=4))
