"""The engine, with small packs in the Wappalyzer format."""

import json
import time

import pytest

from sitegauge.metrics.technologies import METRIC, measure
from sitegauge.model.capture import Rendering, Request
from tests.builders import URL, page

CMS, ANALYTICS, LIBRARY = [1], [10], [59]
JQUERY = 'var v="{}";$.fn={{jquery:v,constructor:$}}'


def probed(**answers):
    return Rendering("", probes={"technologies": answers})


@pytest.mark.parametrize(
    ("rule", "parts", "signal"),
    [
        (
            {"headers": {"X-Acme": r"v([\d.]+)\;version:\1"}},
            {"headers": [("x-acme", "-"), ("x-acme", "v1.2")]},
            "header",
        ),
        ({"cookies": {"ACME_*": r"\;version:1.2"}}, {"headers": {"set-cookie": "acme_7=x"}}, "cookie"),
        ({"cookies": {"acme": r"\;version:1.2"}}, {"rendering": Rendering("", cookie_names=("Acme",))}, "cookie"),
        (
            {"meta": {"Built": [r"x", r"acme ([\d.]+)\;version:\1"]}},
            {"html": "<meta name=built content='Acme 1.2'>"},
            "meta",
        ),
        ({"html": r'<div data-acme="([\d.]+)\;version:\1'}, {"html": "<DIV data-acme=1.2>"}, "html"),
        ({"html": r"acme\.start\(([\d.]+)\;version:\1"}, {"html": "<script>acme.start(1.2)</script>"}, "html"),
        ({"scriptSrc": r"acme-([\d.]+)\.js\;version:\1"}, {"html": "<script src=/acme-1.2.js></script>"}, "script-url"),
        ({"scripts": r"acme v([\d.]+)\;version:\1"}, {"scripts": {f"{URL}a.js": "log('Acme v1.2')"}}, "script"),
        ({"scripts": r"acme v([\d.]+)\;version:\1"}, {"html": "<script>log('Acme v1.2')</script>"}, "script"),
        ({"css": r"--acme:([\d.]+)\;version:\1"}, {"css": "a{--acme:1.2}"}, "css"),
        ({"dom": r"p.other, div.acme\;version:1.2"}, {"html": "<div class='a acme'>"}, "dom"),
        (
            {"dom": {"i": {"attributes": {"id": r"acme([\d.]+)\;version:\1"}}}},
            {"html": "<i></i>" * 99 + "<i id=acme1.2>"},
            "dom",
        ),
        ({"dom": {"footer": {"text": r"A&B ([\d.]+)\;version:\1"}}}, {"html": "<footer>A&amp;B <i>1.2"}, "dom"),
        (
            {"dom": {"#a": {"properties": {"v": r"(.+)\;version:\1"}}}},
            {"rendering": probed(**{"#a": {"v": "1.2"}})},
            "property",
        ),
        (
            {"js": {"Acme['core'].v": r"(.+)\;version:\1"}},
            {"rendering": probed(window={"Acme.core.v": "1.2"})},
            "global",
        ),
        ({"url": r"/acme/([\d.]+)\;version:\1"}, {"url": f"{URL}acme/1.2/"}, "url"),
        (
            {"xhr": r"api\.acme\.test\;version:1.2"},
            {"rendering": Rendering("", (Request("https://api.acme.test/a", "GET", "xhr"),))},
            "request",
        ),
    ],
)
def test_reads_every_signal_of_the_format(detect, pack, rule, parts, signal):
    found = detect(packs=(pack({"Acme": {"cats": ANALYTICS, **rule}}),), **parts)
    assert list(found) == ["Acme"]
    assert (found["Acme"]["version"], found["Acme"]["categories"]) == ("1.2", ["Analytics"])
    assert [evidence["signal"] for evidence in found["Acme"]["evidence"]] == [signal]


def test_confidence_adds_up_over_patterns_and_not_over_matches(detect, pack):
    packs = (pack({"Acme": {"html": [r"<b>\;confidence:25", r"<i>\;confidence:50", r"<u>\;confidence:50"]}}),)
    assert detect("<b></b>" * 4, packs=packs) == {}
    assert detect("<b><i>", packs=packs)["Acme"]["confidence"] == 75
    assert detect("<b><i><u>", packs=packs)["Acme"]["confidence"] == 100


