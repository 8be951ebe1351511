"""A value that is reused must equal the one that is measured afresh, whatever part of the capture has changed."""

import json
import os
import pickle
import random
import shutil
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass, replace

import pytest

from sitegauge.metrics import find_metric, select_metrics
from sitegauge.metrics.technologies.code import Code
from sitegauge.model.capture import Capture, Gap, Need, Rendering
from sitegauge.model.response import Response
from sitegauge.model.secrets.redaction import Secrets
from sitegauge.model.settings import Settings
from sitegauge.page.css import styles
from sitegauge.page.page import Page
from sitegauge.scanning import reuse
from sitegauge.scanning.measure import measure
from sitegauge.scanning.reuse import ReusedResults
from sitegauge.scanning.scanner import Scanner
from sitegauge.scanning.sign_in import SignIn
from tests.builders import page
from tests.sites.server import Reply, Site, redirect

# Small sheets and scripts are not worth reusing, so these are padded.
PADDING = "/* " + "padding " * 1300 + "*/"
FIRST = {
    "/": Reply(
        """<!doctype html><html lang=en><title>Café</title><meta name=generator content="WordPress 6.1">
        <link rel=stylesheet href=/a.css><style>h1 { color: teal }</style><script src=/jquery.js></script>
        <h1 style="color: #123456">Café</h1><p>The first page. <a href=/next>On</a>
        <a href="https://one.example/">One</a>""",
        type="text/html; charset=utf-8",
        headers={"Server": "nginx/1.20.1", "Set-Cookie": "PHPSESSID=1", "X-Robots-Tag": "noindex"},
    ),
    "/a.css": PADDING + "p { color: red; font: 12px Georgia } #none { color: blue !important }",
    "/jquery.js": PADDING + 'window.jQuery = {fn: {jquery: "3.6.0", length: 0}}',
}
SECOND = {
    "/": redirect("/deep/page"),
    "/deep/page": Reply(
        b"""<html lang=de><title>B\xe4r</title><meta name=generator content="Drupal 10"><body bgcolor=navy>
        <link rel=stylesheet href=b.css><style>h2 { margin: 0 }</style><script src=vue.js></script>
        <script src=gone.js></script><h2 style="top: 0">B\xe4r</h2><div id=app><b>Second</b></div>
        <a href="https://two.example/" hidden>Two</a><a href="http://127.0.0.1/">Home</a>
        <script>history.pushState(0, "", "/moved"); document.cookie = "_ga=1"; document.body.append("!")</script>""",
        type="text/html; charset=windows-1252",
        headers={"Server": "Apache/2.4.1", "X-Powered-By": "Express"},
    ),
    "/deep/b.css": PADDING + "u { color: lime } @media print { i { z-index: 4 } } b { color: gold; --gap: 2px }",
    "/deep/vue.js": PADDING + "window.__VUE__ = true; window.Vue = {version: '3.4.0'}",
}


class MemoryShelf(dict):
    def put(self, key, content):
        self[key] = content

    def text(self):
        return b"".join(map(zlib.decompress, self.values())).decode("latin-1")


@pytest.fixture(scope="module", params=["served", "rendered"])
def captures(request, tmp_path_factory):
    """Real loads of two sites that differ in every part."""
    settings = Settings(chosen_home=str(tmp_path_factory.mktemp("home")), chromium=os.environ.get("SITEGAUGE_CHROMIUM"))
    scanner = Scanner(select_metrics(), settings, browser=request.param == "rendered", trusts_target=True)
    with Site(FIRST) as one, Site(SECOND) as other:
        first, second = (scanner.scan_with_page(site.url())[1].capture for site in (one, other))
    assert first.source == second.source == request.param
    second = replace(second, response=replace(second.response, url="http://one.example/deep/page"))
    if second.rendering:
        second = replace(second, rendering=replace(second.rendering, hid_consent_banner=True))
    other_source = "served" if first.rendering else "rendered"
    return first, replace(second, source=other_source, gaps=(*second.gaps, Gap(Need.DOCUMENT, "It was cut short")))


def mixtures(one, other):
    """Yields `one` with each of its parts in turn, down to the smallest, taken from `other`."""
    if one == other:
        return
    yield other
    if is_dataclass(one) and type(one) is type(other):
        for name in (field.name for field in fields(one)):
            yield from (replace(one, **{name: part}) for part in mixtures(getattr(one, name), getattr(other, name)))
    elif isinstance(one, dict) and isinstance(other, dict):
        yield from ({**one, name: other[name]} for name in one.keys() & other.keys() if one[name] != other[name])
    elif isinstance(one, tuple) and isinstance(other, tuple):
        for index, pair in enumerate(zip(one[:3], other, strict=False)):
            parts = mixtures(*pair) if is_dataclass(pair[0]) else [pair[1]]
            yield from (type(one)((*one[:index], part, *one[index + 1 :])) for part in parts)
        yield type(one)(one[:-1])


