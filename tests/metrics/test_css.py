import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from sitegauge.metrics import css_colors
from sitegauge.metrics.css import MAX_SHEETS_IN_FULL, METRIC, Css, measure
from sitegauge.model.failure import Failure
from sitegauge.page.css import styles
from sitegauge.page.css.adding import added_up
from sitegauge.page.css.values import Values, count_values
from tests.builders import page


def figure(css, path):
    value = measure(page(css=css))
    for key in path.split("."):
        value = value[key]
    return value


@pytest.mark.parametrize(
    ("css", "path", "expected"),
    [
        ("é{}\n\nb{}\n", "size", 10),
        ("é{}\n\nb{}\n", "lines", 3),
        ("@media x{a,b{top:0}}@keyframes k{to{top:0}}", "source_lines", 7),
        ("a{color:red}", "complexity", 4),
        ("/*a*/a{content:'/*b*/'}/*a*/", "comments", {"total": 2, "size": 10}),
        ("a{a:url(data:image/png;base64,AA);b:url('data:,x')}", "embedded.top", {"image/png": 1, "text/plain": 1}),
        ("a{a:url(data:image/png;base64,AA);b:url('data:,x')}", "embedded.size", 31),
        # At-rules
        (
            "@MEDIA x{}@-webkit-keyframes a{}@keyframes a{}a{@apply b;}",
            "at_rules.top",
            {"keyframes": 2, "media": 1, "apply": 1},
        ),
        ("\ufeff@import url(a;b.css) print;", "at_rules.imports.top", {"url(a;b.css) print": 1}),
        ('@charset "UTF-8";', "at_rules.charsets.top", {"utf-8": 1}),
        (
            "@font-face{font-family:'A.B';src:url(a.woff)}",
            "at_rules.font_faces.faces",
            [{"font-family": "'A.B'", "src": "url(a.woff)"}],
        ),
        (
            "@media (min-width:1px) and (hover),(1px<=width<2px),(not (height>1em)){}",
            "at_rules.media.features.top",
            {"min-width": 1, "hover": 1, "width": 1, "height": 1},
        ),
        ("@media screen\\9{}@media (-ms-high-contrast: none){}", "at_rules.media.hacks.total", 2),
        ("@supports (-webkit-appearance: none){}@supports (a:b){}", "at_rules.supports.hacks.total", 1),
        ("@-o-keyframes a{}", "at_rules.keyframes.prefixed.top", {"@-o-keyframes a": 1}),
        (
            "@keyframes a{}@keyframes b{}@keyframes c{}a{animation:1s a;--x:c 1s}",
            "at_rules.keyframes.names.unused.names",
            ["b"],
        ),
        ("a{animation:gone 1s infinite,none}", "at_rules.keyframes.names.undefined.names", ["gone"]),
        (
            "a{container:x y/size}@container x (width>0){}@container not (width>0){}",
            "at_rules.containers.names.unused.names",
            ["y"],
        ),
        ("@import 'a' layer(c);@layer a,a.b,c,d;@layer a{@layer b{}}", "at_rules.layers.names.unused.names", ["d"]),
        ("@layer a,b;@layer a{}@layer{}", "at_rules.layers.top", {"a": 2, "b": 1, "<anonymous>": 1}),
        ("@property --a{inherits:true}", "at_rules.properties.top", {"--a": 1}),
        ("@function --f(--a){result:1}", "at_rules.functions.top", {"--f": 1}),
        ("@scope (a) to (b){}", "at_rules.scopes.top", {"(a) to (b)": 1}),
        ("@media a{@media b{}}", "at_rules.nesting.top", {"0": 1, "1": 1}),
        # Rules and selectors
        ("a{}b{/**/}c{d{top:0}}e{top:0}", "rules.empty", 2),
        ("@keyframes a{from{top:0}to{top:0}}", "rules.total", 0),
        (
            "a,b{top:0}c{}d{}",
            "rules.size",
            {"min": 1, "max": 3, "mean": 1.6667, "mode": 1, "sum": 5, "top": {"1": 2, "3": 1}},
        ),
        ("@media a{b{c{}}}", "rules.nesting.top", {"1": 1, "2": 1}),
        ("a{};b{}", "rules.invalid.top", {";b": 1}),
        ("@supports selector(a){b:is(c,d),[e=',']{}}", "selectors.total", 2),
        (".a,.b{}.b , .c{}", "selectors.unique", 3),
        ("#a,.b.c,d,d{}", "selectors.specificity.max", [1, 0, 0]),
        ("#a,.b.c,d,d{}", "selectors.specificity.mean", [0.25, 0.5, 0.5]),
        ("#a,.b.c,d,d{}", "selectors.specificity.mode", [0, 0, 1]),
        ("a>b[c=d]:not(.e)::-moz-x{}", "selectors.complexity.max", 9),
        ("#a b,[href='#c'],:where(#d),.e\\#f{i{}}", "selectors.ids.top", {"#a b": 1}),
        ("a:not(:HOVER):before::after{}", "selectors.pseudo_classes.top", {"not": 1, "hover": 1}),
        ("a:not(:HOVER):before::after{}", "selectors.pseudo_elements.top", {"before": 1, "after": 1}),
        (
            "[role=tab],[role='tab'],[aria-busy],[a]{}",
            "selectors.accessibility.top",
            {'[role="tab"]': 2, "[aria-busy]": 1},
        ),
        ("[A],[a|=b]{}", "selectors.attributes.top", {"a": 2}),
        ("my-tag,.my-class{}", "selectors.custom_elements.top", {"my-tag": 1}),
        ("a b > c~d\ne{}", "selectors.combinators.top", {"descendant": 2, ">": 1, "~": 1}),
        ("a::-moz-x,a:-ms-y{}", "selectors.prefixed.top", {"::-moz-x": 1, ":-ms-y": 1}),
        ("@keyframes a{FROM,50%{}}", "selectors.keyframes.top", {"from": 1, "50%": 1}),
        # Declarations and properties
        ("a{top:0;TOP: 0;top:0!important}", "declarations.unique", 2),
        ("a{top:0! Important;content:'!important'}", "declarations.important", 1),
        ("@keyframes a{to{top:0!important}}", "declarations.important_in_keyframes", 1),
        ("a{top:0;b{top:0}}", "declarations.nesting.top", {"0": 1, "1": 1}),
        ("a{oops;top:0}b{oops;top:0}", "declarations.invalid.top", {"oops": 2}),
        ("a{-o-top:0;top:0;--A:0}", "properties.top", {"top": 2, "--A": 1}),
        ("a{-o-top:0;top:0;--A:0}", "properties.prefixed.top", {"-o-top": 1}),
        ("a{--a:0!important;--b:0}", "properties.custom_important.top", {"--a": 1}),
        (
            "a{--a:0;--b:0;--c:0;top:var(--x,var(--a))}@container style(--c:0){}",
            "properties.custom_names.unused.names",
            ["--b"],
        ),
        ("a{top:var(--x);content:'var(--y)'}", "properties.custom_names.undefined.names", ["--x"]),
        (
            "a{anchor-name:--a,--b,--c;top:anchor(--a top);position-anchor:--c}",
            "properties.anchor_names.unused.names",
            ["--b"],
        ),
        ("a{margin:0;margin-top:0}", "properties.shorthands.top", {"margin": 1}),
        ("a{*zoom:1;_height:0}", "properties.hacks.top", {"_height": 1, "*zoom": 1}),
        # Values
        (
            "a{background:url(a),-o-linear-gradient(red,rgb(0,0,0))}",
            "values.gradients.top",
            {"-o-linear-gradient(red,rgb(0,0,0))": 1},
        ),
        (
            "a{font:700 1em/2 'A',b;font-family:inherit}@font-face{font-family:c}",
            "values.font_families.top",
            {"'A',b": 1},
        ),
        (
            "a{font:oblique 9deg large a;font:menu;font:var(--f);font-size:1px}",
            "values.font_sizes.top",
            {"large": 1, "1px": 1},
        ),
        ("a{font:1px / calc(1/2) a;line-height:1}", "values.line_heights.top", {"calc(1/2)": 1, "1": 1}),
        ("a{z-index:1;z-index:auto}", "values.z_indexes.top", {"1": 1}),
        ("a{text-shadow:0 0 red;text-shadow:none}", "values.text_shadows.top", {"0 0 red": 1}),
        ("a{box-shadow:0 0 red;-moz-box-shadow:0 0 red}", "values.box_shadows.top", {"0 0 red": 2}),
        ("a{border-radius:1px;border-top-left-radius:1px}", "values.border_radii.top", {"1px": 2}),
        ("a{display:none}", "values.displays.top", {"none": 1}),
        (
            "a{transition:top 1s 9s,left 2s;animation-duration:1s,3ms}",
            "values.animations.durations.top",
            {"1s": 2, "2s": 1, "3ms": 1},
        ),
        (
            "a{animation:a steps(2,end);transition:top ease}",
            "values.animations.timing_functions.top",
            {"steps(2,end)": 1, "ease": 1},
        ),
        ("a{animation:both a;animation-name:b,none;transition:top}", "values.animations.names.top", {"a": 1, "b": 1}),
        ("a{a:1PX calc(-.5px*2em) 5% 1e3 #1ab '1s' url(1s) b-1s}", "values.units.top", {"px": 2, "em": 1, "%": 1}),
        ("a{margin:0 AUTO;top:inherit;content:'none'}", "values.keywords.top", {"auto": 1, "inherit": 1}),
        (
            "a{margin:0 0px;padding-top:0;padding:0 1px;margin:0.5px}",
            "values.resets.top",
            {"margin": 1, "padding-top": 1},
        ),
        ("a{display:-ms-flexbox;top:var(--a-o-b)}", "values.prefixed.top", {"-ms-flexbox": 1}),
        ("a{top:0\\9;top:0!ie;filter:alpha(opacity=1)}", "values.hacks.top", {"\\9": 1, "!ie": 1, "alpha": 1}),
    ],
)
def test_figures(css, path, expected):
    assert figure(css, path) == expected


