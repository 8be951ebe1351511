"""Chromium is the judge of what a colour or a font is worth, and of what survives in a broken sheet."""

import asyncio
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL.ImageColor import colormap
from playwright.async_api import async_playwright

from sitegauge.capture.browser.launch import launch
from sitegauge.metrics import css, css_colors
from sitegauge.page.color.notation import KEYWORDS
from sitegauge.page.css.counting import read_sheet
from tests.builders import page

# Red, green, blue and alpha from 0 to 1, unclipped; null if the text is no colour.
COMPUTE_COLORS = """texts => texts.map(text => {
  const computed = color => {
    document.body.style.color = "";
    document.body.style.color = color;
    return document.body.style.color && getComputedStyle(document.body).color;
  };
  const color = computed(text);
  return color ? computed(`color(from ${color} srgb calc(r) calc(g) calc(b) / calc(alpha))`) : null;
})"""
LIST_RULES = """sheets => sheets.map(text => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  const all = rules => [...rules].flatMap(rule => [rule, ...all(rule.cssRules ?? [])]);
  const rules = all(sheet.cssRules);
  const names = rules.flatMap(rule => [...(rule.style ?? [])]).filter(name => name.startsWith("--"));
  return [rules.filter(rule => rule instanceof CSSStyleRule).length, [...new Set(names)].sort()];
})"""


@pytest.fixture(scope="module")
def evaluate():
    with asyncio.Runner() as runner:
        playwright = runner.run(async_playwright().start())
        browser = runner.run(launch(playwright, os.environ.get("SITEGAUGE_CHROMIUM"), (), None, headed=False)).browser
        tab = runner.run(browser.new_page())
        yield lambda script, argument: runner.run(tab.evaluate(script, argument))
        runner.run(browser.close())
        runner.run(playwright.stop())


