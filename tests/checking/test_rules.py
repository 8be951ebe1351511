"""The rules file, the report and its comparison, and checkers of one's own."""

import csv
import gzip
import json

import pytest

import sitegauge
from sitegauge import Finding
from sitegauge.page.robots import MAX_ROBOTS_BYTES
from tests.sites.pages import html, links
from tests.sites.server import Reply, redirect


def test_status_code(serve, found):
    routes = {"/old": html(), "/help": redirect("/"), "/offer-1": Reply("", 410), "/moved": redirect("/", 301)}
    exceptions = {"/old": 301, "/help": [301, 302], r"/offer-\d+": {"regexp": True, "code": [301, 410]}}
    site = serve({"/": links(*routes, "/gone"), **routes})
    assert found(site, rules={"statusCode": {"exceptions": exceptions}}) == [
        ("status-code", path) for path in ("/gone", "/moved", "/old")
    ]


def test_canonical_takes_the_first_entry_that_matches(serve, found):
    routes = {
        "/item-1": html("<link rel=canonical href=/item-1>"),
        "/item-2": html("<link rel=canonical href=/item-1>"),
        "/item-3": html(),
        "/item-4": Reply(html(), headers={"Link": '</item-4>; rel="canonical"'}),
    }
    entries = [
        {"url": r"(http://[^/]+)/item-(?<number>\d+)(x)?", "expected": "($1)/item-($2)($3)"},
        {"url": "item", "expected": "never"},
    ]
    site = serve({"/": links(*routes, "/item-1?ref=x"), **routes})
    expected = [("canonical", "/item-2"), ("canonical", "/item-3"), ("unused-rule", "/")]
    assert found(site, rules={"canonical": entries}) == expected


@pytest.mark.parametrize(("languages", "passes"), [("en DE", True), ("en", False), ("en de fr", False)])
def test_hreflang_wants_exactly_these(serve, found, languages, passes):
    site = serve({"/": html("".join(f"<link rel=alternate hreflang={name} href=/>" for name in languages.split()))})
    rules = {"hreflang": [{"url": "(.*)", "expected": {"en": "($1)", "de": "($1)"}}]}
    assert found(site, rules=rules) == ([] if passes else [("hreflang", "/")])


def test_content_reads_the_tree_that_a_browser_builds(serve):
    site = serve({"/": html("<h1 @click=x>One</h1>\n<h1>Two</h1><table><tr><td>a<o:p>b</table>")})
    expected = {"//h1/text()": "^One Two$", "//tbody//td": "^ab$", "count(//h1)": "^2$", "//h1[2]": "Three"}
    [finding] = sitegauge.check(site.url(), rules={"content": [{"url": "/", "expected": expected}]}).findings
    assert finding.message == "Expected //h1[2] to match Three, found 'Two'"


def test_content_takes_an_accent_in_either_form(serve, found):
    site = serve({"/": html("<h1>Caf&#xe9;</h1><h2>Cafe&#x301;</h2>")})
    expected = {"//h1": "^Cafe\u0301$", "//h2": "^Caf\xe9$"}
    assert found(site, rules={"content": [{"url": "/", "expected": expected}]}) == []


@pytest.mark.parametrize(
    ("limit", "passes"),
    [({"maxDataSize": 5000}, True), ({"minDataSize": 5000}, False), ({"maxUncompressedDataSize": 299_999}, False)],
)
def test_data_size(serve, found, limit, passes):
    script = Reply(gzip.compress(b";" * 300_000), headers={"Content-Encoding": "gzip"})
    site = serve({"/": html("<script src=/assets/a.js></script>"), "/assets/a.js": script})
    rules = {"dataSize": [{"condition": {"content-type": "javascript", "path": "/assets/"}, **limit}]}
    assert found(site, rules=rules) == ([] if passes else [("data-size", "/assets/a.js")])


@pytest.mark.parametrize(
    ("content", "header", "passes"),
    [
        ("", "", True),
        ("max-image-preview: none", "otherbot: noindex", True),
        ("NOINDEX", "", False),
        ("none", "", False),
        ("index, nofollow", "", False),
        ("", "noindex", False),
    ],
)
def test_meta_robots(serve, found, content, header, passes):
    site = serve({"/": Reply(html(f'<meta name=ROBOTS content="{content}">'), headers={"X-Robots-Tag": header})})
    rules = {"metaRobots": [{"path": "^/$", "index": True, "follow": True}]}
    assert found(site, rules=rules) == ([] if passes else [("meta-robots", "/")])


def test_robots_txt(serve, found):
    robots = "User-agent: googlebot\nDisallow: /cart"
    site = serve({"/": links("cart", "account/"), "/cart": html(), "/account/": html(), "/robots.txt": robots})
    rules = {"robotsTxt": {"userAgent": "Googlebot", "notAllowed": ["/cart", "/account/"]}}
    assert found(site, rules=rules) == [("robots-txt", "/account/")]