def test_sheets_add_up_to_the_site():
    value = measure(page("<p style='top:0'>", css=[":root{--a:1}a{top:0}", "a{top:0;left:var(--a)}b{}"]))
    assert [(sheet["url"], sheet["kind"], sheet["rules"], sheet["declarations"]) for sheet in value["sheets"]] == [
        ("https://example.com/1.css", "file", 2, 2),
        ("https://example.com/0.css", "file", 2, 2),
        (None, "attributes", 0, 1),
    ]
    assert (value["declarations"]["total"], value["declarations"]["unique"], value["selectors"]["unique"]) == (5, 3, 3)
    assert value["properties"]["custom_names"]["undefined"]["total"] == 0
    assert value["sheets"][0]["statistics"]["properties"]["custom_names"]["undefined"]["names"] == ["--a"]
    assert value["usage"] is None
    assert TypeAdapter(Css).validate_python(value, strict=True) == value
    assert METRIC.summarize(value)["rules"] == 4
    assert METRIC.show(value)[-1].rows[-1] == ("style attributes", "5", "0")


def test_a_font_counts_alike_written_out_and_through_a_custom_property():
    sheets = [":root{--f:Inter;--s:1px}.big{--s:2px}", "a{font:var(--s) var(--f),serif}b{font-family:Inter,serif}"]
    value = measure(page("<p style='--f:Lora;font-family:var(--f)'>", css=sheets))
    assert value["values"]["font_families"]["top"] == {"Inter,serif": 2, "Lora,serif": 1, "Lora": 1}
    assert value["values"]["font_sizes"]["top"] == {"1px": 1, "2px": 1}
    assert value["sheets"][0]["statistics"]["values"]["font_families"]["top"] == {"Inter,serif": 1}


