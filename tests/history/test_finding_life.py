"""The life of findings in both stores. The rules here read the page's title, so that a day is one word."""

import random
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from urllib.parse import quote

import pytest
from starlette.testclient import TestClient

from sitegauge.history.change_index import finish_indexing, updating_index
from sitegauge.history.changes import Feed
from sitegauge.history.days import History
from sitegauge.history.findings.access import FindingList, NoSuchFindingError, dismiss, undismiss
from sitegauge.history.retention import prune
from sitegauge.metrics import find_metric
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.finding import Finding
from sitegauge.model.report import Outcome
from sitegauge.model.rule import Rule
from sitegauge.model.target import Target
from sitegauge.store.local import LocalStore
from sitegauge.store.protocol import FIRST_DAY
from sitegauge.tracking.overview import site_state
from sitegauge.web.dashboard.routes import with_dashboard
from tests.cloud import gateway_event, invoke, sns_event
from tests.days import SITE, day, failed_report, report
from tests.environment import create_app, current_settings, open_history, open_store
from tests.sites.server import Reply

METRICS = "page,technologies"


def saying(word, severity="error", **fields):
    def check(evidence):
        title = evidence.value["title"] or ""
        return [Finding(word, evidence.url, f"It says {title}", severity, **fields)] if word in title else []

    return check


def new_host(evidence):
    yesterday = next(iter(evidence.earlier()), None)
    is_new = yesterday is not None and "host" not in yesterday.summary["title"]
    if "host" in (evidence.value["title"] or "") and (is_new or evidence.open):
        yield Finding("host", evidence.url, "A new host", "warning", name="cdn.example")


def expiring(evidence):
    return [*saying("due", "error" if "overdue" in (evidence.value["title"] or "") else "warning")(evidence)]


@pytest.fixture(autouse=True)
def rules(monkeypatch):
    rules = [
        Rule("parked", saying("parked"), means_wrong_page=True),
        Rule("broken", saying("broken")),
        Rule("unstyled", saying("unstyled", distorts=("technologies",))),
        Rule("host", new_host),
        Rule("due", expiring),
    ]
    page = replace(find_metric("page"), rules=rules, watch=lambda _: ())
    monkeypatch.setattr("sitegauge.metrics.page.METRIC", page)
    monkeypatch.setattr("sitegauge.tracking.collect.PAUSE_BEFORE_RELOAD", 0)
    monkeypatch.setattr("sitegauge.tracking.sweep.PAUSE_BEFORE_RELOAD", 0)


def report_of(words, site=SITE):
    """`words` is a title, with jQuery's version after a slash, or the way in which the load fails."""
    if words == "down":
        return failed_report(site, METRICS)
    if words == "challenge":
        blocked = Outcome("failed", 1, error=Failure(ErrorCode.BLOCKED, "A bot challenge"))
        return replace(failed_report(site), metrics=dict.fromkeys(METRICS.split(","), blocked))
    title, _, jquery = words.partition("/")
    return report(site, METRICS, title=title, jquery=jquery or None)


def live(store, *days, first=1, site=SITE, refresh=False):
    history = History(store, current_settings())
    for number, words in enumerate(days, first):
        history.save(report_of(words, site), day(number), refresh=refresh)
    return history


def lives(store):
    found = list(FindingList(store, include_closed=True))
    assert found == list(FindingList(store, SITE, include_closed=True))
    return [(each.finding.rule, int(each.since[-2:]), each.until and int(each.until[-2:])) for each in found]


def feed(store):
    return [(int(each.date[-2:]), each.summary) for each in Feed(store)][::-1]


def open_rules(store):
    return [each.finding.rule for each in FindingList(store)]


def everything(store):
    findings = [(each.to_dict(), each.confirmed_on) for each in FindingList(store, include_closed=True)]
    return findings, lives(store), feed(store), site_state(store, SITE).to_dict()


def reindex(store):
    with updating_index(store, current_settings(), SITE, FIRST_DAY, METRICS.split(",")):
        pass