@pytest.mark.parametrize(
    ("robots", "is_sound"),
    [
        ("User-agent: *\nDisallow: /cart".encode("utf-8-sig"), True),
        ("User-agent: *\nDisallow: /cart # café".encode("cp1252"), True),
        ("User-agent: *\nDisallow: /cart\nDisallow: /café".encode("cp1252"), False),
        ("User-agent: *\nDisallow: /cart".encode("utf-16"), False),
        ("User-agent: *\nDisallow: /cart\n".ljust(MAX_ROBOTS_BYTES - 12, "#") + "\nDisallow: /private", False),
    ],
    ids=range(5),
)
def test_robots_txt_is_obeyed_however_it_was_saved(serve, found, robots, is_sound):
    site = serve({"/": links("cart"), "/robots.txt": robots})
    assert found(site) == [*([] if is_sound else [("invalid-robots-txt", "/robots.txt")]), ("unverified", "/cart")]


def test_skipped_urls_are_not_fetched(serve):
    site = serve({"/": links("calendar/1")})
    [finding] = sitegauge.check(site.url(), rules={"skipUrls": ["/calendar/", "/typo/"]}).findings
    assert finding.message == "skipUrls, entry 2 (/typo/) applied to nothing"
    assert "/calendar/1" not in site.paths


def test_max_page_count(serve):
    site = serve({"/": links("a", "b"), "/a": html(), "/b": html()})
    assert sitegauge.check(site.url(), rules={"maxPageCount": 3}).ok
    result = sitegauge.check(site.url(), rules={"maxPageCount": 2})
    assert (result.complete, result.pages, [found.rule for found in result.findings]) == (False, 2, ["max-page-count"])


WRONG = {
    "canonicals: []": "unknown key 'canonicals'. Did you mean canonical?",
    "canonical: {url: a}": "canonical: must be a list",
    "canonical: [{url: a, expected: b}, {url: '(', expected: b}]": "canonical, entry 2, url: '(' is not a valid",
    "canonical: [{url: a, expected: ($1)}]": "entry 1, expected: uses ($1), but the url pattern has no such group",
    "hreflang: [{url: a}]": "hreflang, entry 1: lacks the key expected",
    "content: [{url: a, expected: {'//h1[': a}}]": "content, entry 1, expected, //h1[: is not valid XPath",
    "statusCode: {exceptions: {/a: ok}}": "statusCode, exceptions, /a: must be a whole number from 100 to 599",
    "statusCode: {exceptions: {a: 301}}": "must be a path",
    "metaRobots: [{path: a, index: 'no'}]": "metaRobots, entry 1, index: must be true or false",
    "dataSize: [{minDataSize: 2, maxDataSize: 1}]": "minDataSize is more than maxDataSize",
    "snapshot: {missingUrlCountThreshold: 10}": "must be a share from 0 to 1",
    "snapshot: {mandatoryElement: {selector: '[', hysteresis: 1}}": "selector: is neither a valid CSS selector",
    "maxPageCount: true": "maxPageCount: must be a whole number",
    "skipUrls: [a]\nskipUrls: [b]": "Line 2: the key skipUrls is given twice",
    '{"skipUrls": [], "skipUrls": []}': "given twice",
    "a: [\nb: }": "Line 2 is neither valid JSON nor valid YAML",
    "statusCode:\n  code: 200\n  exceptions:\xa0{}\nskipUrls: []": "Line 3 is neither",
    "statusCode:\n\tcode: 200": r"in '\tcode: 200'",
    "\xa0skipUrls: []": r"unknown key '\xa0skipUrls'",
    '{\n// old\n"skipUrls": []}': "line 2: JSON has no comments",
    "": "must be keys with values, but is empty",
    "[" * 5000: "nests too deeply",
}


@pytest.mark.parametrize(("text", "cause"), WRONG.items(), ids=range(len(WRONG)))
def test_a_wrong_rules_file_is_named_before_any_request(serve, cli, tmp_path, text, cause):
    site = serve({"/": html()})
    (tmp_path / "rules.yaml").write_text(text)
    ran = cli("check", site.url(), "--rules", "rules.yaml")
    assert (ran.exit_code, site.paths) == (2, [])
    assert ran.stderr.startswith("Error: rules.yaml: ")
    assert cause in ran.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rules_file_as_editors_save_it(serve, found, tmp_path, encoding):
    site = serve({"/": html("<link rel=alternate hreflang=no href=/>")})
    as_json = json.dumps({"hreflang": [{"url": "/", "expected": {"no": "/"}}]}, indent="\t")
    for text in ("hreflang:\r\n  - {url: /, expected: {no: /}}", as_json):
        (tmp_path / "rules").write_text(text, encoding)
        assert found(site, rules="rules") == []


@pytest.fixture
def shop(serve):
    items = {f"/item-{n}": html("<p class=card>" * n, f"=Item {n}") for n in range(1, 5)}
    return serve({"/": links(*items, title="Shop"), **items})