def test_sheets_add_up_to_their_joined_text_and_stay_as_they_were():
    texts = [
        ":root{--f:Inter;--c:red}a{margin:0;display:-webkit-box;transition:top 1s;color:var(--c)!important}",
        "a{margin:0;font:1px var(--f);background:linear-gradient(red,var(--c))}.b{--c:blue;transition:top 1s}",
    ]
    both = page(css=texts)
    sheets = [sheet for _, sheet in both.view(styles.read_styles).sheets]
    counted = [count_values(sheet) for sheet in sheets]
    before = repr([sheets, counted])
    apart, joined = measure(both), measure(page(css="".join(texts)))
    assert all(apart[key] == joined[key] for key in ("rules", "selectors", "declarations", "properties", "values"))
    css_colors.measure(both)
    assert added_up(Values, counted).resets == {"margin": 2}
    assert repr([sheets, counted]) == before


def test_a_page_without_css():
    value = measure(page("<p>"))
    assert (value["size"], value["rules"]["total"], value["sheets"]) == (0, 0, [])
    assert METRIC.show(value)[0].value == 0


def test_the_value_is_bounded():
    sheet = "".join(f"#{'a' * 300}{n}{{z-index:{n};--v{n}:0;font-family:{'b' * 300}{n}}}" for n in range(200))
    value = measure(page(css=[sheet] * 40))
    assert sum(entry["statistics"] is not None for entry in value["sheets"]) == MAX_SHEETS_IN_FULL
    assert value["values"]["z_indexes"]["unique"] == 200
    assert len(json.dumps(value)) < 200_000


def test_too_much_css_is_refused(monkeypatch):
    monkeypatch.setattr(styles, "MAX_CHARACTERS", 10**6)
    with pytest.raises(Failure, match="more than 1 MB of CSS"):
        measure(page(css=[" " * 600_000] * 2))


def measure_both(css):
    both = page(css=css)
    return json.dumps([measure(both), css_colors.measure(both)], allow_nan=False, ensure_ascii=False).encode()


SOUP = """{ } ( ) [ ] ; : , " ' \\ /* */ ! # . & > a 1 1e999 % - -- --a: color: font: animation: var(--a url( rgb( calc(
    color-mix( from / * :is( :nth-child( of @media @layer @keyframes @property @font-face @container linear-gradient(
    light-dark( round( \\0 \\d800 \ud800 \x00 é""".split()


@settings(max_examples=400)
@given(st.sampled_from(["", "a{", "a{color:", "a{--a:"]), st.lists(st.sampled_from([*SOUP, " ", "\n"]), max_size=12))
def test_any_text_gives_json(start, pieces):
    assert measure_both(start + "".join(pieces)).startswith(b'[{"size":')


@pytest.mark.parametrize("start", ["", "a{color:", "a{font:", "@media "])
def test_long_runs_take_no_quadratic_time(start):
    """Linear work takes milliseconds on each run, and quadratic work minutes."""
    runs = [
        "[",
        "(",
        ")",
        "}",
        '"',
        "'",
        "\\",
        "/*",
        "url(",
        "var(--a,",
        ":is(",
        "a-gradient(",
        "0",
        " ",
        "-",
        "a ",
        "<",
        "*",
    ]
    for run in runs:
        started = time.process_time()
        measure_both(start + run * (60_000 // len(run)) + "{}")
        assert time.process_time() - started < 2, run