def test_a_finding_opens_lasts_through_days_that_cannot_tell_and_closes(store):
    live(store, "fine", "broken")
    assert [each.confirmed for each in FindingList(store)] == [False]
    live(store, "challenge", "down", "parked", "broken", first=3)
    assert [(each.since, each.confirmed_on) for each in FindingList(store)] == [(day(2), day(6))]
    live(store, "fine", "broken", first=7)
    assert lives(store) == [("broken", 8, None), ("broken", 2, 7), ("parked", 5, 6), ("down", 4, 5)]


def test_an_outage_and_its_end_are_in_the_feed_and_the_state(store):
    live(store, "fine", "down", "down")
    state = site_state(store, SITE)
    assert (state.date, state.outage) == (day(1), ("down", day(2), "No such name"))
    live(store, "fine", first=4)
    assert feed(store) == [(2, "Down: No such name"), (4, f"Back after being down since {day(2)}")]
    assert site_state(store, SITE).outage is None


def test_an_outage_of_a_few_hours_stays(store):
    live(store, "fine", "down")
    live(store, "fine", first=2)
    reindex(store)
    assert lives(store) == [("down", 2, 2)]
    assert [summary for _, summary in feed(store)] == ["Back after being down earlier that day", "Down: No such name"]


def test_a_wrong_page_is_taken_back_when_its_metric_comes_last(store):
    history = live(store, "host/3.6.0")
    for name in ("technologies", "page"):
        history.save(report(metrics=name, title="parked"), day(2))
    state = site_state(store, SITE)
    assert (state.date, state.title, state.technologies[0].version) == (day(1), "host", "3.6.0")
    live(store, "host/3.7.1", first=3)
    assert sorted(feed(store)) == [
        (2, "Wrong page: It says parked"),
        (3, f"Back after showing a wrong page since {day(2)}"),
        (3, "jQuery 3.6.0 to 3.7.1"),
    ]
    assert lives(store) == [("parked", 2, 3)]  # the host is not new against the parked page
    calendar = history.calendar(SITE)
    assert [bool(calendar.of_the_site(each).records["page"].summary) for each in history.days(SITE)] == [1, 0, 1]


def test_a_site_that_has_only_shown_a_wrong_page_has_no_figures(store):
    for name in ("technologies", "page"):
        History(store, current_settings()).save(report(metrics=name, title="parked", jquery="3.6.0"), day(1))
    state = site_state(store, SITE)
    assert (state.date, state.technologies, state.outage.rule) == (None, [], "parked")


def test_a_dismissed_wrong_page_counts_as_the_site(store):
    history = live(store, "fine/3.6.0", "parked/3.7.1", "parked broken/3.7.1")
    before = everything(store)
    dismiss(history, SITE, "parked")
    state = site_state(store, SITE)
    assert (feed(store), open_rules(store)) == ([(2, "jQuery 3.6.0 to 3.7.1")], ["broken"])
    assert (state.date, state.outage) == (day(3), None)
    undismiss(history, SITE, "parked")
    assert everything(store) == before


def test_what_a_fault_distorts_is_folded_beneath_it(store):
    dismiss(live(store, "fine/3.6.0", "unstyled", "unstyled"), SITE, "unstyled")
    live(store, "fine/3.6.0", first=4)
    reindex(store)
    assert feed(store) == []
    assert [each.effects for each in FindingList(store, include_closed=True)] == [("jQuery 3.6.0 removed",)]


def test_a_dismissed_error_comes_back_and_a_dismissed_warning_does_not(store):
    history = live(store, "fine", "broken host due")
    for rule in ("broken", "host", "due"):
        dismiss(history, SITE, rule)
    live(store, "broken host due", first=3)
    reindex(store)
    assert open_rules(store) == []
    live(store, "due", "broken host overdue", first=4)
    assert [(each.finding.rule, each.confirmed) for each in FindingList(store)] == [("broken", False), ("due", False)]
    with pytest.raises(NoSuchFindingError, match="These are open: broken"):
        dismiss(history, SITE, "parked")


def test_lists_are_worst_first_and_paged(store):
    for site, words in {"a.example": "due", "b.example": "broken due", "c.example": "fine"}.items():
        live(store, "broken", words, site=site)
    listed, after = [], ""
    while after is not None:
        items, after = FindingList(store, include_closed=True).page(after, 2)
        listed += [(each.site[0], each.finding.rule, each.is_open) for each in items]
    assert listed == [("b", "broken", 1), ("a", "due", 1), ("b", "due", 1), ("a", "broken", 0), ("c", "broken", 0)]


