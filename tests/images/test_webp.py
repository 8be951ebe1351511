import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from sitegauge.images import webp
from sitegauge.images.conversion import Conversion, Region
from sitegauge.images.geometry import frame
from sitegauge.images.webp import to_webp
from sitegauge.model.failure import Failure, UsageError
from tests.pictures import BLUE, GREEN, RED, WHITE, noise, opened, png_claiming, quarters, saved

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
STILL_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "ICO"]
ANIMATED_FORMATS = ["GIF", "PNG", "WEBP", "AVIF"]


def converted(content, **options):
    result = to_webp(content, Conversion(**options))
    image = opened(result.content)
    assert (image.format, image.size) == ("WEBP", (result.width, result.height))
    return image


def near(*colors):
    return [pytest.approx(color, abs=12) for color in colors]


def corners(image, mode="RGB"):
    image = image.convert(mode)
    return [image.getpixel((image.width * x // 4, image.height * y // 4)) for y in (1, 3) for x in (1, 3)]


def animation(format_, frames=None, **options):
    first, *rest = frames or [Image.new("RGB", (40, 20), color) for color in (RED, GREEN, BLUE)]
    return saved(first, format_, save_all=True, append_images=rest, **options)


def played(image):
    """The first corner and the duration of each frame."""
    return [(image.seek(number) or corners(image)[0], image.info["duration"]) for number in range(image.n_frames)]


@pytest.mark.parametrize("format_", STILL_FORMATS)
def test_every_format(format_):
    image = converted(saved(quarters(64, 64), format_))
    assert (image.size, corners(image)) == ((64, 64), near(RED, GREEN, BLUE, WHITE))


@pytest.mark.parametrize(
    ("options", "size", "colors"),
    [
        ({"width": 200}, (200, 100), (RED, GREEN, BLUE, WHITE)),
        ({"height": 30}, (60, 30), (RED, GREEN, BLUE, WHITE)),
        ({"width": 5000}, (800, 400), (RED, GREEN, BLUE, WHITE)),
        ({"width": 100, "height": 100}, (100, 100), (RED, GREEN, BLUE, WHITE)),
        ({"width": 1000, "height": 1000}, (400, 400), (RED, GREEN, BLUE, WHITE)),
        ({"width": 100, "height": 100, "fit": "inside"}, (100, 50), (RED, GREEN, BLUE, WHITE)),
        ({"width": 200, "height": 40, "fit": "top"}, (200, 40), (RED, GREEN, RED, GREEN)),
        ({"crop": Region(400, 0, 400, 400)}, (400, 400), (GREEN, GREEN, WHITE, WHITE)),
        ({"crop": Region(1, 201, 799, 199), "width": 80}, (80, 20), (BLUE, WHITE, BLUE, WHITE)),
    ],
)
@pytest.mark.parametrize("format_", ["PNG", "JPEG"])
def test_resize_and_crop(format_, options, size, colors):
    image = converted(saved(quarters(800, 400), format_), **options)
    assert (image.size, corners(image)) == (size, near(*colors))


@given(st.tuples(*[st.integers(1, 5000)] * 4), st.sampled_from(["cover", "top", "inside"]))
def test_the_frame_lies_in_the_source_and_never_enlarges(sides, fit):
    framing = frame(sides[:2], Conversion(*sides[2:], fit=fit))
    left, top, right, bottom = framing.box
    assert 0 <= left < right <= sides[0]
    assert 0 <= top < bottom <= sides[1]
    assert framing.reduction >= 1
    assert all(1 <= side <= asked for side, asked in zip(framing.size, sides[2:], strict=True))


@pytest.mark.parametrize("format_", ["JPEG", "PNG", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once_and_metadata_is_dropped(format_, orientation):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = orientation, "Private"
    content = saved(quarters(480, 240), format_, exif=exif.tobytes())
    upright = ImageOps.exif_transpose(opened(content))
    image = converted(content, width=60)
    assert image.size == ((60, 30) if orientation < 5 else (60, 120))
    assert corners(image) == near(*corners(upright))
    assert not image.getexif()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "RGB", "L", "I;16"])
def test_transparency_in_each_of_its_forms(mode):
    image = Image.new("L", (40, 40), 255)
    image.paste(0, (0, 0, 20, 40))
    if mode.endswith("A"):
        content = saved(Image.merge(mode, [image] * len(mode)))
    else:
        image = image.convert("I").point(lambda level: level * 257) if mode == "I;16" else image
        content = saved(image.convert(mode), transparency=(0, 0, 0) if mode == "RGB" else 0)
    result = converted(content, width=15)
    assert [color[3] for color in corners(result, "RGBA")] == [0, 255, 0, 255]
    assert min(result.getpixel((7, 7))[:3]) > 240, "the hidden black bleeds into the edge"


def test_other_depths_and_colour_spaces():
    assert corners(converted(saved(Image.new("I;16", (8, 8), 0x8000))))[:1] == near((128, 128, 128))
    assert corners(converted(saved(Image.new("F", (8, 8), 0.5), "TIFF")))[:1] == near((128, 128, 128))
    assert corners(converted(saved(Image.new("1", (8, 8), 1))))[:1] == near(WHITE)
    for mode, format_ in (("CMYK", "JPEG"), ("LAB", "TIFF")):
        assert corners(converted(saved(quarters().convert(mode), format_)))[2:] == near(
            *corners(quarters().convert(mode))[2:]
        )


def test_a_colour_profile_is_applied():
    swapped = SRGB.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    translucent = quarters()
    translucent.putalpha(128)
    for source in (saved(quarters(), "JPEG", icc_profile=swapped), saved(quarters().convert("P"), icc_profile=swapped)):
        image = converted(source, width=40)
        assert (corners(image), image.info.get("icc_profile")) == (near(BLUE, GREEN, RED, WHITE), None)
    assert corners(converted(saved(translucent, icc_profile=swapped)), "RGBA")[:1] == near((*BLUE, 128))


@pytest.mark.parametrize("profile", [SRGB, b"not a profile", SRGB[:200]], ids=range(3))
def test_srgb_or_a_damaged_profile_changes_nothing(profile):
    plain, tagged = (to_webp(saved(noise(20, 20), icc_profile=icc), Conversion()) for icc in (None, profile))
    assert plain.content == tagged.content


@pytest.mark.parametrize("format_", ANIMATED_FORMATS)
def test_an_animation_keeps_its_frames_and_their_times(format_):
    for options in ({}, {"width": 20}):
        image = converted(animation(format_, duration=[50, 200, 1000], loop=0), **options)
        assert played(image) == list(zip(near(RED, GREEN, BLUE), [50, 200, 1000], strict=True))
        assert (image.width, image.info["loop"]) == (options.get("width", 40), 0)


def test_an_animation_plays_as_in_a_browser():
    assert converted(animation("GIF")).info["loop"] == 1
    assert converted(animation("GIF", loop=2)).info["loop"] == converted(animation("PNG", loop=3)).info["loop"] == 3
    assert [duration for _, duration in played(converted(animation("GIF", duration=0)))] == [100] * 3
    assert [color for color, _ in played(converted(animation("PNG", default_image=True)))] == near(GREEN, BLUE)


def test_a_transparent_animation_leaves_no_trail():
    frames = [Image.new("RGBA", (40, 40)) for _ in range(2)]
    frames[0].paste(RED, (0, 0, 20, 20))
    frames[1].paste(RED, (20, 20, 40, 40))
    image = converted(animation("GIF", frames, disposal=2))
    image.seek(1)
    assert [color[3] for color in corners(image, "RGBA")] == [0, 0, 0, 255]


@pytest.mark.parametrize("format_", ["MPO", "TIFF"])
def test_previews_and_pages_are_no_animation(format_):
    image = converted(animation(format_))
    assert (image.n_frames, corners(image)[:1]) == (1, near(RED))


def test_quality_sets_the_size():
    sizes = [len(to_webp(saved(noise(64, 64)), Conversion(quality=quality)).content) for quality in (10, 80, 100)]
    assert sizes == sorted(set(sizes))


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"", "not_image", "is empty"),
        (b"<!DOCTYPE html><svg>", "not_image", "a web page"),
        (b'<?xml version="1.0"?><svg/>', "not_image", "an SVG"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "not_image", "HEIC"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not_image", "unknown kind"),
        (png_claiming(12_000, 12_000), "too_large", "12,000 × 12,000 pixels"),
        (png_claiming(100_000, 100_000), "too_large", "limit is 128 million"),
        (b"GIF89a" + struct.pack("<HH", 65535, 65535) + saved(quarters(), "GIF")[10:], "too_large", "128 million"),
        (saved(Image.new("1", (1, 17_000))), "too_large", "WebP allows 16,383"),
    ],
    ids=range(9),
)
def test_refusals_name_their_cause(content, code, cause):
    with pytest.raises(Failure, match=cause) as refusal:
        converted(content)
    assert refusal.value.code == code


def test_a_long_animation_is_refused_before_it_is_decoded(monkeypatch):
    content = animation("GIF")
    with pytest.raises(Failure, match="3 frames of 9,000 × 9,000 pixels"):
        converted(b"GIF89a" + struct.pack("<HH", 9000, 9000) + content[10:])
    monkeypatch.setattr(webp, "MAX_FRAMES", 2)
    with pytest.raises(Failure, match="limits are 2 frames"):
        converted(content)


def samples():
    frames = [noise(16, 16, seed) for seed in range(3)]
    stills = {format_: saved(frames[0], format_) for format_ in STILL_FORMATS}
    return stills | {f"animated {format_}": animation(format_, frames, duration=50) for format_ in ANIMATED_FORMATS}


@pytest.mark.parametrize("name", samples())
def test_a_truncated_image_is_refused_unless_no_pixel_is_lost(name):
    content = samples()[name]
    whole, results = to_webp(content, Conversion()).content, set()
    for length in range(32, len(content), 1 if "GIF" in name else 11):
        try:
            results.add(to_webp(content[:length], Conversion()).content)
        except Failure as failure:
            results.add(failure.code)
    assert results - {whole} == {"broken_image"}


@given(st.sampled_from(list(samples().values())), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_image_is_converted_or_refused(content, position, byte):
    try:
        result = converted(content[:position] + bytes([byte]) + content[position + 1 :], width=8).format
    except Failure as failure:
        result = failure.code
    assert result in ("WEBP", "broken_image", "not_image", "too_large")


def test_a_crop_outside_the_image_is_the_caller_s_mistake():
    with pytest.raises(UsageError, match="80 × 40"):
        converted(saved(quarters()), crop=Region(1, 0, 80, 40))
