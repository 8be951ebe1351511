"""Whole scans, in a real browser and without one."""

import json

import sitegauge
from sitegauge.metrics.technologies.ruleset import ruleset_for
from sitegauge.model.settings import Settings
from sitegauge.scanning.packs import add_pack


def scanned(site, browser=True):
    outcome = sitegauge.scan(site.url(), ["technologies"], browser=browser).metrics["technologies"]
    assert outcome.source == ("rendered" if browser else "served")
    return {each["name"]: each for each in outcome.value["technologies"]}


def test_reads_linked_preloaded_inline_and_late_scripts(serve):
    site = serve(
        {
            "/": """<link rel="modulepreload" href="/b.js"><script src="/a.js"></script>
                <script>const action = "@@redux/INIT"; import("/c.js")</script><iframe src="/frame"></iframe>""",
            "/a.js": 'var v="3.7.1",fn={jquery:v,constructor:Object}',
            "/b.js": 'export default Symbol.for("immer-draftable")',
            "/c.js": 'export default "io client disconnect"',
            "/frame": '<script src="/d.js"></script>',
            "/d.js": 'var message = "Zone is an abstract class"',
        }
    )
    assert list(scanned(site, browser=False)) == ["Immer", "jQuery", "Redux"]
    found = scanned(site)
    assert list(found) == ["Immer", "jQuery", "Redux", "Socket.io"]
    assert found["jQuery"]["evidence"] == [
        {"signal": "script", "resource": site.url("/a.js"), "excerpt": "jquery:v,constructor:", "version": "3.7.1"}
    ]


def test_finds_every_global_and_property_that_a_rule_names(serve):
    rules = ruleset_for({})
    wanted = [
        (root, pattern)
        for signal, root in (("global", "window"), ("property", "document.body"))
        for pattern in rules.patterns[signal]
    ]
    define = """<body><script>function define(object, names, value) {
        const last = names.pop(); for (const name of names) object = object[name] ??= {}; object[last] ??= value }"""
    for root, pattern in sorted(wanted, key=lambda each: -len(each[1].key)):
        value = '"METEOR@1.2.3"' if pattern.technology == "Meteor" else '"1.2.3"' if pattern.regex else "{}"
        define += f"\ndefine({root}, {json.dumps(pattern.key.replace('*', 'x1').split('.'))}, {value});"
    found = scanned(serve({"/": define + "</script>"}))
    for _, pattern in wanted:
        if pattern.confidence and pattern.technology != "webpack":  # Rspack excludes it
            assert found[pattern.technology]["version"] == "1.2.3" or not pattern.regex, pattern


def test_markup_makes_no_global_and_a_hostile_one_spoils_nothing(serve):
    html = """<div id="PagefindUI"></div><iframe name="stencilBootstrap"></iframe><form name="dmAPI"></form>
        <script>Object.defineProperty(window, "jQuery", {get() { throw new Error("no") }});
        window.d3 = {version: "7.9.0"}; window.Vue = {version: {toString() { for (;;); }}}</script>"""
    assert {name: each["version"] for name, each in scanned(serve({"/": html})).items()} == {"D3": "7.9.0"}


def test_a_version_is_read_although_a_cookie_holds_it_too(serve, pack):
    add_pack(Settings.from_environment(), str(pack({"Acme": {"js": {"Acme.version": r"(.+)\;version:\1"}}})))
    html = '<script>var Acme = {version: "12.10.144"}; document.cookie = "seen=" + Acme.version</script>'
    assert scanned(serve({"/": html}))["Acme"]["version"] == "12.10.144"


def test_a_packs_globals_are_asked_for_but_no_cookie_or_stored_value_is_taken(serve, pack):
    anything = r"(.+)\;version:\1"
    rules = {
        "Acme": {"js": {"Acme.version": anything}},
        "Jar": {"js": {"document.cookie": anything, "Acme.session": anything, "localStorage.token": anything}},
    }
    add_pack(Settings.from_environment(), str(pack(rules)))
    html = """<script>document.cookie = "id=SECRETVALUE"; localStorage.token = "SECRETTOKEN";
        var Acme = {version: 4, session: "SECRETVALUE"}</script>"""
    found = scanned(serve({"/": html}))
    assert {name: each["version"] for name, each in found.items()} == {"Acme": "4", "Jar": None}
    assert "SECRET" not in json.dumps(found)
