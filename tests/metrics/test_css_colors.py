import json
from xml.etree import ElementTree

import pytest

from sitegauge.metrics.css_colors import MAX_COLORS, METRIC, measure
from sitegauge.reports.layout import in_runs
from tests.builders import page


def colors(css):
    return {color["hex"]: color for color in measure(page(css=css))["colors"]}


def assert_colors(css, expected):
    assert sorted(colors(css)) == sorted(expected.split())


@pytest.mark.parametrize(
    "css",
    [
        "#fade{margin:0}",
        "a:not(#bad,#facade)>red{margin:0}",
        "/* #f00 */a{top:0}",
        "a{fill:url(#abc)}",
        "a{background:url('red.png#fff'),-moz-element(#abc),paint(red)}",
        'a{content:"#fff"}',
        "a{content:attr(red) counter(gold)}",
        "@supports (color:#123){a{top:0}}",
        "@container style(--c:red){a{top:0}}",
        "a{color:#12345}",
        "a{color:rgb(1,2)}",
        "a{color:#fff\\9;color:red !ie;*color:red;_color:red}",
        "a{width:#fff;colour:red}",
        "a{grid-area:red;animation-name:tomato;counter-reset:gold}",
        "a{font:1em Navy;transition:tan 1s;list-style:orange}",
        "a{filter:progid:DXImageTransform.Microsoft.gradient(startColorstr=#80000000)}",
        ":root{--font:Arial Black,serif}",
        ":root{--font:'A',Navy;--animation:tomato 1s;--angle:tan(1deg);--red:1}",
        ":root{--name:tomato}a{animation-name:var(--name)}",
        "@keyframes red{to{top:0}}",
        "a{color:red blue}",
        "..a{color:red}",
    ],
)
def test_what_only_looks_like_a_color(css):
    assert colors(css) == {}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("rebeccapurple", "#663399"),
        ("#f008", "#ff000088"),
        ("#F00F", "#ff0000"),
        ("rgb(255 0 0 / 50%)", "#ff000080"),
        ("rgb(50% 10 0)", "#800a00"),
        ("hsl(120deg,100%,25%)", "#008000"),
        ("hwb(0 0% 0%)", "#ff0000"),
        ("oklch(62.8% .2577 29.23)", "#ff0000"),
        ("lab(50 0 0)", "#777777"),
        ("color(display-p3 1 0 0)", "#ff0000"),
        ("color-mix(in srgb,red,blue)", "#800080"),
        ("color-mix(in srgb,red,blue,lime)", "#555555"),
        ("rgb(from red r g 255)", "#ff00ff"),
        ("rgb(calc(100 + 5) 0 0)", "#690000"),
        ("light-dark(#fff,#000)", "#ffffff #000000"),
        ("color-mix(in srgb,light-dark(#fff,#000),light-dark(red,blue))", "#ff8080 #000080"),
        ("light-dark(currentcolor,red)", "#ff0000"),
        ("device-cmyk(0 100% 1 .2)", "#cc0000"),
        ("r\\65 d", "#ff0000"),
        ("RED!important", "#ff0000"),
    ],
)
def test_notations(value, expected):
    assert_colors(f"a{{color:{value}}}", expected)


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{color:red;&:hover{color:blue}}", "#ff0000 #0000ff"),
        ("a{top:0;undefined;color:red}", "#ff0000"),
        ("a{border:1px solid#f00;-webkit-box-shadow:0 0 blue,inset 0 0 lime}", "#ff0000 #0000ff #00ff00"),
        ("a{background:url(a.png) red;mask-image:linear-gradient(to top,#000,blue 5%)}", "#ff0000 #000000 #0000ff"),
        ("a{background:-webkit-gradient(linear,0 0,0 9,from(red),color-stop(1,blue))}", "#ff0000 #0000ff"),
        ("a{filter:blur(1px) drop-shadow(0 0 red)}", "#ff0000"),
        ("a{color:if(media(print): red; else: blue)}", "#ff0000 #0000ff"),
        ("@keyframes a{to{color:red}}@page{@top-left{color:blue}}", "#ff0000 #0000ff"),
        (":root{--c:#0af}", "#00aaff"),
        (":root{--c:red;--line:1px solid blue}", "#ff0000 #0000ff"),
        ("@property --c{syntax:'<color>';inherits:false;initial-value:red}", "#ff0000"),
    ],
)
def test_places(css, expected):
    assert_colors(css, expected)


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        (":root{--p:13,110,253}a{color:rgb(var(--p))}", "#0d6efd"),
        ("a{--o:1;color:rgba(1,2,3,var(--o))}", "#010203"),
        ("a{color:RGB(VAR( --p ))}b{--p:var(--q) 3}html{--q:1 2}", "#010203"),
        (":root{--P:1 2 3}a{color:rgb(var(--p))}", ""),
        (":root{--n:50}a{color:hsl(0,var(--n)%,50%)}", ""),
        ("@property --h{initial-value:120}a{color:hsl(var(--h) 100% 50%)}", "#00ff00"),
        # Fallbacks
        ("a{color:var(--a,var(--b,red))}", "#ff0000"),
        (":root{--a:blue}a{color:var(--a,red)}", "#0000ff"),
        (".b{--a:blue}a{color:var(--a,red)}", "#0000ff #ff0000"),
        (":root{--a:initial}a{color:var(--a,red)}", "#ff0000"),
        (":root{--on: }a{color:var(--on,red) var(--off,blue)}", "#0000ff"),
        # Several definitions
        (
            ":root{--p:1 2 3}@media print{:root{--p:4 5 6}}.x{--p:7 8 9}a{color:rgb(var(--p))}",
            "#010203 #040506 #070809",
        ),
        (":root{--r:1;--g:2}.dark{--r:3;--g:4}a{color:rgb(var(--r) var(--g) 0)}", "#010200 #030400"),
        (".a{--r:1}.b{--g:2}a{color:rgb(var(--r) var(--g) 0)}", "#010200"),
        (".a{--o:1;color:rgb(1 2 3/var(--o))}.faint{--o:.5}", "#010203"),
        (".a{--r:1;color:rgb(var(--r) 0 0)}.a:hover{--r:2}.b{--r:3}", "#010000 #020000"),
        (".a{--r:1;color:rgb(var(--r) 0 0);&:hover{--r:2}}", "#010000 #020000"),
        (":root{--p:1 2 3}.dark{--p:4 5 6}.a{--o:1;color:rgb(var(--p)/var(--o))}", "#010203 #040506"),
        # Cycles
        (":root{--a:var(--b);--b:var(--a)}a{color:var(--a)}", ""),
        (":root{--a:var(--b,1);--b:var(--a,2)}a{color:rgb(var(--a,3) 0 0)}", "#030000"),
        (":root{--a:1;--b:var(--a)}.x{--a:var(--b);--b:2}a{color:rgb(var(--a) var(--b) 0)}", "#010100 #020200"),
    ],
)
def test_custom_properties(css, expected):
    assert_colors(css, expected)


