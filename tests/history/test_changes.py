"""The feeds and the states follow from the days, however those were written."""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from botocore.client import BaseClient

from sitegauge.history import change_index
from sitegauge.history.changes import Feed
from sitegauge.history.days import History
from sitegauge.history.feed_keys import AVAILABILITY
from sitegauge.metrics import find_metric
from sitegauge.store.local import LocalStore
from sitegauge.tracking.overview import site_state
from tests.cloud import invoke, sns_event
from tests.days import SITE, day, failed_report, report
from tests.environment import current_settings, open_history, open_store

TECH = "technologies"


def save(store, number, site=SITE, *, refresh=False, metrics=TECH, **look):
    History(store, current_settings()).save(report(site, metrics, **look), day(number), refresh=refresh)


def told(store):
    """The metrics' changes, which are the same in every feed. Outages are tested with the findings."""
    changes = list(Feed(store))
    assert changes == list(Feed(store, SITE))
    assert [each for each in changes if each.metric == TECH] == list(Feed(store, metric=TECH))
    assert [each for each in changes if each.subject == "jQuery"] == list(Feed(store, technology="JQUERY"))
    return [
        (int(each.since[-2:]), int(each.date[-2:]), each.summary) for each in changes if each.metric != AVAILABILITY
    ]


@pytest.fixture
def local():
    return open_store()


def test_across_failed_days_and_whatever_is_repeated(store):
    save(store, 1, jquery="3.6.0")
    History(store, current_settings()).save(failed_report(metrics=TECH), day(2))
    assert site_state(store, SITE).failure.code == "dns"
    save(store, 4, jquery="3.7.1")
    save(store, 4, jquery="4.0.0")  # the day's first success stands
    assert told(store) == [(1, 4, "jQuery 3.6.0 to 3.7.1")]
    state = site_state(store, SITE)
    assert (state.date, state.failure, state.technologies[0][:2]) == (day(4), None, ("jQuery", "3.7.1"))


def test_a_day_written_in_between_and_a_saved_scan_correct_the_feed(store):
    save(store, 1, jquery="3.6.0")
    save(store, 3, jquery="3.7.1")
    save(store, 2, jquery="3.7.1")
    assert told(store) == [(1, 2, "jQuery 3.6.0 to 3.7.1")]
    save(store, 2, jquery="3.6.0", headers={"Server": "Apache"}, refresh=True)
    assert told(store) == [
        (2, 3, "Apache removed (varies)"),
        (2, 3, "jQuery 3.6.0 to 3.7.1"),
        (1, 2, "Apache added"),
    ]


def test_every_order_of_writing_gives_the_same(tmp_path):
    reports = {1: report(jquery="1.8.3"), 2: failed_report(), 3: report(jquery="3.7.1", lcp=9000), 4: report(title="B")}
    results = []
    for number, order in enumerate(itertools.permutations(reports)):
        store = LocalStore(tmp_path / str(number))
        for written in order:
            History(store, current_settings()).save(reports[written], day(written))
        results.append((told(store), site_state(store, SITE).to_dict()))
    assert len(results[0][0]) == 3
    assert all(result == results[0] for result in results)


def test_after_any_gap_of_failed_days(local):
    save(local, 1, jquery="3.6.0")
    for number in range(2, 31):
        History(local, current_settings()).save(failed_report(metrics=TECH), day(number))
    save(local, 31)
    assert told(local) == [(1, 31, "jQuery 3.6.0 removed")]


@pytest.mark.parametrize(
    "otherwise",
    [
        lambda outcome: replace(outcome, source="served"),
        lambda outcome: replace(outcome, version=0),
        lambda outcome: replace(outcome, value=outcome.value | {"packs": [{"name": "x", "version": None, "rules": 1}]}),
        lambda outcome: replace(outcome, incomplete=("Script https://example.com/app.js: HTTP 503",)),
    ],
    ids=["source", "version", "packs", "incomplete"],
)
def test_a_day_measured_otherwise_is_passed_over(local, otherwise):
    save(local, 1, jquery="3.6.0")
    odd = report(metrics=TECH)
    History(local, current_settings()).save(replace(odd, metrics={TECH: otherwise(odd.metrics[TECH])}), day(2))
    save(local, 3, jquery="3.7.1")
    assert told(local) == [(1, 3, "jQuery 3.6.0 to 3.7.1")]


