"""The comparison's memory and the second load, with real loads and behind both stores."""

import itertools
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

from sitegauge.history.changes import Feed
from sitegauge.history.comparison.stored_memory import MEMORIES, what_varies
from sitegauge.history.days import History
from sitegauge.history.retention import prune
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.capture import Gap, Need, Request
from sitegauge.model.report import BROUGHT_IN
from sitegauge.model.stored.record import Record
from sitegauge.model.target import Target
from sitegauge.scanning.measure import measure
from sitegauge.tracking.tasks import Progress, progress_of
from sitegauge.web.dashboard.routes import with_dashboard
from tests.days import SITE, Look, day, report
from tests.environment import create_app, current_settings, open_store
from tests.sites.server import Reply

TEXT = "<h1>Tea</h1><p>" + "We sell tea from the hills, and pots to brew it in. " * 20


def save(store, number, metrics="html", **look):
    History(store, current_settings()).save(report(SITE, metrics, **look), day(number))


def test_servers_that_take_turns_cost_one_more_load_and_replay_agrees(serve, cli, monkeypatch):
    versions, title = itertools.cycle(["1.24.0", "1.26.0"]), ["Shop"]
    site = serve(
        {"/": lambda _: Reply(f"<title>{title[0]}</title>{TEXT}", headers={"Server": f"nginx/{next(versions)}"})}
    )
    cli("sites", "add", "--no-browser", site.url())
    store, key, loads = open_store(), Target.parse(site.url()).key, []
    for number in range(1, 6):
        title[0] = "Sale" if number >= 4 else "Shop"
        site.requests.clear()
        cli("daily", "--date", day(number))
        loads.append(site.loaded_paths.count("/"))
    told = list(Feed(store))
    assert (loads, [each.summary for each in told]) == ([1, 2, 1, 4, 1], ["Title changed from “Shop” to “Sale”"])
    assert "Nginx" in [each.subject for each in what_varies(store, key, metric_names())]
    monkeypatch.setattr("sitegauge.history.retention._GRACE_SECONDS", -60)
    prune(store, 0)
    monkeypatch.setattr("sitegauge.metrics.technologies.METRIC", replace(find_metric("technologies"), version=99))
    for _ in range(2):
        assert cli("replay").exit_code == 0
        assert list(Feed(store)) == told


@pytest.mark.parametrize(
    ("known_days", "titles", "lines"),
    [(1, "BBA", 0), (1, "BBBA", 0), (1, "BBBB", 1), (8, "BB", 1)],
)
def test_a_change_of_a_new_site_must_show_in_four_loads(serve, cli, monkeypatch, known_days, titles, lines):
    monkeypatch.setattr("sitegauge.tracking.collect.PAUSE_BEFORE_RELOAD", 0)
    answers = iter("A" * known_days + titles)
    site = serve({"/": lambda _: Reply(f"<title>{next(answers)}</title>{TEXT}")})
    cli("sites", "add", "--no-browser", site.url())
    for number in range(1, known_days + 2):
        cli("daily", "--date", day(number))
    told = list(Feed(open_store()))
    assert (site.loaded_paths.count("/"), len(told)) == (known_days + len(titles), lines)
    assert cli("replay").exit_code == 0
    assert list(Feed(open_store())) == told


def test_one_edit_in_several_places_is_one_line(store):
    for number, (price, rest) in enumerate([(20, "green"), (25, "green"), (30, "black")], 1):
        body = f"<h1>Tea for ${price}</h1><p>Order {rest} tea from the hills today, for only ${price} a box."
        save(store, number * 10, "page,content", title=f"Tea for ${price} | Shop", body=body)
    assert [each.summary for each in Feed(store, until=day(20))] == [
        "Title changed from “Tea for $20 | Shop” to “Tea for $25 | Shop”, also in the main heading and the text"
    ]
    assert "Text" in [each.subject for each in Feed(store, since=day(30))]


def test_a_header_that_is_also_a_technology_has_one_line(store):
    for number, headers in enumerate([{"Strict-Transport-Security": "max-age=31536000"}, {}], 1):
        save(store, number, "headers,technologies", headers=headers)
    (change,) = Feed(store)
    assert "Strict-Transport-Security removed" in change.summary


def test_a_redesign_is_told_with_the_largest_changes_first(store):
    secure = {"Strict-Transport-Security": "max-age=31536000", "X-Frame-Options": "DENY", "Server": "nginx/1.24.0"}
    secure |= {"X-Content-Type-Options": "nosniff", "Content-Language": "en", "X-Old": "1"}
    save(store, 1, None, body=TEXT, headers=secure, jquery="3.6.0", scripts={"https://example.com/a.js": 20_000})
    save(
        store,
        2,
        None,
        title="Coffee house",
        body="<h1>Beans</h1><p>Roasted on the quay every morning, and ground as you wait." + "<a href=/a>More</a>" * 60,
        css="p{color:#ff0000;font-family:Georgia}",
        background="#102030",
        headers={"Server": "Apache/2.4.62", "X-Powered-By": "PHP/8.3.1", "Cache-Control": "no-store", "X-New": "1"},
        scripts={"https://example.com/a.js": 420_000, "https://cdn.example.net/b.js": 30_000},
    )
    subjects = [each.subject for each in Feed(store)]
    assert len(subjects) >= 18
    assert subjects[:3] == ["Security grade", "Scripts", "Title"]


