"""What the daily message says, how it fits each service, and its way through Apprise."""

import email
import email.policy
import json
import logging
import random
import socketserver
import threading

import pytest

from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.finding import Finding
from sitegauge.model.stored.change import Change
from sitegauge.tracking.ledger import Ledger, Problem
from sitegauge.tracking.messages.daily_message import News, compose_message
from sitegauge.tracking.messages.parts import fit_message
from sitegauge.tracking.messages.posting import WebhookError, post_message
from tests.days import day
from tests.sites.authority import Issued
from tests.sites.server import Reply

HOSTILE = "<b>@everyone</b> [click](http://evil.test) <!channel>"


def found(site, message, severity="error", url=None, **life):
    finding = Finding("rule", url or f"https://{site}/", message, severity, advice="Mend it.")
    return StoredFinding(site, finding, day(1), **life)


def change(site, summary, before=1, after=2, subject=""):
    return Change(site, day(2), "page", summary, before, after, subject, day(1))


def message(**news):
    return compose_message(Ledger(day(2), 9, 0, {}, []), News(**news))


def text(**news):
    [body] = fit_message(message(**news), 14_000, len)
    return body


def busy_day(errors=40, others=300):
    return message(
        opened=[found(f"e{number}.test", f"Fault no. {number}; {HOSTILE}") for number in range(errors)],
        changes=[change(f"c{number}.test", f"Größe {number} " * 9) for number in range(others)],
        problems=[Problem("late.test", [], ["html"])],
    )


def test_the_order():
    assert text(
        problems=[Problem("a.test", [], ["html"])],
        changes=[change("b.test", "Title changed")],
        opened=[found("c.test", "Due soon", "warning"), found("d.test", "Broken")],
        resolved=[found("e.test", "Was broken", until=day(2))],
    ).split("\n\n") == [
        "New errors\n• d.test: Broken\n  Mend it.",
        f"Resolved\n• e.test: Was broken (began on {day(1)})",
        "New warnings\n• c.test: Due soon\n  Mend it.",
        "Changes\n• b.test\n  Title changed",
        "Not collected\n• a.test: never attempted",
    ]
    assert message() is None


def test_an_outage_that_gave_way_to_another_is_not_resolved():
    ended = [found(site, "It answers 500", is_outage=True, until=day(2)) for site in ("a.test", "b.test")]
    told = message(opened=[found("a.test", "A database error", is_outage=True)], resolved=ended)
    assert "1 resolved" in told.title
    assert told.sections[1].entries == [f"• b.test: It answers 500 (began on {day(1)})"]


def test_one_cause_on_many_sites_is_one_line():
    sites = [f"s{number:02}.test" for number in range(50)]
    body = text(
        opened=[found(site, f"{site}.js failed", url=f"https://cdn.example/{site}.js") for site in sites]
        + [found(site, f"https://{site}/ answers 503", is_outage=True) for site in sites[:3]],
        changes=[change(site, f"jQuery 3.{n} to 4.0", f"3.{n}", "4.0", "jQuery") for n, site in enumerate(sites)],
    )
    assert [line.partition(" (")[0] for line in body.splitlines() if line.startswith("•")] == [
        "• 50 sites: s00.test.js failed, and the like",
        "• 3 sites: the site answers 503",
        "• 50 sites: jQuery is now 4.0",
    ]
    assert "s09.test and 40 more)" in body


def test_every_part_fits_and_errors_are_never_cut():
    generator = random.Random(1)
    for _ in range(60):
        errors, limit = generator.randrange(40), generator.choice([500, 1000, 2000, 14_000])
        busy = busy_day(errors, generator.randrange(200, 300))
        bodies = fit_message(busy, limit, len)
        assert all(0 < len(body) <= limit - len(busy.title) - 2 for body in bodies)
        whole = "\n".join(bodies)
        assert whole.count("Fault no.") == errors
        assert " more: sitegauge changes" in whole
        assert "Not collected" in whole


def test_a_flood_of_errors_ends_in_a_count():
    bodies = fit_message(busy_day(5000), 160, len)
    assert len(bodies) < 25
    assert "more: sitegauge findings" in "".join(bodies)


def test_json(serve):
    service = serve({"/hook": "ok"})
    post_message(f"json://127.0.0.1:{service.port}/hook", busy_day(1, 1))
    [sent] = [json.loads(request.body) for request in service.requests]
    assert sent["title"].startswith(f"sitegauge, {day(2)}: 1 new error, 1 change on 1 site")
    assert HOSTILE in sent["message"].replace("\u200b", "")


def test_discord(serve, monkeypatch):
    service = serve({"*": "{}"})
    monkeypatch.setattr("apprise.plugins.discord.NotifyDiscord.notify_url", service.url("/api"))
    post_message(f"discord://{'1' * 18}/{'t' * 60}", busy_day())
    contents = [json.loads(request.body)["content"] for request in service.requests]
    assert max(map(len, contents)) <= 2000
    whole = "".join(contents)
    assert (whole.count("Fault no."), "@everyone" in whole, "](" in whole) == (40, False, False)
    assert not any(b"github" in request.body for request in service.requests)


def test_teams(serve):
    service = serve({"*": "{}"}, tls=Issued("server").tls())
    post_message(f"workflows://127.0.0.1:{service.port}/abc/def?verify=no", busy_day(6))
    cards = [json.loads(request.body)["attachments"][0]["content"]["body"] for request in service.requests]
    texts = [card[-1]["text"] for card in cards]
    assert max(map(len, texts)) <= 1000
    assert ("".join(texts).count("Fault no"), "<b>" in "".join(texts), "](" in "".join(texts)) == (6, False, False)


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.mails.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write(b"250 ok\r\n")


@pytest.mark.parametrize("form", ["", "&format=html"])
def test_mail(form):
    with socketserver.TCPServer(("127.0.0.1", 0), _Smtp) as server:
        server.mails = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"127.0.0.1:{server.server_address[1]}"
        post_message(f"mailto://{address}?smtp=127.0.0.1&from=a@example.com&to=b@example.com{form}", busy_day(1, 1))
        server.shutdown()
    [mail] = [email.message_from_bytes(each, policy=email.policy.default) for each in server.mails]
    assert "1 new error" in mail["subject"]
    assert ("&lt;b&gt;" if form else HOSTILE) in mail.get_body().get_content().replace("\u200b", "")


@pytest.mark.parametrize("scheme", ["json", "http", "nosuchservice"])
def test_a_failure_shows_the_url_nowhere(serve, caplog, monkeypatch, scheme):
    monkeypatch.setattr("sitegauge.tracking.messages.posting._PAUSES", (0, 0))
    caplog.set_level(logging.DEBUG)
    service = serve({"*": Reply(status=500)})
    with pytest.raises(WebhookError) as raised:
        post_message(f"{scheme}://127.0.0.1:{service.port}/s3cret", busy_day(1, 1))
    assert "s3cret" not in caplog.text + str(raised.value)
    assert len(service.requests) == (0 if scheme == "nosuchservice" else 3)
