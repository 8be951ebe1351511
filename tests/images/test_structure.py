"""What Chromium cannot vouch for: refusals, bombs, and files that it does not draw."""

import random
import struct
import tracemalloc
import zlib
from contextlib import suppress

import pytest

from sitegauge.images import hdr
from sitegauge.images.conversion import Conversion
from sitegauge.images.webp import to_webp
from sitegauge.model.failure import Failure
from tests.images.files import (
    ADOBE_RGB_EXIF,
    SRGB,
    SWAPPED,
    avif,
    bmp,
    bmp_around,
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
    tiff,
    with_tag,
)
from tests.pictures import noise, opened, saved


def result(content):
    return to_webp(content, Conversion(quality=100)).content


def first_colour(content):
    return opened(result(content)).getpixel((16, 16))


def test_display_p3_is_converted():
    assert first_colour(png(cicp(12, 13))) == pytest.approx((217, 43, 23), abs=2)


def test_a_camera_s_mark_for_adobe_rgb_counts_unless_there_is_a_profile():
    assert first_colour(jpeg(exif=ADOBE_RGB_EXIF)) == pytest.approx((231, 57, 34), abs=3)
    assert result(jpeg(exif=ADOBE_RGB_EXIF, icc_profile=SRGB)) == result(jpeg())
    assert result(jpeg(exif=exif(camera={0xA001: 0xFFFF}))) == result(jpeg())


def test_the_strips_of_an_hdr_image_join_up(monkeypatch):
    content = png(cicp(9, 16), image=noise(20, 20))
    whole = result(content)
    monkeypatch.setattr(hdr, "_STRIP_PIXELS", 60)
    assert result(content) == whole != result(png(image=noise(20, 20)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tiff(8, 16, bytes(6)), "TIFF image has 16-bit Lab pixels"),
        (tiff(2, 32, bytes(12), sample_format=3), "32-bit floating-point RGB pixels"),
        (tiff(32803, 16, bytes(2)), "16-bit camera raw pixels"),
        (tiff(2, 8, bytes(3), compression=34712), "compression number 34712"),
        (jpeg().replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"), "JPEG image has 12-bit pixels"),
        (jpeg().replace(b"\xff\xc0\0\x11", b"\xff\xc5\0\x11"), "hierarchical coding"),
        (png()[:8] + chunk(b"CgBI", bytes(4)) + png()[8:], "Apple's CgBI"),
        (b"\xff\x0a" + bytes(30), "JPEG XL"),
        (b"\0\0\0\x0cjP  \r\n\x87\n", "JPEG 2000"),
        (b"8BPS\0\1", "Photoshop"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_converted_is_refused_by_its_name(content, cause):
    with pytest.raises(Failure, match=cause) as refusal:
        result(content)
    assert refusal.value.code == "not_image"


def test_a_bmp_may_wrap_another_format():
    assert result(bmp_around(5, png())) == result(png())
    assert result(bmp_around(4, jpeg())) == result(jpeg())


def test_a_file_that_has_lost_no_pixel_is_converted():
    assert result(jpeg()[:-2]) == result(jpeg())
    webp = saved(patches(), "WEBP", xmp=bytes(100))
    assert result(webp[:-50]) == result(webp)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_has_lost_its_last_pixels_is_refused(progressive):
    content = saved(noise(32, 32), "JPEG", quality=95, progressive=progressive)
    for lost in range(4, 60):
        with pytest.raises(Failure, match="truncated"):
            result(content[:-lost])


@pytest.mark.parametrize("padding", [b"\0;", bytes(300)], ids=["trailer", "zeros"])
def test_last_bytes_do_not_make_a_truncated_gif_whole(padding):
    content = saved(noise(64, 64), "GIF")
    with pytest.raises(Failure, match="truncated"):
        result(content[:-1000] + padding)


def test_a_tiff_s_metadata_cannot_fail_it():
    content = saved(patches(), "TIFF", tiffinfo={700: b"metadata"})
    entry = struct.pack("<HHI", 700, 1, 8)
    assert entry in content
    for damaged in (struct.pack("<HHI", 700, 3, 1), struct.pack("<HHI", 34665, 4, 1), struct.pack("<HHI", 282, 2, 8)):
        assert result(content.replace(entry, damaged)) == result(content)


@pytest.mark.parametrize("options", [{"big_tiff": True}, {"compression": "tiff_lzw"}, {"compression": "jpeg"}], ids=str)
def test_a_tiff_keeps_its_pixels_and_profile(options):
    content = saved(patches(), "TIFF", icc_profile=SWAPPED, **options)
    assert first_colour(content) == pytest.approx((40, 60, 200), abs=4)


def shared_values():
    """EXIF of 60 kB, in which 2,000 tags each claim all of it."""
    entries = b"".join(struct.pack("<HHII", 1000 + tag, 7, 60_000, 0) for tag in range(2000))
    return (b"II*\0\x08\0\0\0" + struct.pack("<H", 2000) + entries).ljust(60_000, b"\0")


def zeros():
    return zlib.compress(bytes(50_000_000), 1)


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: png(chunk(b"zTXt", b"a\0\0" + zeros()) * 3),
        lambda: png(chunk(b"iCCP", b"a\0\0" + zeros()) * 3),
        lambda: png(chunk(b"eXIf", shared_values())),
        lambda: jpeg(segment(0xE1, b"Exif\0\0" + shared_values())),
        lambda: saved(patches(), "WEBP", exif=shared_values()),
    ],
    ids=["text", "profile", "PNG EXIF", "JPEG EXIF", "WebP EXIF"],
)
def test_a_bomb_in_metadata_takes_little_memory(bomb):
    content = bomb()
    tracemalloc.start()
    try:
        colour = first_colour(content)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert colour == pytest.approx((200, 60, 40), abs=4)
    assert peak < 30_000_000


SMALL = noise(8, 8)
RICH_FILES = {
    "PNG": png(fractions(b"gAMA", 0.5), fractions(b"cHRM", 0.3, 0.3, 0.6, 0.3, 0.2, 0.7, 0.1, 0.1), image=SMALL),
    "JPEG": saved(SMALL, "JPEG", exif=ADOBE_RGB_EXIF, icc_profile=with_tag(SRGB, b"cicp", b"cicp\0\0\0\0\x0c\x0d\0\1")),
    "GIF": saved(SMALL.quantize(4), "GIF", comment=b"a", loop=0, save_all=True, append_images=[SMALL.quantize(2)]),
    "AVIF": avif(9, 16, SMALL, exif=exif(6, {0xA001: 1}), xmp=b"a"),
    "TIFF": saved(SMALL, "TIFF"),
    "BigTIFF": saved(SMALL, "TIFF", big_tiff=True),
    "BMP": bmp(b"MBED", profile=SWAPPED),
    "ICO": icon_around(png(iccp(SWAPPED))),
}


@pytest.mark.parametrize("name", RICH_FILES)
def test_a_damaged_structure_is_converted_or_refused(name):
    chance, whole = random.Random(1), RICH_FILES[name]
    assert result(whole).startswith(b"RIFF")
    for _ in range(60):
        content = bytearray(whole)
        for _ in range(3):
            content[chance.randrange(min(len(content), 400))] = chance.choice([0, 1, 255, chance.randrange(256)])
        with suppress(Failure):
            assert to_webp(bytes(content), Conversion(width=8, height=8)).content.startswith(b"RIFF")
