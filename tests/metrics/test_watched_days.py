"""What the feed says about weight, technologies, headers and wording over a site's days. Sites are model-written."""

import gzip
import random
from dataclasses import replace

import pytest

from sitegauge.history.changes import Feed
from sitegauge.history.days import History
from sitegauge.metrics import find_metric, select_metrics
from sitegauge.model.capture import NEEDS_PAGE, Gap, Need, Rendering, Request
from sitegauge.model.report import Report
from sitegauge.scanning.measure import measure
from tests.builders import URL, page
from tests.days import SITE, day
from tests.environment import current_settings, open_store

CSP = "Content-Security-Policy"
TAG = "https://tags.example/tag.js"
_TYPES = {
    "js": ("script", "text/javascript"),
    "css": ("stylesheet", "text/css"),
    "json": ("fetch", "application/json"),
    "png": ("image", "image/png"),
    "woff2": ("font", "font/woff2"),
}


def look(body="<p>Hello", *, files=None, ads=None, failed=(), gaps=(), rendered=True, compressed=False, **parts):
    """`files` gives the kB of what the markup loads, and `ads` of what a third party's tag loads, by address."""
    files = {url if "//" in url else URL + url: size for url, size in (files or {}).items()}
    html = f"<!doctype html><title>Shop</title>{body}" + "".join(f'<link href="{url}">' for url in files)
    size = len(gzip.compress(html.encode()) if compressed else html.encode())
    requests = [Request(URL, "GET", "document", 200, "text/html", size)]
    for url, kilobytes in (files | (ads or {})).items():
        kind, media_type = _TYPES[url.rpartition(".")[2]]
        requests.append(Request(url, "GET", kind, 200, media_type, round(kilobytes * 1000)))
    requests += [Request(url, "GET", "script", 503) for url in failed]
    built = page(html, rendering=Rendering(html, tuple(requests)) if rendered else None, **parts)
    built.capture = replace(
        built.capture,
        parts={"initiators": {"by_url": dict.fromkeys(ads or (), TAG)}} if rendered else {},
        gaps=(*gaps, *(Gap.of_resource(Need.SCRIPTS, url, "status 503") for url in failed)),
    )
    return built


def feed(metrics, pages):
    """Stores a day for each page, and returns the number of the day and the sentence of each line, oldest first."""
    store = open_store()
    for number, each in enumerate(pages, 1):
        outcomes = {metric.name: measure(metric, each) for metric in select_metrics(metrics)}
        assert [outcome.error for outcome in outcomes.values() if outcome.error] == []
        History(store, current_settings()).save(Report(URL, URL, f"{day(number)}T06:00:00Z", outcomes), day(number))
    changes = [change for change in Feed(store, SITE) if change.metric in outcomes]
    return sorted(((int(change.date[-2:]), change.summary) for change in changes), key=lambda line: line[0])


def told(metrics, *pages):
    return [sentence for _, sentence in feed(metrics, pages)]


def code(kilobytes, seed=0):
    return random.Random(seed).randbytes(kilobytes * 500).hex()


def advertisers(chance):
    return {f"https://ads{number}.example/ad.js": chance.randint(20, 300) for number in chance.sample(range(25), 3)}


def wordpress(version="6.4", theme="twentytwentyone"):
    sheet = f'<link rel="stylesheet" href="/wp-content/themes/{theme}/style.css">'
    return f'<meta name="generator" content="WordPress {version}">{sheet}'


def jquery(version, url=f"{URL}app.js"):
    return {url: f'f={{jquery:"{version}",length:0}}'}