WORDS = ["fine", "fine", "down", "challenge", "parked", "broken", "host", "host broken", "due", "overdue", "unstyled"]


@pytest.mark.parametrize("seed", range(25))
def test_any_order_of_writing_gives_the_same(tmp_path, seed):
    chance = random.Random(seed)
    days = [chance.choice(WORDS) for _ in range(7)]
    days = [each if each in ("down", "challenge") else f"{each}/3.{chance.randrange(2)}.0" for each in days]
    in_order, shuffled = LocalStore(tmp_path / "in-order"), LocalStore(tmp_path / "shuffled")
    live(in_order, *days)
    expected = everything(in_order)
    writes = [
        (replace(whole, metrics={name: outcome}), day(number))
        for number, whole in enumerate(map(report_of, days), 1)
        for name, outcome in whole.metrics.items()
    ]
    for write in chance.sample(writes * 2, 2 * len(writes)):
        History(shuffled, current_settings()).save(*write)
    assert everything(shuffled) == expected, days
    reindex(in_order)
    assert everything(in_order) == expected, days


def test_a_writer_that_was_overtaken_takes_back_its_finding(cloud, monkeypatch):
    store = open_store()
    live(store, "fine")
    put = store.entries.put

    def overtaken(kind, entries, **options):
        if kind == "finding":
            monkeypatch.setattr(store.entries, "put", put)
            live(store, "broken", first=2)
            live(store, "fine", first=4)
        put(kind, entries, **options)

    monkeypatch.setattr(store.entries, "put", overtaken)
    live(store, "broken", first=3)
    assert lives(store) == [("broken", 2, 4)]


def test_handlers_confirm_dismiss_and_close_under_their_roles(cloud, serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve({"/": "<title>parked</title><p>Welcome to the shop"})
    key = Target.parse(site.url()).key
    for _ in range(2):
        invoke("scan.daily", sns_event({"domain": site.url(), "date": day(1), "browser": False}))
    assert (site.loaded_paths, [each.confirmed for each in FindingList(open_store())]) == (["/", "/"], [True])
    for undo, expected in ((False, []), (True, ["parked"])):
        body = {"rule": "parked", "undo": undo}
        answer = invoke(
            "api.http", gateway_event(f"/api/v1/sites/{quote(key, safe='')}/findings/dismiss", "POST", body)
        )
        assert (answer["statusCode"], open_rules(open_store())) == (200, expected)
    site.routes["/"] = "<title>fine</title><p>Welcome to the shop"
    invoke("scan.daily", sns_event({"domain": site.url(), "date": day(2), "browser": False}))
    assert [each.until for each in FindingList(open_store(), include_closed=True)] == [day(2)]


class Killed(BaseException):
    pass


def test_a_kill_before_any_write_of_a_finding_is_mended(monkeypatch):
    store, writes = open_store(), {"left": -1}
    monkeypatch.setattr(store, "together", nullcontext)  # as on AWS, where no transaction undoes half a write

    def dying(write):
        def maybe(kind, *arguments, **options):
            writes["left"] -= kind in ("change", "finding")
            if writes["left"] == 0 and kind in ("change", "finding"):
                raise Killed
            write(kind, *arguments, **options)

        return maybe

    for name in ("put", "delete"):
        monkeypatch.setattr(store.entries, name, dying(getattr(store.entries, name)))
    for number in range(1, 30):
        site = f"{number}.example"
        live(store, "broken/3.6.0", "parked", site=site)
        writes["left"] = number
        try:
            live(store, "due/3.7.1", first=2, site=site, refresh=True)
        except Killed:
            finish_indexing(store, current_settings(), site)
        own = list(FindingList(store, site, include_closed=True))
        assert own == list(FindingList(store, include_closed=True, admits_site=site.__eq__))
        assert [(each.finding.rule, each.until) for each in own] == [("due", None), ("broken", day(2))]
        assert [each.summary for each in Feed(store, site)] == ["jQuery 3.6.0 to 3.7.1"]
        if writes["left"] > 0:
            break
    assert 5 < number < 29


def test_pruning_takes_closed_findings_and_leaves_open_ones(monkeypatch):
    store = open_store()
    live(store, "broken", "host", "host", "host")
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: day(4))
    prune(store, 1)
    reindex(store)
    assert lives(store) == [("host", 2, None)]