def test_a_gap_that_lasts_is_how_the_site_is(local):
    for number, version in enumerate(["1.8.3", "3.6.0", "3.7.1"], 1):
        save(local, number, jquery=version, gap=f"Script https://example.com/ad.{number}f.js: HTTP 404")
    assert told(local) == [(2, 3, "jQuery 3.6.0 to 3.7.1"), (1, 2, "jQuery 1.8.3 to 3.6.0")]


def test_the_headers_of_an_error_page_are_not_the_sites(local):
    for number, look in enumerate([{"headers": {"X-Shop": "1"}}, {"status": 503}, {"headers": {"X-Shop": "2"}}], 1):
        save(local, number, metrics="headers", **look)
        assert site_state(local, SITE).date == day(1 if number == 2 else number)
    assert told(local) == []


def test_a_lost_value_or_a_faulty_comparison_costs_no_day(local, monkeypatch):
    save(local, 1, metrics="page,technologies", jquery="3.6.0")
    local.blobs.delete(local.days.read(SITE, day(1))["page"].blob)
    faulty = replace(find_metric(TECH), watch=lambda _: 1 / 0)
    monkeypatch.setattr("sitegauge.metrics.technologies.METRIC", faulty)
    save(local, 2, metrics="page,technologies", title="Sale")
    assert (told(local), site_state(local, SITE).title) == ([(1, 2, "Title changed from “Shop” to “Sale”")], "Sale")


def test_writers_of_several_metrics_and_days_at_once(store, monkeypatch):
    # DynamoDB carries out each request as a whole. Moto does so only if it gets one at a time.
    lock, request = threading.Lock(), BaseClient._make_api_call

    def one_at_a_time(*arguments):
        with lock:
            return request(*arguments)

    monkeypatch.setattr(BaseClient, "_make_api_call", one_at_a_time)
    looks = {1: {"jquery": "3.6.0"}, 2: {"jquery": "3.7.1", "title": "Sale"}, 3: {"title": "Sale", "css": ""}}
    jobs = [(report(metrics=name, **looks[n]), day(n)) for n in looks for name in (TECH, "page", "css-colors")]
    random.Random(1).shuffle(jobs)
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: History(store, current_settings()).save(*job), jobs))
    assert [summary for _, _, summary in told(store)] == [
        "jQuery 3.7.1 removed",
        "Palette changed: #112233 removed",
        "Title changed from “Shop” to “Sale”",
        "jQuery 3.6.0 to 3.7.1",
    ]
    state = site_state(store, SITE)
    assert (state.title, state.technologies, state.numbers) == ("Sale", [], {"colors": 0})


def test_a_writer_that_was_overtaken_takes_back_what_it_filed(cloud, monkeypatch):
    store = open_store()
    save(store, 1, jquery="3.6.0")
    put = store.entries.put

    def overtaken(kind, entries, **options):
        if kind == "change":
            monkeypatch.setattr(store.entries, "put", put)
            save(store, 2, jquery="3.7.1")
            save(store, 4, jquery="3.7.1")
        put(kind, entries, **options)

    monkeypatch.setattr(store.entries, "put", overtaken)
    save(store, 3, jquery="3.7.1")
    assert told(store) == [(1, 2, "jQuery 3.6.0 to 3.7.1")]
    assert site_state(store, SITE).date == day(4)


class Killed(BaseException):
    pass


def test_a_kill_before_any_write_is_mended(store, monkeypatch):
    """The second day is replaced, so that changes go as well as come."""
    before, after = [(1, 2, "jQuery 3.6.0 removed")], [(1, 2, "Nginx added")]
    save(store, 1, jquery="3.6.0")
    monkeypatch.setattr(change_index, "_LONGEST_WRITE_SECONDS", -1)
    for writes in itertools.count():
        save(store, 2, refresh=True)
        left = iter(range(writes))
        with monkeypatch.context() as patch:
            for part, name in [(store.days, "write"), *((store.entries, n) for n in ("put", "update", "delete"))]:
                patch.setattr(part, name, dying(getattr(part, name), left))
            try:
                save(store, 2, jquery="3.6.0", headers={"Server": "nginx"}, refresh=True)
                break
            except Killed:
                pass
        change_index.finish_indexing(store, current_settings())
        was_written = store.days.read(SITE, day(2))[TECH].summary["count"] > 0
        assert told(store) == (after if was_written else before)
        assert bool(site_state(store, SITE).technologies) == was_written
        assert list(store.entries.of_kind("unfinished")) == []
    assert writes >= 6
    assert told(store) == after