@pytest.mark.parametrize(
    ("before", "after", "sentences"),
    [
        (
            {"app.js": 100, "data.json": 5},
            {"app.js": 115, "data.json": 900},
            ["JSON up 895 kB, to 900 kB, mostly data.json", "Scripts up 15 kB, to 115 kB, mostly app.js"],
        ),
        ({"a.png": 30, "b.png": 30}, {"a.png": 75, "b.png": 75}, ["Images up 90 kB, to 150 kB"]),
        ({}, {"app.js?key=1.js": 48}, ["Scripts up 48 kB, to 48 kB, mostly app.js"]),
        ({}, {"inter.woff2": 48}, ["Font files up 48 kB, to 48 kB, mostly inter.woff2"]),
        ({"app.3f9a1c7e.js": 90}, {"app.b04d22aa.js": 150}, ["Scripts up 60 kB, to 150 kB, mostly app.….js"]),
        ({"index-BxKza_Qd.js": 200}, {"index-Zq_TTyuP.js": 260}, ["Scripts up 60 kB, to 260 kB"]),
        (
            {"app.js": 90, "a.css": 9},
            {"https://cdn.example/app.js": 90, "https://cdn.example/a.css": 9},
            ["Third parties changed: cdn.example added"],
        ),
        ({}, {"https://cdn.example/big.js": 310}, ["Third-party scripts up 310 kB, to 310 kB: cdn.example added"]),
        ({"https://cdn.example/big.js": 310}, {}, ["Third-party scripts down 310 kB, to 0 B: cdn.example removed"]),
        ({}, {"https://count.example/c.js": 2}, ["Third parties changed: count.example added"]),
        (
            {TAG: 10},
            {"https://new.example/t.js": 99},
            ["Third parties changed: new.example added; tags.example removed; 89 kB more"],
        ),
        ({TAG: 10}, {TAG: 99}, ["Third-party scripts up 89 kB, to 99 kB, mostly from tags.example"]),
        (
            {"app.js": 20, "a.css": 10, "a.png": 30},
            {"app.js": 29, "a.css": 18, "a.png": 45},
            ["Page weight up 32 kB, to 92 kB, with 15 kB in images, 9.0 kB in scripts and 8.0 kB in style sheets"],
        ),
    ],
)
def test_the_lines_about_weight_account_for_the_step(before, after, sentences):
    assert told("network", look(files=before), look(files=after)) == sentences


@pytest.mark.parametrize(
    ("markup", "sentence"),
    [
        (f"<script>'{code(90)}'</script>", "Inline scripts up 90 kB, to 90 kB"),
        (f'<script type="application/json">"{code(90)}"</script>', "Inline JSON up 90 kB, to 90 kB"),
        (f"<style>p{{--a:{code(90)}}}</style>", "Inline styles up 90 kB, to 90 kB"),
        (
            f"<style>p{{background:url(data:image/png;base64,{code(90)})}}</style>",
            "Inline images and fonts up 90 kB, to 90 kB",
        ),
        ("<div></div>" * 8180, "HTML up 90 kB, to 90 kB"),
    ],
    ids=["script", "json", "style", "picture", "markup"],
)
@pytest.mark.parametrize("metrics", ["network,resources,html", "resources,html"])
def test_what_grew_inside_the_document_is_named_once(markup, sentence, metrics):
    rendered = "network" in metrics
    assert told(metrics, look(rendered=rendered), look(f"<p>Hello{markup}", rendered=rendered)) == [sentence]


def test_a_compressed_document_is_divided_by_what_each_part_adds():
    markup = "<p>High water is at noon.</p>" * 4000
    pages = [look(markup + extra, compressed=True) for extra in ("", f"<script>'{code(90)}'</script>")]
    [sentence] = told("network", *pages)
    assert sentence.startswith("Inline scripts up 5")
    value = find_metric("network").measure(pages[1])
    assert sum(value["weight"]["own"].values()) == value["bytes"]


def test_a_heavier_style_sheet_is_one_line_without_a_browser():
    pages = [look(css="p{color:red}" * count, rendered=False) for count in (1000, 6000)]
    assert told("resources,css", *pages) == ["Style sheets up 60 kB, to 72 kB, mostly 0.css"]