def written(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


def number(low, high):
    return st.integers(round(low * 1000), round(high * 1000)).map(lambda value: f"{value / 1000:g}")


def channel(low, high, whole):
    percentage = written("{}%", number(low / whole * 100, high / whole * 100))
    doubled = written("calc({} * 2)", number(low / 2, high / 2))
    return st.one_of(number(low, high), number(low, high), percentage, doubled, st.just("none"))


# Odd ends keep two hues from lying exactly opposite, where the shorter way round is a matter of rounding.
HUE = written("{}.{}{}", st.integers(-400, 700), st.integers(1, 99), st.sampled_from(["", "deg", "grad"]))
ALPHA = st.one_of(st.just(""), written(" / {}", number(0.2, 1.2)), written("/{}%", st.integers(20, 100)))
PERCENT = written("{}%", number(1, 99))
RGB_SPACES = "srgb srgb-linear display-p3 display-p3-linear a98-rgb prophoto-rgb rec2020".split()
SPACES = st.sampled_from([*RGB_SPACES, "xyz", "xyz-d50", "xyz-d65"])
NAMED = st.sampled_from(["red", "Teal", "rebeccapurple", "gold", "slateblue", "#0af", "#c0ffee", "#1238", "#a0522d80"])
ABSOLUTE = st.one_of(
    NAMED,
    written("rgb({} {} {}{})", *[channel(-20, 280, 255)] * 3, ALPHA),
    written("RGBA({},{} , {}, {})", *[st.integers(0, 300)] * 3, number(0.2, 1)),
    written("hsl({} {} {}{})", HUE, channel(1, 100, 100), channel(1, 99, 100), ALPHA),
    written("hsla({}, {}%, {})", HUE, number(1, 130), PERCENT),
    written("hwb({} {} {}{})", HUE, *[channel(0, 49, 100)] * 2, ALPHA),
    written("lab({} {} {}{})", channel(5, 99, 100), *[channel(-90, 90, 125)] * 2, ALPHA),
    written("lch({} {} {}{})", channel(5, 99, 100), channel(1, 100, 150), HUE, ALPHA),
    written("oklab({} {} {}{})", channel(0.1, 0.99, 1), *[channel(-0.2, 0.2, 0.4)] * 2, ALPHA),
    written("oklch({} {} {}{})", channel(0.1, 0.99, 1), channel(0.01, 0.3, 0.4), HUE, ALPHA),
    written("color({} {} {} {}{})", SPACES, *[channel(0.1, 1, 1)] * 3, ALPHA),
)
INGREDIENT = st.one_of(NAMED, written("rgb({} {} {}{})", *[st.integers(20, 240)] * 3, ALPHA))
HUE_METHOD = st.sampled_from(["", " shorter hue", " longer hue", " increasing hue", " decreasing hue"])
METHOD = st.one_of(
    SPACES,
    st.sampled_from(["lab", "oklab"]),
    written("{}{}", st.sampled_from(["hsl", "hwb", "lch", "oklch"]), HUE_METHOD),
)
AMOUNT = st.one_of(st.just(""), written("{}%", st.integers(10, 90)))
DERIVED = st.one_of(
    written("color-mix(in {}, {} {}, {} {})", METHOD, INGREDIENT, AMOUNT, AMOUNT, INGREDIENT),
    written("color-mix(in {}, {} {}, transparent)", st.sampled_from(["srgb", "oklab"]), ABSOLUTE, AMOUNT),
    written("rgb(from {} b calc(r / 2 + {}) g{})", INGREDIENT, number(0, 99), ALPHA),
    written("hsl(from {} calc(h + {}) s calc(l * .8))", INGREDIENT, number(0, 360)),
    written("hwb(from {} h b w / calc(alpha / 2))", INGREDIENT),
    written("oklch(from {} clamp(.3, l - {}, .8) min(c, .1) h)", INGREDIENT, number(0, 0.5)),
    written("lab(from {} l calc(-1 * a) round(b, 7))", INGREDIENT),
    written("color(from {} {} g b r)", INGREDIENT, st.sampled_from(RGB_SPACES)),
    written("contrast-color({})", NAMED),
)


def assert_same_colors(evaluate, texts):
    for text, computed in zip(texts, evaluate(COMPUTE_COLORS, texts), strict=True):
        found = [color["hex"] for color in css_colors.measure(page(css=f"a{{color:{text}}}"))["colors"]]
        if computed is None:
            assert found == [], text
            continue
        shares = [*map(float, re.findall(r"-?\d[\d.]*(?:e[+-]?\d+)?", computed)), 1][:4]
        expected = [min(max(share, 0), 1) * 255 for share in shares]
        assert found, text
        # Chromium works in single precision, with shorter constants, and keeps `rgb()` in whole numbers.
        assert list(bytes.fromhex(found[0][1:].ljust(8, "f"))) == pytest.approx(expected, abs=1.6), text


@settings(max_examples=60)
@given(st.lists(st.one_of(ABSOLUTE, DERIVED), min_size=15, max_size=15))
def test_colors_have_chromiums_values(evaluate, texts):
    assert_same_colors(evaluate, texts)


@settings(max_examples=40)
@given(
    st.lists(
        written(
            "{}({})",
            st.sampled_from(["rgb", "hsl", "hwb", "oklch", "color"]),
            st.lists(st.sampled_from("1 1 50% 50% 9deg none , , / srgb calc(1) 2px".split()), max_size=7).map(" ".join),
        ),
        min_size=25,
        max_size=25,
    )
)
def test_what_chromium_refuses_is_no_color(evaluate, texts):
    assert_same_colors(evaluate, texts)


def test_awkward_colors(evaluate):
    texts = """rgb(1,2,3,) | rgb(1,2 3) | rgb(1%,2,3) | rgb(1 2 3 4) | hsl(0,1,2) | rgb(none,0,0) | lab(1,2,3) | #ggg
        | rgb(calc(1+2) 0 0) | rgb(calc(1 + 2%) 0 0) | rgb(calc(1/0) calc(-1/0) calc(0/0)) | rgb(1e2 +.5e2 1e999)
        | rgb(calc(255 * sin(30deg)) calc(pow(2,7)) calc(mod(-7,50))) | hsl(.25turn 50% 50%) | hsl(atan2(1,1) 50 50)
        | rgb(round(up,101,10) rem(107,50) clamp(none,300,99)) | rgb(calc(10px / 1px) hypot(30,40) abs(-9))
        | hwb(0 70% 70%) | color-mix(red,blue) | color-mix(in srgb,red 110%,blue) | color-mix(in rgb,red,blue)
        | color-mix(in oklch,white,blue) | color-mix(in hsl,black 20%,lime) | color-mix(in srgb longer hue,red,blue)
        | color-mix(in hwb,gray,red) | color-mix(in oklch,oklch(.7 .1 none),oklch(.5 .1 200))
        | color-mix(in srgb,color-mix(in srgb,red,blue) calc(20% * 2),rgb(from tan g b r)) | rgb(from red r g)
        | rgb(from red, r, g, b) | rgb(from red h s l) | alpha(from teal / calc(alpha / 4)) | rgb(0 0 0 / none)
        | r\\67 b(1 2 3) | rgb(1/**/2/**/3) | rgb (1 2 3) | re/**/d | red blue | #\\66 00 | color(foo 1 1 1)"""
    assert_same_colors(evaluate, [text.strip() for text in texts.split("|")])


def test_names_and_keywords(evaluate):
    names = list(colormap)
    assert len(names) == 148
    assert_same_colors(evaluate, names)
    assert None not in evaluate(COMPUTE_COLORS, sorted(KEYWORDS))


# For each property, the values that the elements get from the sheets, and the values that our texts compute to.
COMPUTE_FONTS = """([sheets, ours]) => {
  const host = document.createElement("div");
  document.body.replaceChildren(host);
  host.style.font = "99px/99 inherited";
  document.adoptedStyleSheets = sheets.map(text => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  });
  host.innerHTML = "<a></a><b></b><a class=big></a><span class=theme><a></a><b></b></span>";
  const elements = [...host.querySelectorAll("a, b")];
  const probe = host.appendChild(document.createElement("span"));
  const results = Object.entries(ours).map(([name, texts]) => {
    const computed = element => element.computedStyleMap().get(name).toString();
    const computedText = text => {
      probe.style.cssText = `${name}: ${text}`;
      return computed(probe);
    };
    const given = elements.map(computed).filter(value => value != computed(host) && value != "normal");
    return [[...new Set(given)].sort(), texts.map(computedText).sort()];
  });
  document.adoptedStyleSheets = [];
  return results;
}"""
FONT_FIGURES = {"font-family": "font_families", "font-size": "font_sizes", "line-height": "line_heights"}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (":root{--f:'A, B',serif;--s:2em;--l:1.5}a{font-family:var(--f);font-size:var(--s);line-height:var(--l)}", 3),
        ("a{font-family:VAR( --f ),serif} | :root{--f:Open Sans}", 1),
        (":root{--f:var(--g),serif;--g:var(--h)} | a{font-family:var(--f)} | html{--h:Inter}", 1),
        ("a{font-family:var(--no,Inter,serif);font-size:var(--no,var(--nor,3px))}", 2),
        (":root{--f:Inter}a{font-family:var(--f,serif)}", 1),
        (":root{--f:initial}a{font-family:var(--f,Inter)}", 1),
        ("a{font-family:var(--no),serif;font-size:var(--no);line-height:var(--no,inherit)}b{font:var(--no)/2 x}", 0),
        (":root{--a:var(--b);--b:var(--a)}a{font-family:var(--a)}b{font-family:var(--a,Inter)}", 1),
        (":root{--a:var(--a,1px)}a{font-size:var(--a)}", 0),
        (":root{--n:10;--e: }a{font-size:var(--n)px;font-family:var(--e),serif;line-height:var(--e)}", 0),
        (":root{--n:2}a{font-size:calc(var(--n)*3px);line-height:calc(var(--n) / 4)}", 2),
        (":root{--font:italic 700 12px/1.5 Inter,serif}a{font:var(--font)}", 3),
        (":root{--w:700;--s:12px;--l:2;--f:Inter}a{font:var(--w) var(--s)/var(--l) var(--f),serif}", 3),
        (":root{--w:700;--s:12px;--f:Inter}a{font:var(--no,) var(--w) var(--s) var(--f)}", 2),
        (":root{--f:Inter;--s:1px}.theme{--f:Lora;--s:2px}a{font:var(--s) var(--f)}", 4),
        ("a{--s:1px;font-size:var(--s)}a.big{--s:2px}b{--s:3px}", 2),
        ("@property --s{syntax:'<length>';inherits:true;initial-value:7px}a{font-size:var(--s)}", 1),
        (":root{--f:Inter}@font-face{font-family:var(--f);src:local(x)}", 0),
    ],
)
def test_fonts_through_custom_properties_are_chromiums(evaluate, text, count):
    sheets = text.split("|")
    values = css.measure(page(css=sheets))["values"]
    ours = {name: list(values[figure]["top"]) for name, figure in FONT_FIGURES.items()}
    assert sum(map(len, ours.values())) == count
    for theirs, computed in evaluate(COMPUTE_FONTS, [sheets, ours]):
        assert computed == theirs


FRAGMENTS = [
    *"""a{ a{ .b{ a,#c{ &>i{ } } } ; ; --v:1; --v:1; --v:{x}; --v:f(;); --v:"}"; --v:url(;}); --v:\\;; --v:url(a"b);
    ( ) [ ] { " ' /* */ /*}*/ @x{ junk , <!--""".split(),
    *("\n", "@media all{", "@layer x;", "@x y;"),
]


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), min_size=2, max_size=12), min_size=20, max_size=20))
def test_broken_sheets_recover_as_in_chromium(evaluate, drafts):
    sheets = [" ".join(part.replace("--v", f"--v{index}") for index, part in enumerate(draft)) for draft in drafts]
    for text, (rules, names) in zip(sheets, evaluate(LIST_RULES, sheets), strict=True):
        sheet = read_sheet(text)
        ours = sorted({name for name, _, _ in sheet.declarations if name.startswith("--")})
        assert (sheet.rules.total(), ours) == (rules, names), text