def mutations(first, second):
    single = [first, *mixtures(first, second)]
    chance = random.Random(19)
    return [*single, *(chance.choice([second, *mixtures(chance.choice(single), second)]) for _ in range(15))]


def measured(metrics, capture, shelf=None, reference_data=None):
    measured_page = Page(capture, reference_data)
    if shelf is not None:
        measured_page.reuse = ReusedResults(shelf, Secrets())
    return [repr(measure(metric, measured_page).to_dict()) for metric in metrics]  # `repr` tells the order too


def reuses_a_wrong_value(metrics, captures):
    shelf = MemoryShelf()
    return any(measured(metrics, each, shelf) != measured(metrics, each) for each in mutations(*captures))


def test_reused_values_equal_fresh_ones_whichever_part_changes(captures):
    shelf, metrics = MemoryShelf(), select_metrics()
    for capture in mutations(*captures):
        assert measured(metrics, capture, shelf) == measured(metrics, capture, shelf) == measured(metrics, capture)


@pytest.mark.parametrize("captures", ["served"], indirect=True)
@pytest.mark.parametrize("left_out", range(3), ids=["url", "charset", "body"])
def test_the_mutations_catch_a_key_that_lacks_a_part(captures, left_out):
    def wrong_key(page):
        return [part for index, part in enumerate(page.markup_inputs) if index != left_out]

    def served_view(page):
        return page.url, page.served.title

    assert reuses_a_wrong_value([replace(find_metric("page"), measure=served_view, depends_on=wrong_key)], captures)


def fields_read(work, capture):
    """Names the fields of the capture, and the gathered parts and probes, that `work(page)` looks at."""
    read = set()

    class Noting(dict):
        def get(self, name, default=None):
            read.add(name)
            return super().get(name, default)

    def note(instance, name):
        read.add(f"{type(instance).__name__}.{name}")
        return object.__getattribute__(instance, name)

    rendering = capture.rendering and replace(capture.rendering, probes=Noting(capture.rendering.probes))
    watched = Page(replace(capture, rendering=rendering, parts=Noting(capture.parts)))
    with pytest.MonkeyPatch.context() as patch:
        for kind in (Capture, Response, Rendering):
            patch.setattr(kind, "__getattribute__", note)
        work(watched)
    return read


def reused_metrics(capture):
    return [each for each in select_metrics() if each.depends_on and (capture.rendering or not each.needs_browser)]


def test_a_metric_reads_no_field_that_its_key_does_not(captures):
    for capture in captures:
        for metric in reused_metrics(capture):
            read = fields_read(metric.measure, capture)
            assert read
            assert read <= fields_read(metric.depends_on, capture), metric.name
            assert set(metric.reference_data) <= {"fingerprints"}, "Add the new kind to `depends_on`, and test it here"


def test_an_unchanged_page_is_not_measured_again_though_its_headers_differ(captures):
    metrics = reused_metrics(captures[0])
    response = captures[0].response
    headers = type(response.headers)((*response.headers, ("date", "Tue, 05 Jan 2027 08:00:00 GMT")))
    later = replace(captures[0], response=replace(response, headers=headers, timings=captures[1].response.timings))
    shelf = MemoryShelf()
    values = measured(metrics, captures[0], shelf)
    assert measured([replace(metric, measure=lambda _: "again") for metric in metrics], later, shelf) == values


def test_another_version_or_a_metric_that_names_no_inputs_is_measured_afresh():
    shelf, capture, html = MemoryShelf(), page("<p>").capture, find_metric("html")
    measured([html], capture, shelf)
    for changed in ({"version": html.version + 1}, {"name": "other"}, {"depends_on": None}):
        assert "'new'" in measured([replace(html, measure=lambda _: "new", **changed)], capture, shelf)[0]