def test_one_entry_for_each_color():
    found = colors("a{color:#f00;background:red;border-color:rgb(255,0,0);fill:#FF0000}")
    assert list(found.values()) == [
        {
            "hex": "#ff0000",
            "count": 4,
            "family": "red",
            "outside_srgb": False,
            "spellings": {"#f00": 1, "red": 1, "rgb(255,0,0)": 1, "#FF0000": 1},
            "properties": {"color": 1, "background": 1, "border-color": 1, "fill": 1},
            "custom_properties": [],
        }
    ]


def test_uses_through_custom_properties_count():
    sheets = [":root{--brand:red;--link:var(--brand);--ring:0 0 red;--rgb:255 0 0}", "a{color:var(--link)}" * 2]
    (red,) = measure(page("<p style='fill:rgb(var(--rgb))'>", css=sheets))["colors"]
    assert red["properties"] == {"color": 2, "--brand": 1, "--link": 1, "--ring": 1, "fill": 1}
    assert (red["count"], red["custom_properties"]) == (6, ["--brand", "--link", "--rgb"])


def test_a_place_counts_once_for_a_color_that_it_gives_within_srgb_and_by_clipping():
    found = colors(":root{--c:lime}.wide{--c:color(display-p3 0 1 0)}a{color:var(--c)}")["#00ff00"]
    assert (found["properties"], found["outside_srgb"]) == ({"--c": 2, "color": 1}, True)


