"""The metrics `resources` and `outside-links` and their rules, on real pages in a real browser."""

import base64
import hashlib
import io
from dataclasses import replace
from pathlib import Path
from threading import Event

import pytest
from PIL import Image

import sitegauge
from sitegauge.metrics import find_metric, select_metrics
from sitegauge.model.rule import EarlierDay
from sitegauge.model.settings import Settings
from sitegauge.page.page import Page
from sitegauge.scanning.findings import Past, judge
from sitegauge.scanning.measure import measure
from sitegauge.scanning.scanner import Scanner
from tests.sites.server import Reply, redirect

DOCTYPE = "<!doctype html><title>Shop</title><h1>Shop</h1>"


@pytest.fixture(autouse=True)
def allow_other_sites(isolated_settings, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2,127.0.0.3")


def load(site, metric="resources", browser=True):
    scanner = Scanner(select_metrics(metric), Settings.from_environment(), browser=browser, trusts_target=True)
    report, page = scanner.scan_with_page(site.url())
    assert report.metrics[metric].status == "ok", report.metrics[metric].error
    return report, page


def value_of(site, metric="resources", browser=True):
    return load(site, metric, browser)[0].metrics[metric].value


def missed(value):
    return {each["url"].rpartition("/")[2]: each["reason"] for each in value["failed"] if each["is_missed"]}


def without_parts(page, metric):
    """Measures the capture as it would have been stored before there were gatherers."""
    return measure(find_metric(metric), Page(replace(page.capture, parts={}))).value


def picture():
    Image.new("RGB", (20, 20)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Days:
    """Judges one report after another, as the history does."""

    def __init__(self, metric):
        self.metric, self.days, self.open = find_metric(metric), [], []

    def add(self, report):
        judgement = judge(report, Past(lambda _: self.days, self.open))
        self.open = judgement.findings + [each for each in self.open if each.rule not in judgement.rules]
        outcome = report.metrics[self.metric.name]
        summary = self.metric.summarize(outcome.value)
        self.days.insert(0, EarlierDay("", summary, lambda: outcome.value, outcome.is_partial))
        return [(each.rule, each.subject, each.severity) for each in self.open]


@pytest.mark.parametrize("browser", [False, True])
@pytest.mark.parametrize("answer", [None, 503, 404])
def test_the_files_of_a_dead_host_are_one_finding(serve, browser, answer):
    cdn = serve({"*": Reply("No", answer or 200)}, host="127.0.0.2")
    first, second = cdn.url("/a.js"), cdn.url("/b.js")
    if not answer:
        cdn.__exit__()
    site, days = serve(), Days("resources")

    def open_with(*scripts):
        site.routes["/"] = DOCTYPE + "".join(f"<script src={url}></script>" for url in scripts)
        return [subject for rule, subject, _ in days.add(load(site, browser=browser)[0]) if rule == "failed-resource"]

    assert open_with(second) == [second]
    assert open_with(first, second) == ([first, second] if answer == 404 else [second])
    assert ("like 1 other file there" in days.open[0].message) == (answer != 404)


def test_each_way_of_failing_has_its_reason(serve):
    other = serve({"/lib.js": "1", "/cors.woff2": b"x"}, host="127.0.0.2")
    closed = serve({}, host="127.0.0.3")
    refusing = closed.url("/refused.js")
    closed.__exit__()
    wrong_hash = "sha256-" + base64.b64encode(hashlib.sha256(b"other").digest()).decode()
    page = f"""{DOCTYPE}<link rel=stylesheet href=/gone.css?ver=3><link rel=stylesheet href=/plain.css>
        <link rel=stylesheet href=/changed.css integrity={wrong_hash}><link rel=stylesheet href=/imports.css>
        <script src=/moved.js></script><script src=/changed.js integrity={wrong_hash}></script>
        <script src=/sniffed.js></script><script src=/page.js></script><script type=module src=/module.js></script>
        <script src={other.url("/lib.js")}></script><script src={refusing}></script><script src=/loop.js></script>
        <style>@font-face {{font-family: a; src: url(/gone.woff2)}} @font-face {{font-family: b; src: url(/bad.woff2)}}
        @font-face {{font-family: c; src: url({other.url("/cors.woff2")})}}</style>
        <p style="font-family:a">a<p style="font-family:b">b<p style="font-family:c">c
        <img src=/gone.png alt=Logo><img src=/soft.png alt="">
        <div style="height:50px;background:url(/back.png)"></div>"""
    policy = {"Content-Security-Policy": "script-src 'self' http://127.0.0.3:*"}
    site = serve(
        {
            "/": Reply(page, headers=policy),
            "/plain.css": Reply("p{}", type="text/plain"),
            "/changed.css": "p{}",
            "/imports.css": "@import 'imported.css';",
            "/moved.js": redirect("/nowhere.js"),
            "/loop.js": redirect("/loop.js"),
            "/changed.js": "1",
            "/sniffed.js": Reply("1", type="text/plain", headers={"X-Content-Type-Options": "nosniff"}),
            "/page.js": Reply("<!doctype html><p>App", type="text/html"),
            "/module.js": Reply("1", type="application/octet-stream"),
            "/bad.woff2": b"not a font",
            "/soft.png": Reply("<p>Not found", type="text/html"),
        }
    )
    report, captured = load(site)
    assert missed(report.metrics["resources"].value) == {
        **dict.fromkeys(["gone.css?ver=3", "imported.css", "moved.js", "gone.woff2", "gone.png", "back.png"], "status"),
        **dict.fromkeys(["plain.css", "sniffed.js", "page.js", "module.js"], "type"),
        **dict.fromkeys(["changed.css", "changed.js"], "integrity"),
        "lib.js": "csp",
        "refused.js": "connection",
        "loop.js": "redirect_loop",
        "bad.woff2": "not_a_font",
        "cors.woff2": "cors",
        "soft.png": "not_an_image",
    }
    findings = {each.subject: each for each in report.findings}
    assert {each.rule for each in report.findings} == {"failed-resource"}
    assert findings[site.url("/gone.css")].message == f"The style sheet {site.url('/gone.css')} answers 404"
    assert (findings[site.url("/gone.css")].severity, findings[site.url("/gone.png")].severity) == ("error", "warning")
    assert missed(without_parts(captured, "resources")).keys() >= {"gone.css?ver=3", "page.js", "lib.js", "gone.png"}
    assert missed(value_of(site, browser=False)).keys() >= {"gone.css?ver=3", "plain.css", "page.js", "refused.js"}


def test_failures_that_no_visitor_misses(serve):
    guarded = serve({"/a.js": "window.a = 1"}, host="127.0.0.4")
    advert = """for (const [tag, name] of [['script', 'ad.js'], ['img', 'ad.png']]) document.body.append(
        Object.assign(document.createElement(tag), {src: new URL(name, document.currentScript.src), alt: 'Ad'}));
        null.x"""
    other = serve({"/ads.js": advert, "/frame": "<script src=/framed.js></script>"}, host="127.0.0.2")
    font = min(Path("/usr/share/fonts").rglob("*.ttf")).read_bytes()
    page = f"""{DOCTYPE}<link rel=icon href=/icon.png><link rel=preload as=script href=/unused.js>
        <img src=/pixel.gif width=1 height=1><img src=/hidden.png alt=a style=display:none>
        <img src=/first.png alt=a onerror="src='/second.png'"><iframe src={other.url("/frame")}></iframe>
        <style>@font-face {{font-family: a; src: url(/a.woff2), url(/a.ttf)}} h1 {{font-family: a}}</style>
        <script src={other.url("/ads.js")}></script><script src={guarded.url("/a.js")}></script><script>a.b</script>
        <script src={other.url("/jquery.js")}></script><script src=/limited.js></script>
        <script>window.jQuery || document.write('<script src=/js/jquery.js><\\/script>')</script>
        <script>new Image().src = '/beacon.gif'; fetch('/api'); const late = Promise.reject(new Error('handled'));
        setTimeout(() => late.catch(() => 0), 50); try {{ null.x }} catch (error) {{ console.error(error) }}</script>"""
    routes = {"/second.png": picture(), "/a.ttf": font, "/js/jquery.js": "1", "/limited.js": Reply(status=429)}
    report, _ = load(serve({"/": page, **routes}))
    value = report.metrics["resources"].value
    assert report.findings == []
    assert {each["url"].rpartition("/")[2] for each in value["failed"] if not each["is_own"]} == {
        "ad.js",
        "ad.png",
        "framed.js",
    }
    assert len(value["failed"]) >= 13
    assert not guarded.requests


def test_own_weight_is_apart_from_what_third_parties_bring_in(serve):
    def adding(url):
        return f"document.head.append(Object.assign(document.createElement('script'), {{src: '{url}'}}));"

    third = serve({"/ad.js": "/*" + "x" * 50_000 + "*/", "/back.png": picture()}, host="127.0.0.3")
    tags = f"window.fire = () => {{ {adding(third.url('/ad.js'))} new Image().src = '{third.url('/back.png?ad')}' }}"
    sheet = f"h1 {{background: url({third.url('/back.png')})}}"
    other = serve({"/tags.js": tags, "/lib.js": "/*" + "x" * 20_000 + "*/", "/a.css": sheet}, host="127.0.0.2")
    page = f"""{DOCTYPE}<link rel=stylesheet href={other.url("/a.css")}><script src={other.url("/tags.js")}></script>
        <script>fire(); {adding(other.url("/lib.js"))}</script>"""
    value = value_of(serve({"/": page}))
    assert list(value["script_hosts"]) == ["127.0.0.2"]
    assert 20_000 < value["own_bytes"]["script"] < 22_000
    assert 50_000 < value["brought_in_bytes"]["script"] < 51_000
    assert value["own_bytes"]["image"] == value["brought_in_bytes"]["image"] > 0


def test_script_errors_have_a_message_and_a_place(serve):
    page = f"""{DOCTYPE}<script src=/app.js?v=1></script><script src=/syntax.js></script>
<script>Promise.reject(new RangeError('at /pay?token=abcdef123456'))</script>
<script>throw 'a text'\n//# sourceURL=theme-js-after</script><script>setTimeout(() => missing())</script>
<iframe srcdoc="<script>framed()</script>"></iframe>"""
    site = serve({"/": page, "/app.js": "\n\nnull.x", "/syntax.js": "let = = 1"})
    report, _ = load(site)
    errors = report.metrics["resources"].value["errors"]
    assert {(each["message"], each["url"].removeprefix(site.url(""))) for each in errors} == {
        ("TypeError: Cannot read properties of null (reading 'x')", "/app.js?v=1"),
        ("SyntaxError: Unexpected token '='", "/syntax.js"),
        ("RangeError: at /pay?token=[redacted]", "/"),
        ("a text", "/"),
        ("ReferenceError: missing is not defined", "/"),
    }
    assert errors[0]["line"] == 3
    assert [(each.rule, each.severity) for each in report.findings] == [("script-error", "warning")] * 5


def test_an_error_is_folded_beneath_the_script_that_failed(serve):
    page = f"{DOCTYPE}<script src=/jquery.js></script><script>jQuery()</script><script>throw Error('Other')</script>"
    failed, thrown = load(serve({"/": page}))[0].findings
    assert failed.message.endswith("answers 404, which leads to 1 script error: ReferenceError: jQuery is not defined")
    assert thrown.subject == "Error: Other in /"


def test_the_life_of_errors_and_script_hosts(serve):
    other = serve({"/x.js": "1"}, host="127.0.0.2")
    site, days = serve({"/app.0a1b2c3d.js": "old()", "/app.9f8e7d6c.js": "\nold()"}), Days("resources")

    def day(markup, bundle="0a1b2c3d"):
        site.routes["/"] = f"{DOCTYPE}<script src=/app.{bundle}.js></script>{markup}"
        return days.add(load(site)[0])

    old = ("script-error", "ReferenceError: old is not defined in /app.*.js", "warning")
    new, host = ("script-error", "Error: at * in /", "error"), ("new-script-host", "127.0.0.2", "warning")
    injected, throwing = (
        f"<script src={other.url('/x.js')}></script>",
        "<script>throw Error('at ' + Date.now())</script>",
    )
    assert day("") == [old]
    assert day(injected + throwing) == day(injected + throwing, "9f8e7d6c") == [new, host, old]
    assert day("") == [old]
    assert day(injected) == [host, old]


def test_a_script_that_the_site_always_had_is_not_new_when_it_is_put_back(serve):
    other, site, days = serve({"/tag.js": "1"}, host="127.0.0.2"), serve(), Days("resources")
    tag = f"<script src={other.url('/tag.js')}></script>"
    for markup in (tag, "", "", tag):
        site.routes["/"] = DOCTYPE + markup
        assert days.add(load(site, browser=False)[0]) == []


def test_nothing_is_new_after_days_that_could_not_have_shown_it(serve):
    other = serve({"/x.js": "1"}, host="127.0.0.2")
    script = f"document.head.append(Object.assign(document.createElement('script'), {{src: '{other.url('/x.js')}'}}))"
    report, page = load(serve({"/": f"{DOCTYPE}<script>{script}; null.x</script>"}))
    replayed = replace(report.metrics["resources"], value=without_parts(page, "resources"))
    days = Days("resources")
    assert days.add(replace(report, metrics={"resources": replayed})) == []
    assert [(rule, severity) for rule, _, severity in days.add(report)] == [("script-error", "warning")]


def test_floods_give_bounded_lists(serve):
    script = """for (let n = 0; n < 3000; n++) reportError(new Error(`${n} ${'x'.repeat(1000)}`));
        for (let n = 0; n < 150; n++) fetch(`/missing/${n}`)"""
    value = value_of(serve({"/": f"{DOCTYPE}<script>{script}</script>"}))
    assert (len(value["errors"]), value["has_all_errors"], len(value["errors"][0]["message"])) == (100, False, 300)
    assert (len(value["failed"]), value["failed_left_out"]) == (100, 50)

    links = "".join(f"<a href=//spam{number}.example>a</a>" for number in range(10_000))
    site = serve({"/": f"{DOCTYPE}<div hidden>{links}</div>"})
    for browser in (True, False):
        value = value_of(site, "outside-links", browser)
        assert (len(value["domains"]), len(value["hidden"]), value["is_complete"]) == (1000, 100, False)


INLINE_HIDING = {
    "display": "<div style='display:none'>{}</div>",
    "attribute": "<p hidden>{}</p>",
    "visibility": "<div style='visibility:hidden'>{}</div>",
    "left": "<div style='position:absolute;left:-9999px'>{}</div>",
    "top": "<div style='position:fixed;top:-5000px'>{}</div>",
    "indent": "<div style='text-indent:-9999px'>{}</div>",
    "height": "<div style='overflow:hidden;height:1px'>{}</div>",
    "clip": "<div style='position:absolute;clip:rect(0,0,0,0)'>{}</div>",
    "font": "<div style='font-size:1px'>{}</div>",
    "in-navigation": "<nav><p style='display:none'>{}</p></nav>",
}
OTHER_HIDING = {
    "class": "<style>.x {{display:none}}</style><div class=x>{}</div>",
    "colour": "<style>.y a {{color:#fefefe}}</style><div class=y>{}</div>",
    "dark": "<style>.z a {{color:#111}}</style><div class=z style=background:#111><p>{}</div>",
    "opacity": "<div style=opacity:0>{}</div>",
    "scale": "<div style=transform:scale(0)>{}</div>",
    "path": "<div style=clip-path:inset(100%)>{}</div>",
    "right": "<div style=position:absolute;left:9999px>{}</div>",
}
NOT_HIDDEN = {
    "plain": "<p>{}",
    "twice": "<p hidden>{0}</p><p>{0}",
    "menu": "<style>li ul {{display:none}}</style><nav><ul><li>More<ul><li>{}</ul></ul></nav>",
    "tab": "<div role=tabpanel hidden>{}</div>",
    "details": "<details><summary>More</summary>{}</details>",
    "dialog": "<dialog>{}</dialog>",
    "slide": "<div class=carousel-item style=display:none>{}</div>",
    "fading": "<div style='opacity:0;transition:opacity 1s'>{}</div>",
    "scrolled": "<div style='overflow:auto;white-space:nowrap'><span style=margin-left:5000px>{}</span></div>",
    "below": "<div style=margin-top:9000px>{}</div>",
    "icon": "<style>.i a {{font-size:0}} .i a::before {{content:'f';font-size:16px}}</style><p class=i>{}",
    "hero": """<style>.h a {{color:#fff;position:relative}}</style><div class=h style=position:relative>
        <div style=position:absolute;inset:0;background:navy></div><p>{}</div>""",
}


def links_page(*groups):
    cases = {name: markup for group in groups for name, markup in group.items()}
    return DOCTYPE + "".join(each.format(f"<a href=https://{name}.example/>Pills</a>") for name, each in cases.items())


def hidden_names(value):
    return {link["domain"].removesuffix(".example") for link in value["hidden"]}


def test_which_links_are_hidden(serve):
    site = serve({"/": links_page(INLINE_HIDING, OTHER_HIDING, NOT_HIDDEN)})
    report, page = load(site, "outside-links")
    assert hidden_names(report.metrics["outside-links"].value) == {*INLINE_HIDING, *OTHER_HIDING}
    assert hidden_names(value_of(site, "outside-links", browser=False)) == set(INLINE_HIDING)
    assert hidden_names(without_parts(page, "outside-links")) == set(INLINE_HIDING)
    assert report.findings == []


def test_only_new_hidden_links_are_findings(serve):
    site, days = serve(), Days("outside-links")

    def day(**cases):
        site.routes["/"] = links_page({"always": "<p hidden>{}</p>"}, cases)
        return days.add(load(site, "outside-links", browser=False)[0])

    spam = [("hidden-links", "spam.example", "warning")]
    assert day(partner="{}") == day(partner="<p hidden>{}</p>", friend="{}") == []
    assert day(spam="<p hidden>{}</p>") == day(spam="<p hidden>{}</p>") == spam
    assert day() == []
    assert day(spam="<p hidden>{}</p>") == spam


@pytest.mark.parametrize(
    ("history", "is_gone"),
    [
        ("TTT-", True),
        ("TTT---", True),
        ("TTTp-", True),
        ("TTP-", True),
        ("TT-", False),
        ("TT-T-", False),
        ("TTTp", False),
        ("TTT-p", True),
        ("TTT-T", False),
        ("TTT-P", False),
        ("TTTr", False),
    ],
)
def test_a_tag_is_gone_after_three_days(serve, history, is_gone):
    """A capital is a day with the tag. P and p are partial loads, and on r the fingerprints changed."""
    report, _ = load(serve({"/": DOCTYPE}), "technologies", browser=False)
    outcome, days = report.metrics["technologies"], Days("technologies")
    tag = {"name": "Matomo", "version": "5.1", "categories": ["Analytics"], "copies": []}
    library = {"name": "jQuery", "version": None, "categories": ["JavaScript libraries"], "copies": []}
    for letter in history:
        value = {"technologies": [tag, library] * letter.isupper(), "packs": [] if letter == "r" else ["built-in"]}
        today = replace(outcome, value=value, incomplete=("A script failed",) * (letter in "Pp"))
        found = days.add(replace(report, metrics={"technologies": today}))
    assert found == [("tag-gone", "Matomo", "warning")] * is_gone


@pytest.mark.parametrize(("images", "found"), [(20, []), (5, ["down"])])
def test_a_browser_that_falls_behind_a_flood_of_images_is_not_the_site_s_fault(serve, monkeypatch, images, found):
    """The loop stands for a thread that is too busy to answer."""
    monkeypatch.setattr("sitegauge.capture.browser.traffic._FLOOD_OF_IMAGES", 10)
    markup = "".join(f"<img src=/{number}.png>" for number in range(images))
    site = serve({"/": f"{DOCTYPE}{markup}<script src=/loop.js></script>", "/loop.js": "for (;;);"})
    assert [each.rule for each in sitegauge.scan(site.url(), "network", timeout=12).findings] == found


def test_a_page_with_too_many_requests_in_its_markup_is_not_down(serve, monkeypatch):
    monkeypatch.setattr("sitegauge.capture.browser.traffic.MAX_REQUESTS", 10)
    site = serve()

    def markup():
        yield (DOCTYPE + "".join(f"<img src=/{number}.png alt=Photo>" for number in range(20))).encode()
        all_were_asked_for.wait(20)
        yield b"<p>The end"

    def missing(_):
        if len(site.requests) > 20:
            all_were_asked_for.set()

    all_were_asked_for = Event()
    site.routes |= {"/": lambda _: Reply(markup()), "*": missing}
    report, _ = load(site)
    assert {each.rule for each in report.findings} == {"failed-resource"}
    assert not report.metrics["resources"].value["is_finished"]