def test_what_a_script_on_the_sites_cdn_loads_from_there_is_own():
    files = {"https://cdn.example/a.css": 9}
    pages = [look(files=files, ads={"https://cdn.example/chunk.js": size}) for size in (90, 150)]
    assert told("network", *pages) == ["Scripts up 60 kB, to 150 kB, mostly chunk.js"]


def test_learning_who_asked_for_each_request_is_no_change():
    older, newer = (look(ads={TAG: 300}) for _ in range(2))
    older.capture = replace(older.capture, parts={})
    newer.capture = replace(newer.capture, parts={"initiators": {"by_url": {TAG: f"{URL}app.js"}}})
    assert told("network", older, newer) == []


def test_the_last_word_after_a_dip_is_up():
    sentences = told("network", *(look(files={"app.js": size}) for size in (330, 80, 330, 330)))
    assert [sentence.split(",")[0] for sentence in sentences] == ["Scripts down 250 kB", "Scripts up 250 kB"]


def test_a_script_that_fails_for_a_day_is_no_saving():
    whole = look(files={"app.js": 250, "b.js": 80})
    assert told("network", whole, look(files={"b.js": 80}, failed=[f"{URL}app.js"]), whole) == []


@pytest.mark.parametrize("name", ["app.js", "hero.png", "data.json"])
def test_slow_growth_is_told_as_it_adds_up(name):
    lines = feed("network", [look(files={name: 374 * 1.03**number}) for number in range(30)])
    assert all(" up " in sentence for _, sentence in lines)
    assert 1.03 ** (lines[0][0] - 1) < 1.3
    assert 1.03 ** (30 - lines[-1][0]) < 1.3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loaded_by", ["ads", "files"])
def test_advertisers_that_take_turns_are_told_at_most_twice_and_hide_no_own_script(loaded_by, seed):
    chance = random.Random(seed)

    def one_day(script):
        turn = {"ads": {}, "files": {}, loaded_by: advertisers(chance)}
        return look(files={"app.js": script, TAG: 30, **turn["files"]}, ads=turn["ads"])

    lines = feed("network", [one_day(200 if number < 12 else 260) for number in range(14)])
    lines.remove((13, "Scripts up 60 kB, to 260 kB, mostly app.js"))
    assert len(lines) <= 2


@pytest.mark.parametrize(
    ("looks", "sentences"),
    [
        ([{"scripts": jquery("3.7")}, {"scripts": jquery("3.7.1")}], ["jQuery 3.7 to 3.7.1"]),
        ([{"headers": {"Server": each}} for each in ("nginx/1.25", "nginx/1.25.3")], ["Nginx 1.25 to 1.25.3"]),
        ([{"headers": {"Server": each}} for each in ("nginx", "nginx/1.25.3")], []),
        ([{"headers": {"Server": each}} for each in ("nginx", "nginx/1.24", "nginx/1.26")], ["Nginx 1.24 to 1.26"]),
        (
            [
                {"body": '<meta name="generator" content="Drupal 10">'},
                {"body": '<meta name="generator" content="Drupal 10">', "headers": {"X-Generator": "Drupal 10.2"}},
            ],
            [],
        ),
        (
            [{"body": wordpress()}, {"body": wordpress(theme="astra")}],
            ["WordPress theme changed from “twentytwentyone” to “astra”"],
        ),
    ],
)
def test_a_version_is_an_upgrade_if_the_same_evidence_gives_it(looks, sentences):
    assert told("technologies", *(look(**each) for each in looks)) == sentences


