"""Shows real consent libraries over a page, and compares its screenshot with that of the page without them.

It fails if a banner stays, if one was answered, or if another metric notices the hiding. The screenshots are left in
.bench/consent/screenshots, each beside the one that a visitor sees.
"""

import json
import os
import sys
import time
from io import BytesIO
from unittest.mock import AsyncMock, patch

from PIL import Image

import sitegauge
from benchmarks.harness import npm_packages, print_table, tree_cpu_seconds
from sitegauge.capture.browser.consent import ConsentBanner
from sitegauge.page.screen_grid import different_area, grid_of
from tests.sites.server import Site

PACKAGES = (
    *("vanilla-cookieconsent@3.1.0", "klaro@0.7.22", "tarteaucitronjs@1.34.0", "orejime@3.2.1", "cookieconsent@3.1.1"),
    *("cookieconsent2@npm:vanilla-cookieconsent@2.9.2", "bootstrap@5.3.3"),
)
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"
OTHER_METRICS = ["html", "css", "css-colors", "technologies"]
CARD = "<div style='background:#e9d8a6;padding:2em'><h2>Harbour {0}</h2><p>High water is at {0} o'clock.</p></div>"
PAGE = f"""<!doctype html><html lang=LANGUAGE><meta charset=utf-8><title>Tides</title>
<body style="margin:0;font:18px/1.4 serif;color:black;background:#fdf6e3"><main>
<h1 style="margin:0;padding:80px;font:60px serif;background:#0b4f6c;color:white">Tide tables</h1>
<div style="display:grid;grid-template-columns:repeat(3,1fr);gap:1em;padding:1em">
{"".join(map(CARD.format, range(300)))}</div></main>"""


def library(sheet, script, before="", after=""):
    link = f"<link rel=stylesheet href=/{sheet}>" if sheet else ""
    return f"{link}<script>{before}</script><script src=/{script}></script><script>{after}</script>"


def vanilla(wall):
    modal = {"title": "Cookies", "description": "We use cookies to count visits.", "acceptAllBtn": "Accept all"}
    language = {"default": "en", "translations": {"en": {"consentModal": modal, "preferencesModal": {"sections": []}}}}
    options = {"hideFromBots": False, "disablePageInteraction": wall, "categories": {"stats": {}}, "language": language}
    files = "vanilla-cookieconsent/dist/cookieconsent"
    return library(f"{files}.css", f"{files}.umd.js", after=f"CookieConsent.run({json.dumps(options)})")


def klaro(wall):
    options = {"mustConsent": wall, "acceptAll": True, "services": [{"name": "stats", "purposes": ["analytics"]}]}
    return library(None, "klaro/dist/klaro.js", before=f"var klaroConfig = {json.dumps(options)}")


def tarteaucitron(orientation):
    start = f"""tarteaucitron.init({{orientation: "{orientation}", DenyAllCta: true, AcceptAllCta: true}});
        tarteaucitron.services.stats = {{key: "stats", type: "analytic", name: "Stats", needConsent: true, cookies: [],
            js() {{ fetch("/answered") }}}};
        (tarteaucitron.job ||= []).push("stats")"""
    return library(None, "tarteaucitronjs/tarteaucitron.js", after=start)


def orejime(language, wall):
    options = {"privacyPolicyUrl": "/privacy", "forceModal": wall, "purposes": [{"id": "stats", "title": "Stats"}]}
    files = "orejime/dist/orejime-standard"
    return library(f"{files}.css", f"{files}-{language}.js", before=f"var orejimeConfig = {json.dumps(options)}")


def osano(options):
    files = "cookieconsent/build/cookieconsent.min"
    start = f"cookieconsent.initialise({{palette: {{popup: {{background: '#c00'}}}}, {options}}})"
    return library(f"{files}.css", f"{files}.js", after=start)


VANILLA_2 = """initCookieConsent().run({force_consent: true, hide_from_bots: false, languages: {en: {
    consent_modal: {description: "We use cookies.", primary_btn: {text: "Accept", role: "accept_all"}},
    settings_modal: {blocks: []}}}})"""
BOOTSTRAP_MODAL = """<div class="modal fade" id=notice><div class="modal-dialog"><div class="modal-content p-4">
    Diese Website verwendet Cookies.<button class="btn btn-primary">Einverstanden</button></div></div></div>"""
