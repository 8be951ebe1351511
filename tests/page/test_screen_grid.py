"""The share and the regions of a screenshot that look different."""

import random
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageDraw

from sitegauge.page.screen_grid import Area, Region, different_area, grid_of


def screen(headline="Fresh bread every morning", background="white", smoothing="L"):
    image = Image.new("RGB", (1280, 800), background)
    image.paste(Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 100).convert("RGB"), (650, 330))
    draw = ImageDraw.Draw(image)
    draw.fontmode = smoothing
    draw.rectangle((0, 0, 1280, 70), "#0b4f6c")
    draw.text((40, 130), headline, "black", font_size=56)
    for line in range(18):
        draw.text((40, 330 + 24 * line), "We bake with flour from the mill by the river. " * 2, "#333", font_size=14)
    return image


def between(before, after, varying=()):
    return different_area(grid_of(before), grid_of(after), varying)


def compressed(image):
    image.save(file := BytesIO(), "JPEG", quality=40)
    return Image.open(file)


def test_compression_and_a_shift_by_a_pixel_look_the_same():
    assert between(screen(), compressed(screen())).share == 0
    assert between(screen(), ImageChops.offset(screen(), 1, 0)).share == 0


def test_text_without_anti_aliasing_looks_nearly_the_same():
    assert between(screen("Bread"), screen("Bread", smoothing="1")).share < 0.02


def test_another_headline_is_one_small_region():
    area = between(screen(), screen("Closed until further notice"))
    [region] = area.regions()
    assert 0.02 < area.share < 0.08
    assert 0.15 <= region.top < region.top + region.height <= 0.25


@pytest.mark.parametrize(("before", "after"), [("white", "#f5ecd9"), ("#c00000", "#006400"), ("white", "#eeeeee")])
def test_another_background_is_seen_even_if_it_is_pale_or_as_bright(before, after):
    assert between(screen(background=before), screen(background=after)).share > 0.6


def test_painted_rectangles_are_found_where_they_are():
    generator = random.Random(7)
    for _ in range(20):
        left, top = generator.randrange(31), generator.randrange(19)
        width, height = generator.randint(1, 32 - left), generator.randint(1, 20 - top)
        after = (before := Image.new("RGB", (1280, 800), "white")).copy()
        after.paste("teal", (40 * left, 40 * top, 40 * (left + width), 40 * (top + height)))
        area = between(before, after)
        assert area.share == width * height / 640
        assert area.regions() == [pytest.approx((left / 32, top / 20, width / 32, height / 20), abs=1e-4)]


def test_a_short_gap_in_a_row_is_filled():
    after = (before := Image.new("RGB", (1280, 800), "white")).copy()
    for column in (0, 3, 7):
        after.paste("black", (40 * column, 0, 40 * column + 40, 40))
    assert between(before, after).cells == {0, 1, 2, 3, 7}
    assert between(before, after, varying={33}).cells == {3, 7}


def test_cells_known_to_vary_are_left_out():
    noise = between(screen(), screen("Rye is back on Fridays"))
    after = screen("Seeded rolls, two for one")
    assert between(screen(), after, noise.cells).share == 0
    after.paste("red", (0, 720, 1280, 800))
    assert between(screen(), after, noise.cells).regions() == [Region(0, 0.9, 1, 0.1)]


def test_regions_come_largest_first_and_do_not_wrap_around_the_edge():
    assert Area(4, 4, frozenset({3, 4, 8})).regions() == [Region(0, 0.25, 0.25, 0.5), Region(0.75, 0, 0.25, 0.25)]


def test_screens_of_another_shape_are_not_compared():
    assert between(screen(), Image.new("RGBA", (412, 823))) is None
