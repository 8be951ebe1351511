import json

import pytest

from sitegauge.tracking.messages.posting import WebhookError
from tests.cloud import invoke
from tests.days import day, failed_report, report
from tests.environment import open_history
from tests.sites.server import Reply

SECRET = "/services/T0/s3cret"


@pytest.fixture
def chat(serve, monkeypatch):
    monkeypatch.setattr("sitegauge.tracking.messages.posting._PAUSES", (0, 0))
    return serve({SECRET: "ok"})


def test_daily_tells_of_changes_and_failures_once(store, serve, chat, cli, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url(SECRET))
    site = serve({"/": "<title>Shop</title>", "/b": "<title>B</title>"})
    cli("sites", "add", "--no-browser", site.url(), site.url("/b"))
    cli("daily", "--date", day(1))
    assert chat.requests == []
    site.routes |= {"/": "<title><!channel> @here [a](b) &amp;</title>", "/b": Reply("", 404)}
    for _ in range(2):
        cli("daily", "--date", day(2))
    [request] = chat.requests
    message = json.loads(request.body)
    assert message["mrkdwn"] is False
    assert message["text"].startswith(f"sitegauge, {day(2)}: 1 new error, 1 change on 1 site; 1 of 2 sites collected")
    assert "“&lt;!channel&gt; @\u200bhere [a]\u200b(b) &amp;”" in message["text"]
    assert f"New errors\n• {site.url('/b')}: " in message["text"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (lambda chat: chat.url(f"{SECRET}-revoked"), "answered 404"),
        (lambda chat: chat.url(SECRET).replace("http", "https"), "could not be reached"),
        (lambda _: SECRET, "not a valid"),
    ],
)
def test_a_failing_webhook_is_reported_without_its_url_and_tried_again(serve, chat, cli, monkeypatch, url, cause):
    site = serve({"/": "<title>A</title>"})
    cli("sites", "add", "--no-browser", site.url())
    cli("daily", "--date", day(1))
    site.routes["/"] = "<title>B</title>"
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", url(chat))
    result = cli("daily", "--date", day(2))
    assert (result.exit_code, cause in result.stderr, "s3cret" in result.output) == (1, True, False)
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url(SECRET))
    assert (cli("daily", "--date", day(2)).exit_code, chat.paths.count(SECRET)) == (0, 1)


def test_the_health_function_takes_the_url_from_the_parameter_store(cloud, chat, monkeypatch):
    cloud.client("ssm").put_parameter(Name=f"/{cloud.table}", Value=chat.url(SECRET), Type="SecureString")
    monkeypatch.setenv("SITEGAUGE_WEBHOOK_PARAMETER", f"/{cloud.table}")
    open_history().save(failed_report(), day(2))
    open_history().save(report("fine.example", "page"), day(2))
    replies = iter([Reply("", 500)] * 3 + [Reply("", 429), "ok"])
    chat.routes[SECRET] = lambda _: next(replies)
    with pytest.raises(WebhookError, match="answered 500"):
        invoke("health.handler", {"date": day(2)})
    for _ in range(2):
        invoke("health.handler", {"date": day(2)})
    assert len(chat.requests) == 5
    assert "• example.com: No such name (dns)" in json.loads(chat.requests[-1].body)["text"]


def texts(chat):
    return [json.loads(request.body)["text"] for request in chat.requests]


@pytest.fixture
def shop(store, serve, chat, cli, monkeypatch):
    """A tracked site with the title A on the first day."""
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url(SECRET))
    site = serve({"/": "<title>A</title>"})
    cli("sites", "add", "--no-browser", site.url())
    cli("daily", "--date", day(1))
    return site


def test_what_a_second_sweep_finds_is_told_and_nothing_twice(shop, chat, cli):
    for reply in (Reply("", 404), Reply("", 404), "<title>B</title>", "<title>B</title>"):
        shop.routes["/"] = reply
        cli("daily", "--date", day(2))
    cli("daily", "--date", day(3))
    assert [("New errors" in text, "“B”" in text) for text in texts(chat)] == [(True, False), (False, True)]