@pytest.mark.parametrize(
    ("markup", "themes"),
    [
        (wordpress() + wordpress(theme="my-child"), {"WordPress": ["my-child", "twentytwentyone"]}),
        ('<meta name="generator" content="WordPress 6.8"><body class="home wp-theme-ollie">', {"WordPress": ["ollie"]}),
        (
            '<meta name="generator" content="Drupal 10"><link rel=stylesheet href="/css/a.css?a=0&theme=olivero">',
            {"Drupal": ["olivero"]},
        ),
        (
            '<meta name="shopify-digital-wallet" content="/1">'
            '<script>Shopify.theme = {"name":"Copy of live","id":1,"schema_name":"Dawn"};</script>',
            {"Shopify": ["Dawn"]},
        ),
        ('<a href="https://other.example/wp-content/themes/astra/style.css">A theme</a>', {}),
    ],
)
def test_a_theme_is_named_where_the_markup_makes_it_plain(markup, themes):
    assert find_metric("technologies").measure(look(markup))["themes"] == themes


def test_growth_is_told_after_one_third_party_has_replaced_another():
    days = [("old", 50), ("new", 200), ("new", 200), ("new", 200), ("new", 290)]
    assert feed("network", [look(files={f"https://{name}.example/a.js": size}) for name, size in days]) == [
        (2, "Third parties changed: new.example added; old.example removed; 150 kB more"),
        (5, "Third-party scripts up 90 kB, to 290 kB, mostly from new.example"),
    ]


def test_dead_advertisements_hide_no_upgrade_and_no_removal():
    def one_day(number):
        scripts = jquery("3.6.0" if number < 3 else "3.7.1") if number < 7 else None
        return look(
            wordpress("6.4" if number < 5 else "6.7"), scripts=scripts, failed=[f"https://ads{number}.example/a.js"]
        )

    assert feed("technologies", map(one_day, range(1, 9))) == [
        (3, "jQuery 3.6.0 to 3.7.1"),
        (5, "WordPress 6.4 to 6.7"),
        (7, "jQuery 3.7.1 removed"),
    ]


@pytest.mark.parametrize(
    "gap", [{"failed": [f"{URL}app.js"]}, {"gaps": [Gap(NEEDS_PAGE, "The page had not finished loading")]}]
)
def test_what_a_load_could_not_read_is_neither_removed_nor_added(gap):
    whole = look(scripts=jquery("3.7.1"))
    assert told("technologies", look(**gap), whole, look(**gap), whole) == []


def test_advertisers_that_an_auction_chooses_are_no_moves():
    with_advertiser = look(files={TAG: 1}, ads={"https://static.criteo.net/js/ld/publishertag.js": 5})
    assert find_metric("technologies").measure(with_advertiser)["brought_in"] == ["Criteo"]
    assert told("technologies", look(), with_advertiser, look()) == []


@pytest.mark.parametrize(
    ("before", "after", "sentences"),
    [
        ({"Server": "nginx/1.24"}, {"Server": "nginx/1.26"}, ["Nginx 1.24 to 1.26"]),
        ({"X-Powered-By": "PHP/8.2.1"}, {}, ["PHP 8.2.1 removed"]),
        ({"Server": "ours/1"}, {"Server": "ours/2"}, ["Server changed from “ours/1” to “ours/2”"]),
        ({"X-Frame-Options": "DENY"}, {}, ["Security grade down from C to D: X-Frame-Options removed"]),
        (
            {"X-Frame-Options": "DENY"},
            {"X-Frame-Options": "SAMEORIGIN"},
            ["X-Frame-Options changed from “DENY” to “SAMEORIGIN”"],
        ),
        ({"X-Shop": "1"}, {"X-Shop": "2", "X-Robots-Tag": "nosnippet"}, ["X-Robots-Tag added"]),
        (
            {CSP: "script-src 'nonce-YWJjZGVmZ2hpamts'"},
            {CSP: "script-src 'nonce-bW5vcHFyc3R1dnd4' cdn.example"},
            [f"{CSP} sources changed: script-src cdn.example added"],
        ),
    ],
)
def test_one_fact_in_the_headers_is_one_line(before, after, sentences):
    assert told("headers,technologies", look(headers=before), look(headers=after)) == sentences


