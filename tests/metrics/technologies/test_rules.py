"""Every rule against its samples, and all rules against pages that only look as if they used something.

A sample is markup, lines of `name: value` headers, a script's address, or one of `js CODE`, `css URL`,
`fetch URL`, `page URL` and `global CHAIN VALUE`. After ` => ` comes the version that it must give, if any.
"""

import html
import tomllib
from pathlib import Path

import pytest

from sitegauge.metrics.technologies import measure
from sitegauge.metrics.technologies.categories import NAMES
from sitegauge.metrics.technologies.ruleset import own_definitions, ruleset_for
from sitegauge.metrics.technologies.sightings import find_sightings
from sitegauge.model.capture import Rendering, Request
from sitegauge.scanning.pack_files import check_pattern
from tests.builders import URL, page

RULES = ruleset_for({})
SAMPLES = {
    name: samples
    for file in Path(__file__).with_name("samples").glob("*/*.toml")
    for name, samples in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
EVERY_SAMPLE = [sample.partition(" => ")[0] for samples in SAMPLES.values() for sample in samples]
ADDRESSES = [sample.split()[-1] for sample in EVERY_SAMPLE if sample.startswith(("https://", "css ", "fetch ", "/"))]
SCRIPTS = [sample[3:] for sample in EVERY_SAMPLE if sample.startswith("js ")]
MARKUP = [sample for sample in EVERY_SAMPLE if sample.startswith("<")]
FIELDS = set("cats headers cookies meta js properties code scripts css dom html loads url implies excludes".split())


def sample_page(sample):
    kind, _, rest = sample.partition(" ")
    if sample.startswith("<style>"):
        return page(css=sample.removeprefix("<style>"))
    if sample.startswith("<"):
        return page(sample)
    if kind.endswith(":"):
        return page(headers=dict(line.split(": ", 1) for line in sample.splitlines()))
    if kind == "global":
        chain, _, value = rest.partition(" ")
        return page(rendering=Rendering("", probes={"technologies": {"window": {chain: value or True}}}))
    return {
        "js": lambda: page(scripts={f"{URL}a.js": rest}),
        "css": lambda: page(f'<link rel="stylesheet" href="{rest}">'),
        "fetch": lambda: page(rendering=Rendering("", (Request(rest, "GET", "fetch"),))),
        "page": lambda: page(url=rest),
    }.get(kind, lambda: page(f'<script src="{sample}"></script>'))()


def names_in(decoy):
    return [technology["name"] for technology in measure(decoy)["technologies"]]


def test_the_rules_are_well_formed():
    definitions = list(own_definitions())
    assert len(definitions) == len(RULES.rules) >= 300
    assert SAMPLES.keys() == RULES.rules.keys()
    for name, definition in definitions:
        assert definition.keys() <= FIELDS, name
        assert set(definition["cats"]) <= set(NAMES.values()), name
        assert {*definition.get("implies", ()), *definition.get("excludes", ())} <= RULES.rules.keys(), name
    for patterns in RULES.patterns.values():
        for pattern in patterns:
            check_pattern(pattern)


@pytest.mark.parametrize("name", sorted(SAMPLES))
def test_a_rule_matches_its_samples_and_they_use_each_of_its_patterns(name):
    used = set()
    for written in SAMPLES[name]:
        sample, _, version = written.partition(" => ")
        found = {each["name"]: each["version"] for each in measure(sample_page(sample))["technologies"]}
        assert found.get(name, "not found") == (version or None), sample
        used |= {sighting.pattern for sighting in find_sightings(sample_page(sample), RULES)}
    # A sample could only repeat the name of a global; those are tried in a browser.
    static = [patterns for signal, patterns in RULES.patterns.items() if signal not in ("global", "property")]
    assert {pattern for patterns in static for pattern in patterns if pattern.technology == name} <= used


def slug(name):
    return name.lower().removesuffix(".js").replace(" ", "-")


DECOYS = {
    "an article that names everything": lambda: page(
        "".join(f'<h2 title="{name}">Powered by {name} 1.2.3</h2>' for name in RULES.rules)
        + f'<meta name="description" content="{", ".join(RULES.rules)}">'
    ),
    "a manual that quotes every sample": lambda: page(
        "".join(f"<pre>{html.escape(sample)}</pre><textarea>{sample}</textarea>" for sample in EVERY_SAMPLE)
    ),
    "markup in comments": lambda: page(
        "".join(f"<!-- {markup} -->" for markup in MARKUP)
        + "".join(f'<!-- <script src="{url}"></script><link rel="stylesheet" href="{url}"> -->' for url in ADDRESSES)
    ),
    "markup in a template": lambda: page(f"<body><template>{''.join(MARKUP)}</template>"),
    "code in comments": lambda: page(
        "".join(f"<script>/*! {code.replace('*/', '')} */</script>" for code in SCRIPTS),
        scripts={f"{URL}a.js": "\n".join(f"// {' '.join(code.split())}" for code in SCRIPTS)},
        css=[f"/* {markup} */" for markup in MARKUP],
    ),
    "code that no browser runs": lambda: page(
        "".join(f'<script type="text/plain">{code}</script><script nomodule>{code}</script>' for code in SCRIPTS)
    ),
    "files named after everything": lambda: page(
        scripts={
            f"{URL}js/{file}": "console.log(1)"
            for name in map(slug, RULES.rules)
            for file in (f"{name}.js", f"{name}-1.2.3.min.js", f"no-more-{name}.js")
        }
    ),
    "links and images from every service": lambda: page(
        "".join(f'<a href="{url}"><img src="{url}"></a>' for url in ADDRESSES)
    ),
    "another site's files": lambda: page(
        "".join(f'<script src="https://other.test{path}"></script>' for path in ADDRESSES if path.startswith("/"))
    ),
    "hosts that only look alike": lambda: page(
        "".join(
            f'<script src="https://other.test/?from={url}"></script>'
            f'<script src="https://{url.split("/")[2]}.other.test/{url.split("/", 3)[3]}"></script>'
            for url in ADDRESSES
            if url.startswith("https://")
        )
    ),
    "what a frame loaded": lambda: page(
        rendering=Rendering("", tuple(Request(url, "GET", "script", in_main_frame=False) for url in ADDRESSES))
    ),
    "a list of addresses in a script": lambda: page(f"<script>const blocked = {ADDRESSES}</script>"),
    "a policy that allows everything": lambda: page(
        headers={"content-security-policy": f"script-src {' '.join(ADDRESSES)}"}
    ),
    "a script that looks for libraries": lambda: page(
        """<script>if (window.jQuery && jQuery.fn.jquery || window.React || window.Vue || node.__vue__
        || node.__vue_app__ || window.__NUXT__ || window.next || Symbol.for("react.element") === a.$$typeof
        || document.querySelector("[ng-version]") || window.webpackJsonp || window._ && _.VERSION) report()
        const about = {name: "app", version: "1.2.3"}; about.VERSION = "1.2.3"</script>"""
    ),
}


@pytest.mark.parametrize("decoy", DECOYS)
def test_no_rule_falls_for(decoy):
    assert names_in(DECOYS[decoy]()) == []


@pytest.mark.parametrize(
    ("scripts", "bundlers"),
    [
        (['r.ruid="bundler=rspack@1.3.0"', "self.webpackChunksite||[]"], {"Rspack"}),
        (["self.rspackChunksite||[]", 'a="Loading chunk "+b,c.name="ChunkLoadError"'], {"Rspack"}),
        (["self.rspackChunksite||[]", "self.webpackChunkextension||[]"], {"Rspack", "webpack"}),
        (['r.ruid="bundler=rspack@1.3.0"', "e=o[t]={i:t,l:!1,exports:{}}"], {"Rspack", "webpack"}),
    ],
)
def test_rspack_is_not_taken_for_webpack_and_does_not_hide_it(scripts, bundlers):
    assert set(names_in(page(scripts={f"{URL}{number}.js": text for number, text in enumerate(scripts)}))) == bundlers


@pytest.mark.parametrize(
    "headers",
    [
        {"server": "Werkzeug/3.0.1", "vary": "Cookie"},
        {"set-cookie": "session=1; Path=/; HttpOnly", "vary": "Cookie"},
        {"set-cookie": "session=1; HttpOnly; Path=/"},
        {"set-cookie": "csrftoken=1; Path=/"},
        {"referrer-policy": "same-origin", "cross-origin-opener-policy": "same-origin", "server": "nginx"},
        {"referrer-policy": "no-referrer", "cross-origin-opener-policy": "same-origin", "server": "gunicorn"},
    ],
)
def test_part_of_a_frameworks_default_headers_does_not_prove_it(headers):
    assert {"Flask", "Django"}.isdisjoint(names_in(page(headers=headers)))