def test_implies_requires_and_excludes(detect, pack):
    rules = {
        "Shop": {"cats": CMS, "html": "<main>", "implies": [r"Base\;confidence:75\;version:2", "Unknown"]},
        "Base": {"implies": ["Shop", "PHP"]},
        "Theme": {"html": "<b>", "requires": "Base"},
        "Child": {"html": "<b>", "requires": ["Absent", "Theme"]},
        "Plugin": {"html": "<b>", "requiresCategory": 1},
        "Fork": {"html": "<nav>", "excludes": "Shop"},
    }
    packs = (pack(rules),)
    found = detect("<main><b>", packs=packs)
    assert list(found) == ["Base", "Child", "PHP", "Plugin", "Shop", "Theme"]
    assert (found["Base"]["version"], found["PHP"]["confidence"]) == ("2", 75)
    assert found["PHP"]["evidence"] == [{"signal": "implied", "resource": URL, "excerpt": "Base", "version": None}]
    assert detect("<b>", packs=packs) == {}
    assert list(detect("<main><b><nav>", packs=packs)) == ["Fork"]


def test_of_two_that_exclude_each_other_the_surer_stays(detect, pack):
    rules = {"A": {"html": r"<b>\;confidence:50", "excludes": "B"}, "B": {"html": "<b>", "excludes": "A"}}
    assert list(detect("<b>", packs=(pack(rules),))) == ["B"]


def test_two_versions_give_none_and_both_are_in_the_evidence(detect):
    scripts = {f"{URL}{version}.js": JQUERY.format(version) for version in ("1.12.4", "3.7.1")}
    found = detect(scripts=scripts)["jQuery"]
    assert found["version"] is None
    assert [evidence["version"] for evidence in found["evidence"]] == ["1.12.4", "3.7.1"]
    running = probed(window={"jQuery.fn.jquery": "3.7.1"})
    assert detect(scripts=scripts, rendering=running)["jQuery"]["version"] == "3.7.1"


def test_a_major_version_agrees_with_the_exact_one(detect):
    found = detect('<meta name="generator" content="Drupal 10.2">', headers={"x-generator": "Drupal 10"})
    assert found["Drupal"]["version"] == "10.2"


def test_two_readings_of_one_string_do_not_disagree(detect, pack):
    numbers = r"([\d.]+)\;version:\1"
    rules = {
        "WordPress": {"meta": {"generator": f"^WordPress {numbers}"}},
        "Acme": {"meta": {"generator": [f"Acme v{numbers}", r"Acme (.+)\;version:\1"]}},
    }
    html = '<meta name=generator content="WordPress 6.5-RC1"><meta name=generator content="Acme v2.0b3">'
    found = detect(html, packs=(pack(rules),))
    assert (found["WordPress"]["version"], found["Acme"]["version"]) == ("6.5-RC1", "2.0b3")


def test_direct_evidence_of_one_platform_beats_the_implication_of_another(detect):
    elementor = probed(window={"elementorFrontendConfig.version": "3.1"})
    assert "WordPress" in detect(rendering=elementor)
    found = detect('<meta name="generator" content="PrestaShop">', rendering=elementor)
    assert list(found) == ["Elementor", "PHP", "PrestaShop"]


def test_platforms_that_are_built_on_each_other_are_no_rivals(detect, pack):
    rules = {
        "Base": {"cats": CMS, "html": "<main>"},
        "Shop": {"cats": [6], "html": "<nav>", "implies": "Base"},
        "Plugin": {"html": "<b>", "implies": "Shop"},
    }
    packs = (pack(rules),)
    assert list(detect("<main><b>", packs=packs)) == list(detect("<nav><b>", packs=packs)) == ["Base", "Plugin", "Shop"]


def test_a_library_is_not_given_the_version_of_its_plugin_or_address(detect):
    scripts = {f"{URL}jquery-1.13.2.js?ver=6.4": '$.ui.version="1.13.2"'}
    assert {name: each["version"] for name, each in detect(scripts=scripts).items()} == {
        "jQuery": None,
        "jQuery UI": "1.13.2",
    }