def test_the_report_has_a_row_for_each_url_and_no_formula(shop, cli, tmp_path):
    assert cli("check", shop.url(), "--report", "out/report.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "out/report.csv").read_text().splitlines()))
    assert [row["title"] for row in rows] == ["Shop", *(f"'=Item {n}" for n in range(1, 5))]
    assert rows[0].keys() >= {"url", "code", "__requestLatency", "__downloadTime", "__requestTime", "__actualDataSize"}
    assert cli("check", shop.url(), "--previous", "out/report.csv").exit_code == 0


def test_a_change_since_the_previous_report_is_an_error(shop, found, tmp_path):
    sitegauge.save_report(sitegauge.check(shop.url()).report, "before.csv")
    saved = tmp_path / "before.csv"
    saved.write_text(
        "Last night\n\n" + saved.read_text().replace(",", ";").replace("url;code", "URL;Code"), "utf-8-sig"
    )
    shop.routes |= {"/item-1": html("<meta name=robots content=noindex>", "=Item 1"), "/item-2": html("", "New")}
    assert found(shop, previous=saved) == [("snapshot", "/item-1"), ("snapshot", "/item-2")]
    assert found(shop, previous=saved, rules={"snapshot": {"ignoreColumns": ["title"], "ignoreUrls": ["-1"]}}) == []


@pytest.mark.parametrize("title", ["a\ufffdb", "\u200bx", "'=x", "x" * 200_000], ids=range(4))
def test_any_title_agrees_with_its_own_report(serve, found, title):
    site = serve({"/": Reply(html("", title), type="text/html; charset=utf-8")})
    sitegauge.save_report(sitegauge.check(site.url()).report, "before.csv")
    assert found(site, previous="before.csv") == []


def test_urls_may_vanish_up_to_the_threshold(shop, found):
    before = sitegauge.check(shop.url()).report
    shop.routes["/"] = links("item-1", "item-2", "item-3", title="Shop")
    assert found(shop, previous=before) == [("snapshot", "/")]
    assert found(shop, previous=before, rules={"snapshot": {"missingUrlCountThreshold": 0.2}}) == []


@pytest.mark.parametrize("selector", [".card", '//p[@class="card"]'])
def test_a_page_with_few_items_may_flip_to_404(shop, found, selector):
    rules = {"snapshot": {"mandatoryElement": {"selector": selector, "hysteresis": 3}}}
    before = sitegauge.check(shop.url(), rules=rules).report
    shop.routes |= {"/item-2": None, "/item-3": None}
    assert found(shop, previous=before, rules=rules, built_in=False) == [("snapshot", "/item-3")]


def test_a_report_from_another_preview_is_compared_by_path(shop, serve, found):
    other = serve({**shop.routes, "/item-4": html()})
    assert found(other, previous=sitegauge.check(shop.url()).report) == [("snapshot", "/item-4")]


def test_an_incomplete_run_does_not_replace_the_previous_report(shop, cli, tmp_path):
    cli("check", shop.url(), "--report", "r.csv")
    before = (tmp_path / "r.csv").read_bytes()
    assert cli("check", shop.url(), "--report", "r.csv", "--previous", "r.csv", "--max-urls", 1).exit_code == 1
    assert (tmp_path / "r.csv").read_bytes() == before


class OneHeading:
    def analyse(self, item):
        return (item.url, item.texts("h1")) if item.is_page else None

    def check(self, analysis):
        url, headings = analysis
        if len(headings) != 1:
            yield Finding("one-heading", url, f"It has {len(headings)} <h1>")

    def columns(self, analysis):
        return {"h1": " ".join(analysis[1])}

    def finish(self, analyses, site):
        self.seen = (len(analyses), len(site.report.rows))


def test_a_checker_of_ones_own(serve):
    site, checker = serve({"/": html("<h1>Home</h1><a href=a>"), "/a": html()}), OneHeading()
    result = sitegauge.check(site.url(), checkers=[checker])
    assert result.findings == [Finding("one-heading", site.url("/a"), "It has 0 <h1>", "error", ((site.url(), 2),))]
    assert [row["h1"] for row in result.report.rows] == ["Home", ""]
    assert "h1" in result.report.columns
    assert checker.seen == (2, 2)
    assert "It has 0 <h1> (one-heading)" in sitegauge.format_findings(result.findings)


def test_a_checker_starts_first_and_may_stop_the_crawl(serve):
    site = serve({"/": links("a"), "/a": html()})

    class Impatient(sitegauge.Checker):
        def start(self, _):
            self.requests_before = len(site.paths)

        def should_stop(self, url):
            return url.endswith("/a")

    result = sitegauge.check(site.url(), checkers=[checker := Impatient()])
    assert (checker.requests_before, result.complete, "/a" in site.paths) == (0, False, False)
    with pytest.raises(sitegauge.UsageError, match="The hooks of a checker are"):
        sitegauge.check(site.url(), checkers=[object()])