BOOTSTRAP_SHEET = "<link rel=stylesheet href=/bootstrap/dist/css/bootstrap.min.css>"
BANNERS = {
    "vanilla-cookieconsent 3, box": ("en", vanilla(wall=False)),
    "vanilla-cookieconsent 3, wall": ("en", vanilla(wall=True)),
    "vanilla-cookieconsent 2, wall": (
        "en",
        library("cookieconsent2/dist/cookieconsent.css", "cookieconsent2/dist/cookieconsent.js", after=VANILLA_2),
    ),
    "Klaro, notice": ("de", klaro(wall=False)),
    "Klaro, wall": ("pl", klaro(wall=True)),
    "tarteaucitron, bar": ("fr", tarteaucitron("bottom")),
    "tarteaucitron, wall": ("ja", tarteaucitron("middle")),
    "Orejime, notice": ("en", orejime("en", wall=False)),
    "Orejime, notice in Finnish": ("fi", orejime("fi", wall=False)),
    "Orejime, wall": ("fr", orejime("fr", wall=True)),
    "Osano cookieconsent, bar": ("en", osano("")),
    "Osano cookieconsent, pushing down": ("en", osano("position: 'top', static: true")),
    "A Bootstrap modal": (
        "de",
        BOOTSTRAP_SHEET
        + BOOTSTRAP_MODAL
        + library(None, "bootstrap/dist/js/bootstrap.min.js", after="new bootstrap.Modal('#notice').show()"),
    ),
}


def without_hiding():
    return patch.object(ConsentBanner, "is_shown", AsyncMock(return_value=False))


def scan(url):
    return sitegauge.scan(url, ["screenshot-colors", "vitals", *OTHER_METRICS])


def share_different(one, other):
    return different_area(*(grid_of(Image.open(BytesIO(report.screenshot))) for report in (one, other))).share


def try_banner(name, folder):
    language, markup = BANNERS[name]
    page = PAGE.replace("LANGUAGE", language)
    # The policy keeps the libraries from fetching anything from another host.
    page = page.replace("<title>", f'<meta http-equiv=Content-Security-Policy content="{POLICY}"><title>')
    plain_page = page + (BOOTSTRAP_SHEET if BOOTSTRAP_SHEET in markup else "")
    with Site({"/": page + markup, "/plain": plain_page}, folder=folder / "node_modules") as site:
        plain, hidden = scan(site.url("/plain")), scan(site.url())
        with without_hiding():
            seen = scan(site.url())
        was_answered = "/answered" in site.paths
    for kind, report in (("hidden", hidden), ("seen", seen)):
        (folder / "screenshots" / f"{name} ({kind}).png").write_bytes(report.screenshot)
    moved = [metric for metric in OTHER_METRICS if hidden.metrics[metric].value != seen.metrics[metric].value]
    covered, left = share_different(plain, seen), share_different(plain, hidden)
    passed = covered > 0 and left == 0 and not moved and not was_answered
    return name, f"{covered:.0%}", f"{left:.0%}", ", ".join(moved) or "none", "yes" if passed else "no"


def cpu_of_scans(url, count=5):
    before = tree_cpu_seconds(os.getpid())
    for _ in range(count):
        sitegauge.scan(url)
    time.sleep(0.5)  # a scan closes its page after it has returned, and that counts too
    return (tree_cpu_seconds(os.getpid()) - before) / count


def compare_cpu(folder):
    rows = []
    with Site({"/plain": PAGE, "/": PAGE + vanilla(wall=True)}, folder=folder / "node_modules") as site:
        for name, path in (("No banner", "/plain"), ("A wall", "/")):
            turns = []
            for _ in range(3):
                with without_hiding():
                    bare = cpu_of_scans(site.url(path))
                turns.append((bare, cpu_of_scans(site.url(path))))
            rows.append((name, *map(min, zip(*turns, strict=True))))
    print_table(("Page", "Full scan that does not look for banners, CPU s", "Full scan, CPU s"), *rows)


if __name__ == "__main__":
    installed = npm_packages("consent", *PACKAGES)
    (installed / "screenshots").mkdir(exist_ok=True)
    results = [try_banner(name, installed) for name in BANNERS if all(word in name for word in sys.argv[1:])]
    print_table(("Banner", "Screen that it changes", "After hiding", "Other metrics that differ", "Passed"), *results)
    if not sys.argv[1:]:
        compare_cpu(installed)
    sys.exit(any(result[-1] == "no" for result in results))