def test_our_rules_replace_the_loose_patterns_of_a_pack_and_keep_its_tight_ones(detect, pack):
    rules = {
        "JQUERY": {"scriptSrc": "jquery", "html": "jquery", "js": {"$": ""}, "headers": {"x-jquery": ""}},
        "Plugin": {"html": "<b>", "requires": "JQUERY"},
    }
    packs = (pack(rules),)
    loose = {"scripts": {f"{URL}jquery.js": "jquery()"}, "rendering": probed(window={"$": True})}
    assert detect("<p class=jquery>", packs=packs, **loose) == {}
    assert list(detect("<b>", headers={"x-jquery": "1"}, packs=packs)) == ["jQuery", "Plugin"]


def test_a_pack_adds_evidence_to_our_rule_for_an_application(detect, pack):
    packs = (pack({"GRAFANA": {"js": {"zorbixBoot.release": "^(.+)$\\;version:\\1"}, "dom": "#zorbix-panel"}}),)
    assert detect("<p id=zorbix-panel>", packs=packs)["Grafana"]["confidence"] == 100
    assert detect(rendering=probed(window={"zorbixBoot.release": "9.1"}), packs=packs)["Grafana"]["version"] == "9.1"


def test_a_pack_adds_no_bare_global_to_a_service(detect, pack):
    packs = (pack({"Hotjar": {"js": {"zorbixQueue": "", "zorbixQueue.flushAll": ""}}}),)
    assert detect(rendering=probed(window={"zorbixQueue": True}), packs=packs) == {}
    assert list(detect(rendering=probed(window={"zorbixQueue.flushAll": True}), packs=packs)) == ["Hotjar"]


def test_our_version_outranks_that_of_a_pack(detect, pack):
    packs = (pack({"WordPress": {"js": {"zorbixBoot.release": "^(.+)$\\;version:\\1"}}}),)
    html, rendering = "<meta name=generator content='WordPress 6.5'>", probed(window={"zorbixBoot.release": "9.1"})
    assert detect(html, rendering=rendering, packs=packs)["WordPress"]["version"] == "6.5"


def test_a_pack_adds_no_second_reading_of_a_key_and_no_pattern_that_needs_its_requirement(detect, pack):
    rules = {"WordPress": {"meta": {"generator": "Zorbix"}}, "Grafana": {"dom": "#panel", "requires": "Nginx"}}
    assert detect("<meta name=generator content=Zorbix><p id=panel>", packs=(pack(rules),)) == {}


@pytest.mark.parametrize(
    "html",
    [
        "<p>We left /acme-content/ behind",
        "<!-- <link href='/acme-content/a.css'> -->",
        "<script>// /acme-content/\n</script>",
        "<script>help = '<div id=\"acme\">'</script>",
        "<template><div id=acme></div></template>",
        "<img src='https://other.test/acme-content/a.png'>",
        "<a href='https://other.test/acme-content/'>x</a>",
        "<script src='https://other.test/acme-core/a.js'></script>",
        "<script src='/count.js?from=https://other.test/acme-core/'></script>",
    ],
)
def test_a_packs_patterns_take_no_mention_or_embed_as_evidence(detect, pack, html):
    rule = {"html": ["/acme-content/", '<div id="acme"'], "scriptSrc": "/acme-core/", "dom": "img[src*='acme-content']"}
    packs = (pack({"Acme": {"cats": CMS, **rule}}),)
    assert detect(html, packs=packs) == {}
    assert "Acme" in detect("<img src='https://static.example.com/acme-content/a.png'>", packs=packs)


def test_a_file_named_after_a_library_must_hold_it(detect, pack):
    packs = (pack({"Acme.js": {"cats": LIBRARY, "scriptSrc": r"acme\.js"}}),)
    assert detect(scripts={f"{URL}acme.js": "/* Acme */ log(1)"}, packs=packs) == {}
    assert detect("<script src=/acme.js></script>", packs=packs) == {}
    assert "Acme.js" in detect(scripts={f"{URL}acme.js": "window.Acme = {}"}, packs=packs)


def test_what_a_service_is_built_with_is_not_what_the_site_is_built_with(detect):
    code = JQUERY.format("3.7.1")
    sentry = ';g.__SENTRY__=g.__SENTRY__||{};p={name:"npm:@sentry/browser",version:"7.1.0"}'
    assert list(detect(scripts={"https://widget.intercom.io/widget/a": code + sentry})) == ["Intercom"]
    assert detect(scripts={"https://js.sentry-cdn.com/a.js": sentry})["Sentry"]["version"] == "7.1.0"
    assert list(detect(scripts={"https://assets.other.test/a.js": code})) == ["jQuery"]