def test_on_aws_only_closed_findings_expire(cloud, monkeypatch):
    store = open_store()
    monkeypatch.setattr(store.days, "expiry", lambda date: 4_000_000_000 + int(date[-2:]))
    expiries, put = {}, store.entries.put

    def noting(kind, entries, expires_at=None):
        expiries.update({each["until"]: expires_at for each in entries.values() if kind == "finding"})
        put(kind, entries, expires_at=expires_at)

    monkeypatch.setattr(store.entries, "put", noting)
    live(store, "broken", "due")
    assert expiries == {None: None, day(2): 4_000_000_002}


@pytest.mark.parametrize(
    ("loads", "expected"),
    [
        (["broken", "broken"], [("broken", True)]),
        (["broken", "fine"], []),
        (["parked", "fine"], []),
        ([404, 404], [("down", True)]),
        ([404, "fine"], []),
        ([404, "broken", "broken"], [("broken", True)]),
        (["due"], [("due", True)]),
    ],
)
def test_a_second_load_decides_on_a_new_error(store, serve, cli, loads, expected):
    site, made = serve(), Counter()

    def answer(_):
        made["loads"] += 1
        words = loads[min(made["loads"], len(loads)) - 1]
        return Reply("", words) if words == 404 else Reply(f"<title>{words}</title><p>Welcome to the shop")

    site.routes["/"] = answer
    cli("sites", "add", "--no-browser", site.url())
    cli("daily", "--date", day(1))
    assert [(each.finding.rule, each.confirmed) for each in FindingList(store, include_closed=True)] == expected
    assert (made["loads"], len(feed(store))) == (len(loads), loads[-1] == 404)
    cli("daily", "--date", day(2))
    assert made["loads"] == len(loads) + 1
    before = list(FindingList(store, include_closed=True))
    assert cli("replay").exit_code == 0
    assert list(FindingList(open_history().store, include_closed=True)) == before


def test_a_style_sheet_that_answers_503_for_a_day_changes_no_first_screen(serve, cli):
    site = serve({"/": "<title>Shop</title><link rel=stylesheet href=a.css><p>Welcome to the shop"})
    sheet = Reply("html{background:#112233}", headers={"Content-Type": "text/css"})
    cli("sites", "add", site.url())
    for number, reply in enumerate([sheet, Reply("", 503), sheet], 1):
        site.routes["/a.css"] = reply
        cli("daily", "--date", day(number))
    [stored] = FindingList(open_store(), include_closed=True)
    assert (stored.finding.rule, stored.since, stored.until) == ("failed-resource", day(2), day(3))
    assert "Nearly all of the first screen looks different" in stored.effects
    assert feed(open_store()) == []


def test_a_failed_style_sheet_is_one_finding_and_no_change(serve, cli):
    site = serve({"/": "<title>Shop</title><link rel=stylesheet href=a.css><p>Welcome to the shop"})
    sheet = Reply("p{color:#112233;margin:0}", headers={"Content-Type": "text/css"})
    cli("sites", "add", "--no-browser", site.url())
    for number, reply in enumerate([sheet, Reply("", 404), Reply("", 404), sheet], 1):
        site.routes["/a.css"] = reply
        cli("daily", "--date", day(number))
    [stored] = FindingList(open_store(), include_closed=True)
    assert (stored.finding.rule, stored.since, stored.until) == ("failed-resource", day(2), day(4))
    assert "Palette changed: #112233 removed" in stored.effects
    assert feed(open_store()) == []


def test_collect_now_confirms_a_new_error(serve, cli):
    site = serve({"/": Reply("", 404)})
    cli("sites", "add", "--no-browser", site.url())
    with TestClient(with_dashboard(create_app())) as client:
        client.post("/collect", data={"site": site.url()})
    assert (site.loaded_paths, [each.confirmed for each in FindingList(open_store())]) == (["/", "/"], [True])