def test_the_next_day_makes_up_for_a_post_that_failed(shop, chat, cli):
    chat.routes[SECRET], shop.routes["/"] = Reply("", 404), "<title>B</title>"
    cli("daily", "--date", day(2))
    shop.routes["/"] = Reply("", 404)
    cli("daily", "--date", day(3))
    chat.routes[SECRET], shop.routes["/"] = "ok", "<title>B</title>"
    chat.requests.clear()
    for _ in range(2):
        cli("daily", "--date", day(4))
    change, failure, recovery = texts(chat)
    assert change.startswith(f"sitegauge, {day(2)}: 1 change")
    assert failure.startswith(f"sitegauge, {day(3)}: 1 new error")
    assert recovery.startswith(f"sitegauge, {day(4)}: 1 resolved")


def headlines(chat):
    return [text.partition(";")[0].removeprefix("sitegauge, ") for text in texts(chat)]


def test_an_outage_is_told_when_it_begins_and_when_it_ends(shop, chat, cli):
    for number, reply in enumerate([Reply("", 404)] * 3 + ["<title>A</title>"] * 2, start=2):
        shop.routes["/"] = reply
        cli("daily", "--date", day(number))
    assert headlines(chat) == [f"{day(2)}: 1 new error", f"{day(5)}: 1 resolved"]
    assert "Not collected" not in "".join(texts(chat))


def test_a_dismissed_finding_is_never_told(shop, chat, cli):
    chat.routes[SECRET], shop.routes["/"] = Reply("", 404), "<title>A</title><meta name=robots content=noindex>"
    cli("daily", "--date", day(2))
    assert headlines(chat) == [f"{day(2)}: 1 new error"]
    assert cli("dismiss", shop.url(), "not-indexable").exit_code == 0
    chat.routes[SECRET], shop.routes["/"] = "ok", "<title>A</title>"
    cli("daily", "--date", day(3))
    assert len(chat.requests) == 1


def test_a_failure_of_ours_that_goes_on_is_told_once(shop, chat, cli):
    challenge = Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})
    for number, reply in enumerate([challenge] * 3 + ["<title>A</title>", challenge], start=2):
        shop.routes["/"] = reply
        cli("daily", "--date", day(number))
    assert headlines(chat) == [f"{day(2)}: no changes", f"{day(6)}: no changes"]
    assert all("Not collected" in text for text in texts(chat))


def test_what_is_stored_after_the_health_function_ran_is_told_on_the_next_day(cloud, chat, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url(SECRET))
    history = open_history()
    history.save(report(metrics="page", title="A"), day(1))
    history.save(failed_report(metrics="page"), day(2))
    invoke("health.handler", {"date": day(2)})
    history.save(report(metrics="page", title="B"), day(2))
    for _ in range(2):
        invoke("health.handler", {"date": day(3)})
    assert [("No such name" in text, "“B”" in text) for text in texts(chat)] == [(True, False), (False, True)]


def test_a_day_that_format_1_noted_as_told_is_not_told_again(store, shop, chat, cli):
    shop.routes["/"] = "<title>B</title>"
    store.entries.put("webhook", {day(2): {"format": 1}})
    for number in (2, 3):
        cli("daily", "--date", day(number))
    assert chat.requests == []


def test_a_new_webhook_is_not_told_the_history_before_it(store, shop, chat, cli, monkeypatch):
    monkeypatch.delenv("SITEGAUGE_WEBHOOK")
    store.entries.delete("webhook", "open-since")
    shop.routes["/"] = "<title>B</title>"
    cli("daily", "--date", day(2))
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url(SECRET))
    for date in ("2017-01-03", day(3)):
        cli("daily", "--date", date)
    assert chat.requests == []


def test_a_site_that_was_added_after_the_sweep_is_no_failure_on_the_next_day(shop, chat, cli, monkeypatch):
    shop.routes["/new"] = "<title>New</title>"
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: day(1))
    cli("sites", "add", "--no-browser", shop.url("/new"))
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: day(2))
    assert (cli("daily").exit_code, chat.requests) == (0, [])
