"""The mobile profile, from the load to the daily message."""

import json

import pytest

from sitegauge import scan
from sitegauge.model.profile import HistoryKey, history_keys
from sitegauge.model.target import Target
from sitegauge.tracking.overview import site_states
from tests.cloud import invoke, sns_event
from tests.days import day
from tests.environment import open_store

HEAD = '<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title><h1>Our shop</h1>'
WIDE = '<div style="width: 900px">Wide</div>'


def lines(result):
    return list(map(json.loads, result.stdout.splitlines()))


def by_device(desktop, phone):
    return lambda seen: phone if "Mobile" in {k.lower(): v for k, v in seen.headers.items()}["user-agent"] else desktop


@pytest.mark.parametrize("typed", ["a.example/x<mobile>", "a.example/?<mobile>", "a.example/#<check>", "mobile:80"])
def test_no_site_has_the_key_of_another_series(typed):
    key = Target.parse(typed).key
    assert [HistoryKey.parse(each) for each in history_keys(key)] == [
        (key, "desktop"),
        (key, "mobile"),
        (key, "check"),
    ]


def test_the_page_and_the_server_both_see_a_phone(serve):
    facts = "[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, navigator.userAgentData.mobile]"
    site = serve({"/": f"{HEAD}<script>document.title = {facts}</script>"})
    assert scan(site.url(), "page", mobile=True).metrics["page"].value["title"] == "412,1.75,true,true"
    assert scan(site.url(), "page", browser=False, mobile=True).to_dict()["profile"] == "mobile"
    loads = [{k.lower(): v for k, v in seen.headers.items()} for seen in site.requests if seen.path == "/"]
    assert [(each["sec-ch-ua-mobile"], each["sec-ch-ua-platform"]) for each in loads] == [("?1", '"Android"')] * 2
    assert all("Android" in each["user-agent"] and "sitegauge" in each["user-agent"] for each in loads)
    assert scan(site.url(), "page").metrics["page"].value["title"] == "1280,1,false,false"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<main><table class="prices" style="width: 700px"><tr><td>1</table></main>', "table.prices"),
        (f'<article id="post"><p>{"x" * 200}</p></article>', "article#post p"),
        (f'<div style="overflow-x: auto">{WIDE}</div>', None),
        (f'<div style="overflow-x: auto">{WIDE}</div><hr id="rule" style="width: 600px">', "hr#rule"),
        ('<nav style="position: fixed; left: 100%; width: 300px">Menu</nav>', None),
        ('<nav style="position: absolute; left: -9999px">Menu</nav>', None),
        ('<style>body {overflow-x: hidden}</style><nav style="position: absolute; left: 100%">Menu</nav>', None),
        ('<nav id="menu" style="position: absolute; left: 100%; width: 300px">Menu</nav>', "nav#menu"),
        (f'<style>html {{direction: rtl}}</style><section class="a">{WIDE}</section>', "section.a div"),
    ],
)
def test_overflow_names_the_element_that_makes_the_page_scroll(serve, body, cause):
    report = scan(serve({"/": HEAD + body}).url(), "overflow", mobile=True)
    assert report.ok
    assert [(each.rule, each.subject) for each in report.findings] == ([("overflow", cause)] if cause else [])


def test_a_phone_has_its_own_history_and_is_no_site_of_its_own(store, serve, cli, monkeypatch):
    site, chat = serve({"/": by_device(HEAD, HEAD.replace("Shop", "App"))}), serve({"/": "ok"})
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url())
    key = Target.parse(site.url()).key
    cli("sites", "add", "--no-browser", "--mobile", site.url())
    assert cli("daily", "--date", day(1)).exit_code == 0
    hidden = '<meta name="robots" content="noindex">'
    site.routes["/"] = by_device(HEAD + hidden, HEAD.replace("Shop", "New app") + hidden)
    ledger = json.loads(cli("daily", "--date", day(2), "--format", "json").stdout)
    assert (ledger["expected"], ledger["collected"], ledger["metrics"]["mobile:page"]["collected"]) == (1, 1, 1)

    def titles(*options):
        days = lines(cli("history", key, "--format", "json", *options))
        return [each["metrics"]["page"]["value"]["title"] for each in days]

    assert (titles(), titles("--mobile")) == (["Shop", "Shop"], ["App", "New app"])
    assert [state.site for state in site_states(store)] == [key]
    [change] = [each for each in lines(cli("changes", key, "--format", "json")) if "New app" in each["summary"]]
    assert (change["site"], change["profile"]) == (key, "mobile")
    findings = lines(cli("findings", key, "--format", "json"))
    assert [(each["site"], each["profile"]) for each in findings] == [(key, "desktop"), (key, "mobile")]
    for words in (), (key,), ("--all",), ("--limit", "1"):
        text = cli("findings", *words).output
        assert (text.count("not-indexable"), "(mobile)" in text, "--limit" in text) == (1, False, False)
    message = json.loads(chat.requests[-1].body)["text"]
    assert (message.count(findings[0]["message"]), "1 new error," in message) == (1, True)
    assert f"• {key} (mobile)\n" in message
    assert cli("replay", key).exit_code == 0
    assert lines(cli("findings", "--format", "json")) == findings
    cli("dismiss", key, "not-indexable")
    assert lines(cli("findings", "--format", "json")) == []


def test_a_finding_that_only_the_phone_has_is_listed_as_the_phones(store, serve, cli):
    site = serve({"/": HEAD})
    cli("sites", "add", "--no-browser", "--mobile", site.url())
    cli("daily", "--date", day(1))
    hidden = HEAD + '<meta name="robots" content="noindex">'
    site.routes["/"] = hidden
    cli("daily", "--date", day(2))
    site.routes["/"] = by_device(HEAD, hidden)
    cli("daily", "--date", day(3))
    assert f"not-indexable · {Target.parse(site.url()).key} (mobile) · since {day(2)}" in cli("findings").stdout
    assert cli("findings", "--all").stdout.count("not-indexable") == 2


def test_a_message_asks_for_the_phone(cloud, serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    site = serve({"/": HEAD + WIDE})
    messages = [{"domain": site.url(), "date": day(1), "profile": profile} for profile in ("mobile", "tablet")]
    assert invoke("scan.daily", sns_event(*messages)) == {"collected": 1, "unchanged": 0, "malformed": 1}
    [stored] = open_store().days.on_date(day(1))
    assert HistoryKey.parse(stored.site).profile == "mobile"
    assert stored.records["overflow"].summary == {"page_width": 908}