@pytest.mark.parametrize("pattern", ["metrics/technologies/rules/*/*.toml", "page/css/*.py", "model/*.py"])
def test_a_changed_rule_or_line_of_code_changes_every_key(pattern, tmp_path, monkeypatch):
    library = shutil.copytree(reuse._LIBRARY, tmp_path / "sitegauge", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(reuse, "code_digest", reuse.code_digest.__wrapped__)
    results = ReusedResults(MemoryShelf(), Secrets())
    results("name", tuple, lambda: "old")
    monkeypatch.setattr(reuse, "_LIBRARY", library)
    assert results("name", tuple, lambda: "new") == "old"
    with min(library.glob(pattern)).open("a") as file:
        file.write("\n")
    assert results("name", tuple, lambda: "new") == "new"


def test_an_upgraded_library_changes_every_key(tmp_path, monkeypatch):
    before = reuse.code_digest.__wrapped__()
    (tmp_path / "turbohtml-99.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert reuse.code_digest.__wrapped__() != before


def test_a_damaged_or_foreign_result_is_only_a_miss(tmp_path):
    shelf = MemoryShelf()
    results = ReusedResults(shelf, Secrets())
    results("other", tuple, lambda: "another's")
    results("name", tuple, lambda: "kept " * 20)
    (_, foreign), (key, intact) = shelf.items()

    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    flipped = [intact[:at] + bytes([intact[at] ^ 16]) + intact[at + 1 :] for at in range(len(intact))]
    for damaged in (b"", intact[:-3], foreign, zlib.compress(pickle.dumps((key, MakesAFolder()))), *flipped):
        shelf[key] = damaged
        assert results("name", tuple, lambda: "kept " * 20) == "kept " * 20
    assert not (tmp_path / "made").exists()


def test_each_caller_gets_a_copy_of_its_own():
    results = ReusedResults(MemoryShelf(), Secrets())
    for _ in range(3):
        found = results("name", tuple, list)
        assert found == []
        found.append("changed")


def test_threads_that_want_one_result_work_it_out_once():
    results, calls, together = ReusedResults(MemoryShelf(), Secrets()), [], threading.Barrier(8)

    def ask(_):
        together.wait()
        return results("name", tuple, lambda: calls.append(zlib.compress(os.urandom(1 << 20))))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert len(calls) == 1


def without_timings(report):
    """Returns the outcomes but for `headers`, whose value tells how long the load took."""
    return {name: outcome.to_dict() for name, outcome in report.metrics.items() if name != "headers"}


def scan(url, shelf, **options):
    settings = Settings.from_environment()
    return Scanner(select_metrics(), settings, browser=False, trusts_target=True, shelf=shelf, **options).scan(url)


@pytest.mark.parametrize("place", ["title", "encoded title", "sheet", "style attribute"])
def test_no_secret_reaches_the_shelf_or_another_site(place, serve):
    secret = "Zq8vK3mW7pL2xN9rT4bY"
    title = {"title": secret, "encoded title": "".join(f"&#{ord(each)};" for each in secret)}.get(place, "Shop")
    font = {place: f"font-family: {secret}"}
    html = f'<title>{title}</title><link rel=stylesheet href=/a.css><p style="{font.get("style attribute")}">'
    routes = {"/": Reply(html, headers={"Set-Cookie": f"session={secret}"}), "/public": html}
    site = serve({**routes, "/a.css": f"{PADDING} p {{ {font.get('sheet')} }}"})
    shelf = MemoryShelf()
    assert secret not in str(scan(site.url(), shelf).to_dict())
    assert secret.lower() not in shelf.text().lower()
    # Where the same text is no secret, it is not masked. Nor does that unmask it for the first site.
    assert without_timings(scan(site.url("/public"), shelf)) == without_timings(scan(site.url("/public"), None))
    assert secret not in str(scan(site.url(), shelf).to_dict())


def test_nothing_of_a_signed_in_page_is_kept(serve):
    shelf, site = MemoryShelf(), serve({"/": "<title>Salaries</title>"})
    assert scan(site.url(), shelf, sign_in=SignIn({site.url(""): "anna:Zq8vK3mW7pL2"})).ok
    assert not shelf
    scan(site.url(), shelf)
    assert "Salaries" in shelf.text()


def test_other_rules_give_other_technologies(tmp_path):
    shelf, technologies = MemoryShelf(), [find_metric("technologies")]
    (tmp_path / "mine").mkdir()
    for name in ("Acme", "Bolt"):  # The pack keeps its name, its version and its number of rules.
        (tmp_path / "mine" / "rules.json").write_text(json.dumps({name: {"cats": [1], "scripts": "acmeBoltStart\\("}}))
        built = page(scripts={"https://example.com/a.js": PADDING + "acmeBoltStart()"}, packs=(tmp_path / "mine",))
        values = measured(technologies, built.capture, shelf, built.reference_data)
        assert values == measured(technologies, built.capture, None, built.reference_data)
        assert name in values[0]


def test_a_sheet_or_script_that_another_site_had_is_not_read_again(monkeypatch):
    def site(host):
        scripts = {f"https://{host}/jquery.js": FIRST["/jquery.js"]}
        built = page(f"<title>{host}</title>", url=f"https://{host}/", css=[FIRST["/a.css"], host], scripts=scripts)
        return replace(built.capture, sheets=tuple(replace(s, url=f"https://{host}/") for s in built.capture.sheets))

    shelf, metrics = MemoryShelf(), select_metrics("css,css-colors,technologies")
    measured(metrics, site("one.example"), shelf)
    fresh, read, read_sheet = measured(metrics, site("two.example")), [], styles.read_sheet
    monkeypatch.setattr(styles, "read_sheet", lambda text: read.append(text) or read_sheet(text))
    monkeypatch.setattr(Code, "text", None)
    assert (measured(metrics, site("two.example"), shelf), read) == (fresh, ["two.example"])
    assert "jQuery" in fresh[0]