def dying(write, left):
    def call(*arguments, **options):
        if next(left, None) is None:
            raise Killed
        return write(*arguments, **options)

    return call


@pytest.mark.parametrize("mender", ["html_stats.daily", "health.handler"])
def test_a_repeated_message_and_the_health_function_finish_a_killed_write(cloud, serve, monkeypatch, mender):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve({"/": "<p>"})
    invoke("html_stats.daily", sns_event({"domain": site.url(), "date": day(1)}))
    site.routes["/"], message = "<p>" * 100, sns_event({"domain": site.url(), "date": day(2)})
    with monkeypatch.context() as patch:
        patch.setattr(change_index.Indexer, "bring_up_to_date", dying(None, iter(())))
        with pytest.raises(Killed):
            invoke("html_stats.daily", message)
    assert list(Feed(open_store())) == []
    invoke(mender, message if mender.endswith("daily") else {"date": day(2)})
    assert [change.after for change in Feed(open_store())] == [103]
    assert site.loaded_paths == ["/", "/"]


def test_pages_filters_and_very_long_names(store):
    sites = ["a.example", "a.example/shop", "b.example/" + "x" * 3000]
    for site in sites:
        for number in (1, 2, 3):
            save(store, number, site, metrics="page", title="ABC"[number - 1] * 900)
    whole, pages, after = list(Feed(store)), [], ""
    while after is not None:
        page = Feed(store).page(after, limit=4)
        pages, after = [*pages, page.items], page.next
    assert pages == [whole[:4], whole[4:]]
    assert [(each.date, each.site[:14]) for each in whole] == [(day(n), site[:14]) for n in (3, 2) for site in sites]
    assert list(Feed(store, since=day(3))) == whole[:3]
    assert list(Feed(store, until=day(2))) == whole[3:]
    assert list(Feed(store, "a.example")) == [whole[0], whole[3]]
    assert list(Feed(store, whole[2].site, until=day(2))) == [whole[5]]
    assert list(Feed(store, "a.example", metric="css")) == []


def test_on_aws_changes_and_states_expire_with_their_days(cloud, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_RETENTION_DAYS", "7")
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: "2100-01-02")
    for number, date in enumerate(["2100-01-01", "2100-01-02"]):
        open_history().save(report(metrics="page", title=f"T{number}"), date)
    open_history().save(report(metrics="html"), "2100-01-01")  # an earlier day does not shorten the state's life
    ends = {(item["domain"]["S"], time.gmtime(int(item["expires_at"]["N"])).tm_mday) for item in cloud.items()}
    in_a_week = time.gmtime(time.time() + 7 * 86_400).tm_mday  # only a month's first memory lasts as long as its day
    assert ends == {(SITE, 9), (SITE, 10), ("#change", 10), ("#state", 10), ("#memory", 9), ("#memory", in_a_week)}


@pytest.mark.parametrize("has_served_day", [False, True])
def test_a_change_stays_and_is_told_once_when_its_day_is_measured_again_in_another_way(store, has_served_day):
    if has_served_day:
        save(store, 1, jquery="1.8.3", rendered=False)
    save(store, 2, jquery="3.6.0")
    save(store, 3, jquery="3.7.1")
    save(store, 3, jquery="3.7.1", rendered=False, refresh=True)
    assert told(store) == [(2, 3, "jQuery 3.6.0 to 3.7.1")]
    save(store, 4, jquery="3.7.1")
    assert told(store) == [(2, 3, "jQuery 3.6.0 to 3.7.1")]


def test_a_change_stays_when_the_day_before_it_is_measured_again_in_another_way(store):
    for number, version in enumerate(["1.8.3", "3.6.0", "3.7.1"], 1):
        save(store, number, jquery=version)
    before = told(store)
    save(store, 2, jquery="3.6.0", rendered=False, refresh=True)
    assert told(store) == before