def test_servers_that_take_turns_are_told_at_most_twice_and_a_third_version_still_is():
    versions = ["1.24", "1.26", "1.26", "1.24", "1.26", "1.24", "1.24", "1.26", "1.24", "1.26", "1.28"]
    *noise, last = feed("headers,technologies", [look(headers={"Server": f"nginx/{each}"}) for each in versions])
    assert len(noise) <= 2
    assert last[0] == len(versions)
    assert "to 1.28" in last[1]


TERMS = "<p>Every order above 50 euros is sent free of charge within three working days, by a carrier you choose."


@pytest.mark.parametrize(
    ("before", "after", "sentence"),
    [
        (
            TERMS,
            TERMS.replace("three", "ten"),
            "Text changed from “…of charge within three working days, by…” "
            "to “…of charge within ten working days, by…”",
        ),
        ("<p>Pro: €19 a month", "<p>Pro: €29 a month", "Text changed from “Pro: €19 a month” to “Pro: €29 a month”"),
        ("<p>Open 9:00-17:00", "<p>Open 9:00-13:00", "Text changed from “Open 9:00-17:00” to “Open 9:00-13:00”"),
        ('<a href="tel:1">555 0100</a>', '<a href="tel:2">555 0199</a>', "Text changed from “555 0100” to “555 0199”"),
        (
            "<p>送料は一律で五百円です",
            "<p>送料は一律で八百円です",
            "Text changed from “…一律で五百円で…” to “…一律で八百円で…”",
        ),
        (TERMS, f"<p>We are closed for good.{TERMS}", "Text added: “We are closed for good.”"),
        (f"<p>Returns are free.{TERMS}", TERMS, "Text removed: “Returns are free.”"),
        ("<h1>Tides</h1>", "<h1><a href=/>Hacked</a></h1>", "Main heading changed from “Tides” to “Hacked”"),
        ('<meta name="Description" content="Tide tables">', "", "Description removed"),
    ],
)
def test_a_change_of_wording_quotes_the_changed_words(before, after, sentence):
    assert told("content", look(before), look(after)) == [sentence]


def test_feeds_dates_and_counters_are_no_change():
    def one_day(number):
        posts = (
            f"<article><h2><a href=/{n}>Post {n}</a></h2><p>About {n} things</article>"
            for n in range(number, number + 4)
        )
        news = "".join(f"<li>{n} January 2027: we opened shop {n}" for n in range(number, number + 4))
        return look(
            f"{TERMS}<ul>{news}</ul>{''.join(posts)}"
            f"<p>{number} January 2027, {number + 1} hours ago<p>{number * 991:,} visitors"
            f"<blockquote>Saying {number}</blockquote>"
            f"<ul><li><a href=/{number}>Headline {number}</a> by {number}</ul>"
        )

    assert told("content", *map(one_day, range(1, 6))) == []


def test_text_that_differs_every_day_is_told_at_most_twice_and_hides_no_edit():
    def one_day(number):
        terms = TERMS if number < 10 else TERMS.replace("50", "80")
        return look(f"{terms}<p>Tip: {' '.join(random.Random(number).sample(TERMS.upper().split()[1:], 5))}")

    *noise, last = feed("content", map(one_day, range(1, 13)))
    assert len(noise) <= 2
    assert last[0] == 10
    assert "to “Every order above 80 euros is sent…”" in last[1]


def test_the_text_of_a_long_page_is_bounded_and_its_edge_is_no_change():
    paragraphs = "".join(f"<p>This is paragraph {number} of a long manual." for number in range(2000))
    value = find_metric("content").measure(look(paragraphs))
    assert (len(value["blocks"]), value["has_all_blocks"]) == (200, False)
    assert told("content", look(paragraphs), look(f"<p>Read this first.{paragraphs}")) == [
        "Text added: “Read this first.”"
    ]