def test_reads_an_inline_script_that_removed_itself(detect):
    assert "jQuery" in detect(f"<script>{JQUERY.format('3.7.1')}</script>", rendering=Rendering("<p>"))


def test_evidence_holds_no_secret(pack):
    rule = {
        "headers": {"x-acme": "", "x-acme-token": ".+", "set-cookie": ".+"},
        "cookies": {"acme": ""},
        "meta": {"csrf": ""},
        "scriptSrc": r".+acme\.test.+",
        "html": r"<i [^>]+",
    }
    html = (
        "<meta name=csrf content=SECRET><script src='https://me:SECRET@acme.test/a.js?key=SECRET&v=1#x'></script>"
        f"<i data-key={'SECRET7' * 6}>"
    )
    headers = {"x-acme": "SECRET", "x-acme-token": "SECRET", "set-cookie": "acme=SECRET"}
    packs = [pack({f"Acme {field}": {field: patterns} for field, patterns in rule.items()})]
    value = measure(page(html, headers=headers, packs=tuple(packs)))
    assert len(value["technologies"]) == len(rule)
    assert "SECRET" not in json.dumps(value)


@pytest.mark.parametrize(
    "answers",
    [
        None,
        7,
        [],
        {"window": "jQuery.fn.jquery"},
        {"window": {"jQuery.fn.jquery": {"a": 1}}},
        {"window": {"d3.version": "\ud800"}},
    ],
)
def test_ignores_answers_that_the_page_made_up(detect, answers):
    assert detect(rendering=Rendering("", probes={"technologies": answers})) == {}


def test_names_the_packs_and_shows_and_summarises_the_result(pack):
    folder = pack({"Acme": {"html": r"<b>\;confidence:50", "implies": "PHP"}})
    (folder / "package.json").write_text('{"version": "2.0.0"}')
    value = measure(page("<b>", scripts={f"{URL}app.js?x=1": JQUERY.format("3.7.1")}, packs=(folder,)))
    assert json.loads(json.dumps(value)) == value
    assert [each["name"] for each in value["packs"]] == ["sitegauge", "pack"]
    assert METRIC.summarize(value) == {"count": 3, "technologies": ["Acme", "jQuery 3.7.1", "PHP"]}
    listing, packs = METRIC.show(value)
    assert listing.rows == [
        ("Acme", "", "", "html <b> (50% sure)"),
        ("jQuery", "3.7.1", "JavaScript libraries", "script in app.js"),
        ("PHP", "", "Programming languages", "implied by Acme (50% sure)"),
    ]
    assert packs.value == "sitegauge, pack 2.0.0"


@pytest.mark.parametrize(
    "piece",
    [
        "aaaa",
        "<div data-acme </div ",
        "word-not ",
        " /* ",
        " // ",
        '"\\"',
        "createElement '",
        "jquery:a,constructor ",
        '="1.2.3"',
        "<!--",
    ],
)
def test_no_page_makes_matching_hang(detect, pack, piece):
    """Any of these takes a backtracking engine, or a quadratic step, many minutes."""
    patterns = ["(a+)+b", "<div[^>]+data-acme[^>]+x[^>]+y", "word(?!-not)", "(?:.*a){20}z"]
    packs = (pack({"Acme": {"html": patterns, "scripts": patterns, "css": patterns}}),)
    text = piece * (400_000 // len(piece))
    started = time.process_time()
    found = detect(f"<script>{text}</script><p title='{text}'>", scripts={URL: text}, css=text, packs=packs)
    assert found == {}
    assert time.process_time() - started < 10


def test_a_selector_with_ancestors_matches_on_a_page_of_any_depth(detect, pack):
    packs = (pack({"Nested": {"dom": "main a.acme"}, "Plain": {"dom": "i, div > a[title='a b']"}}),)
    link = "<a class=acme title='a b'>"
    assert list(detect(f"<main>{'<div>' * 500}{link}", packs=packs)) == ["Nested", "Plain"]
    assert list(detect(f"<main>{'<div>' * 5000}{link}", packs=packs)) == ["Nested", "Plain"]