def test_outside_srgb():
    found = colors("a{color:color(display-p3 0 1 0);fill:oklch(62.8% .2577 29.23);stroke:rgb(0 0 999)}")
    assert [color for color in found if found[color]["outside_srgb"]] == ["#00ff00"]


def test_what_is_not_a_color_is_counted_apart():
    css = """a{color:currentColor;fill:transparent;background:Canvas;stroke:var(--nowhere);caret-color:#12345;
        outline-color:color-mix(in srgb,currentcolor,red);width:var(--nowhere)}"""
    value = measure(page(css=css))
    assert value["colors"] == []
    assert value["keywords"] == {"currentcolor": 1, "transparent": 1, "canvas": 1}
    assert value["unresolved"]["top"] == {"var(--nowhere)": 1, "color-mix(in srgb,currentcolor,red)": 1}
    assert value["invalid"]["top"] == {"#12345": 1}


def test_expansion_is_bounded():
    doubling = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(60))
    chain = "".join(f"--c{n}:var(--c{n + 1});" for n in range(3000))
    value = measure(page(css=f"a{{color:var(--v60);fill:var(--c0)}}:root{{--v0:0;{doubling}{chain}--c3000:red}}"))
    assert list(value["unresolved"]["top"]) == ["var(--v60)", "var(--c0)"]


def test_an_expansion_cannot_nest_without_end():
    nested = "".join(f"--v{n + 1}:{'calc(' * 10}var(--v{n}){')' * 10};" for n in range(90))
    assert measure(page(css=f":root{{--v0:1;{nested}}}a{{color:rgb(var(--v90) 0 0)}}"))["unresolved"]["total"] == 1


def test_many_elements_that_each_set_their_own_color():
    html = "".join(f"<p style='--g:{n % 256};--b:{n // 256};color:rgb(0 var(--g) var(--b))'>" for n in range(600))
    value = measure(page(html))
    assert (value["unique"], value["total"], value["unresolved"]["total"]) == (600, 600, 0)


def test_too_many_variants_are_owned_up_to():
    themes = "".join(f".t{n}{{--h:{n}}}" for n in range(300))
    value = measure(page(css=themes + "a{color:hsl(var(--h) 50% 50%)}"))
    assert (value["unique"], value["unresolved"]["total"]) == (1, 1)


def test_the_list_is_bounded_and_keeps_the_most_used():
    value = measure(page(css="".join(f"a{{color:#{n * 3001:06x}}}" for n in range(MAX_COLORS + 9)) + "a{fill:red}" * 2))
    assert (len(value["colors"]), value["unique"]) == (MAX_COLORS, MAX_COLORS + 10)
    assert "#ff0000" in [color["hex"] for color in value["colors"]]


THEMED = ":root{--brand:red;--a\\.b:#0000ff80}.dark{--brand:#fe0000}a{color:red;fill:#333}"


def test_near_duplicates_and_summary():
    value = measure(page(css=THEMED))
    assert value["near_duplicates"] == [["#ff0000", "#fe0000"]]
    assert METRIC.summarize(value)["most_used"][0] == "#ff0000"
    drawn = [shape.label for run in in_runs(METRIC.show(value)) for shape in run.shapes]
    assert drawn == ["Colours", "Uses", "Palette", "Near-duplicates"]


def test_design_tokens():
    group = json.loads(METRIC.exports["tokens"].write(measure(page(css=THEMED))))["color"]
    assert list(group) == ["$type", "brand", "brand-fe0000", "a-b", "grey-333333"]
    assert group["a-b"]["$value"] == {"colorSpace": "srgb", "components": [0, 0, 1], "alpha": 0.502, "hex": "#0000ff"}


@pytest.mark.parametrize(("css", "fills"), [(THEMED, ["#ff0000", "#fe0000", "#0000ff", "#333333"]), ("", [])])
def test_svg_bar(css, fills):
    stripes = ElementTree.fromstring(METRIC.exports["svg"].write(measure(page(css=css)))).findall("{*}rect")
    assert [stripe.get("fill") for stripe in stripes] == fills
    assert sum(float(stripe.get("width")) for stripe in stripes) == pytest.approx(1200 if fills else 0, abs=0.01)