def test_a_load_that_confirms_an_error_teaches_noise_too(serve, cli, monkeypatch):
    for module in ("collect", "sweep"):
        monkeypatch.setattr(f"sitegauge.tracking.{module}.PAUSE_BEFORE_RELOAD", 0)
    titles, script = iter("ABC"), [""]
    site = serve({"/": lambda _: Reply(f"<title>{next(titles)}</title>{script[0]}{TEXT}")})
    cli("sites", "add", "--no-browser", site.url())
    cli("daily", "--date", day(1))
    script[0] = "<script src=/gone.js></script>"
    cli("daily", "--date", day(2))
    varying = what_varies(open_store(), Target.parse(site.url()).key, ["page"])
    assert ([each.subject for each in varying], list(Feed(open_store(), metric="page"))) == (["Title"], [])


def test_a_file_that_never_loads_is_not_tried_again_every_day(serve, cli):
    site = serve({"/": f"<title>Shop</title><script src=/gone.js></script>{TEXT}"})
    cli("sites", "add", "--no-browser", site.url())
    cli("daily", "--date", day(1))
    assert site.loaded_paths.count("/") >= 2
    site.requests.clear()
    for number in (2, 2, 3):
        cli("daily", "--date", day(number))
    assert site.loaded_paths.count("/") == 2


def test_slow_growth_is_told_from_a_memory_or_from_the_days(store):
    for number in range(1, 8):
        save(store, number, body="<p>" * (200 + 8 * number))
        if number == 4:  # as after an upgrade, or a long pause
            for key, _ in list(store.entries.of_kind(MEMORIES)):
                store.entries.delete(MEMORIES, key)
    assert [(each.since, each.date, each.before, each.after) for each in Feed(store)] == [(day(1), day(7), 212, 260)]


def test_a_sites_page_shows_what_varies():
    for number in (1, 2, 3):
        save(open_store(), number, "page", title=f"<b>Inbox</b> {'AB'[number % 2]}")
    page = TestClient(with_dashboard(create_app()), base_url="http://localhost").get(f"/sites/{SITE}").text
    assert "Varies between “&lt;b&gt;Inbox&lt;/b&gt; B” and “&lt;b&gt;Inbox&lt;/b&gt; A”" in page


def test_a_steady_day_reads_no_earlier_value(monkeypatch):
    store = open_store()
    for number in range(1, 11):
        save(store, number, "html,page", title=f"Shop, 2026-01-{number:02}")
    read, get = [], store.blobs.get
    monkeypatch.setattr(store.blobs, "get", lambda name: read.append(name) or get(name))
    save(store, 11, "html,page", title="Shop, 2026-01-11")
    assert not set(read) & {store.days.read(SITE, day(number))["page"].blob for number in range(1, 11)}


def test_a_level_outlives_its_day_and_the_memory_goes_with_retention(monkeypatch):
    store = open_store()
    for number in range(1, 8):
        monkeypatch.setattr("sitegauge.model.clock.today", lambda number=number: day(number))
        save(store, number, body="<p>" * (200 + 8 * number))
        prune(store, 2)
    assert [(each.since, each.date) for each in Feed(store)] == [(day(1), day(7))]
    assert [entry["date"] for _, entry in store.entries.of_kind(MEMORIES)] == [day(7), day(6), day(5)]


def test_one_fact_is_one_line_whichever_metric_comes_last_and_the_most_important_is_first(store):
    for number, version, title, body in ((1, "1.24.0", "Shop", "<p>"), (2, "1.26.0", "Sale", "<p>" * 50)):
        for metric in ("html", "headers", "technologies", "page"):
            save(store, number, metric, headers={"Server": f"nginx/{version}"}, title=title, body=body)
    assert [each.subject for each in Feed(store)] == ["Title", "Nginx", "Elements"]


def test_only_a_gap_of_the_sites_own_is_worth_another_load():
    def progress(url):
        page, metric = Look().page("https://example.com/"), find_metric("technologies")
        rendering = replace(page.rendering, requests=(Request(url, "GET", "script", 503),))
        page.capture = replace(page.capture, rendering=rendering, gaps=(Gap.of_resource(Need.SCRIPTS, url, "503"),))
        outcome = measure(metric, page)
        stored = {metric.name: Record(outcome, "", None, "")}
        return outcome.incomplete[0].startswith(BROUGHT_IN), progress_of(metric, stored, browser=True)

    assert progress("https://ads.example.net/bid.js") == (True, Progress.DONE)
    assert progress("https://static.example.com/app.js") == (False, Progress.INCOMPLETE)
