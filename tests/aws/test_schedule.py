import json
import threading
from collections import Counter
from urllib.parse import parse_qsl

import pytest

from sitegauge.model import clock
from sitegauge.model.failure import StoreError, UsageError
from sitegauge.tracking import health
from tests.cloud import invoke, sample_event, sns_event
from tests.sites.server import Reply

DATE = "2027-01-02"


@pytest.fixture
def published(cloud):
    """Takes the messages that have reached the topic, from a queue that listens to it."""
    sqs = cloud.client("sqs")
    queue = sqs.create_queue(QueueName=cloud.table)["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    cloud.client("sns").subscribe(TopicArn=cloud.topic, Protocol="sqs", Endpoint=arn)

    def take():
        messages = []
        while batch := sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10).get("Messages"):
            messages += [json.loads(json.loads(received["Body"])["Message"]) for received in batch]
        return sorted(messages, key=lambda message: (message["domain"], "metric" in message))

    return take


def track(cli, count):
    cli("sites", "import", "-", input="".join(f"s{number:03}.example\n" for number in range(count)))


def test_each_site_gets_a_message_with_the_day(published, cli):
    track(cli, 23)
    long_url = "https://z.example/" + "x" * 2000
    cli("sites", "add", "a.example", "--no-browser", "--lighthouse")
    cli("sites", "add", long_url)
    assert invoke("fan_out.handler", sample_event("fan_out.handler")) == {"date": DATE, "sites": 25, "published": 26}
    messages = published()
    assert messages[:3] == [
        {"domain": "a.example", "date": DATE, "browser": False},
        {"domain": "a.example", "date": DATE, "metric": "lighthouse"},
        {"domain": long_url, "date": DATE},
    ]
    assert messages[3:] == [{"domain": f"s{number:03}.example", "date": DATE} for number in range(23)]


def test_from_the_schedule_to_the_ledger_with_a_catch_up(published, cli, serve, monkeypatch, capsys):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    monkeypatch.setattr("sitegauge.tracking.collect.PAUSE_BEFORE_RELOAD", 0)
    site = serve({"/good": "<p>", "/lost": "<p>", "/down": Reply("", 503)})
    cli("sites", "add", "--no-browser", *(site.url(path) for path in ("/good", "/lost", "/down", "/gone")))
    invoke("fan_out.handler", {"date": DATE})
    invoke("scan.daily", sns_event(*(message for message in published() if "/lost" not in message["domain"])))

    capsys.readouterr()
    assert invoke("health.handler", sample_event("health.handler"))["causes"] == {"http_status": 2}
    [emitted] = [json.loads(line) for line in capsys.readouterr().out.splitlines() if '"_aws"' in line]
    assert {
        metric["Name"]: emitted[metric["Name"]] for metric in emitted["_aws"]["CloudWatchMetrics"][0]["Metrics"]
    } == {
        "SitesExpected": [4],
        "SitesCollected": [1],
        "SitesFailed": [2],
        "SitesNeverAttempted": [1],
        "FailureShare": [0.75],
    }

    invoke("fan_out.handler", {"date": DATE, "catch_up": True})
    again = published()
    assert [message["domain"] for message in again] == [site.url("/down"), site.url("/lost")]
    site.routes["/down"] = "<p>"
    invoke("scan.daily", sns_event(*again))
    ledger = json.loads(invoke("health.http", sample_event("health.http"))["body"])
    assert (ledger["collected"], [problem["site"] for problem in ledger["sites"]]) == (3, [site.url("/gone")])
    assert invoke("fan_out.handler", {"date": DATE, "catch_up": True})["published"] == 0


def test_a_sweep_that_never_ran_is_all_failure_and_no_scan_finds_that_out(cloud, cli, monkeypatch):
    from botocore.client import BaseClient

    track(cli, 3)
    calls, call = [], BaseClient._make_api_call
    monkeypatch.setattr(BaseClient, "_make_api_call", lambda *args: calls.append(args[1]) or call(*args))
    ledger = invoke("health.handler", {})
    assert (ledger["date"], ledger["never_attempted"], ledger["failure_share"]) == (clock.today(), 3, 1)
    assert set(calls) == {"GetItem", "Query"}


def test_a_later_release_s_metric_is_not_missed_on_a_day_before_it(cloud, cli, monkeypatch):
    track(cli, 1)
    invoke("fan_out.handler", {"date": DATE})
    monkeypatch.setattr(health, "_scan_metrics", lambda: ["novel"])
    assert "novel" not in invoke("health.handler", {"date": DATE})["metrics"]
    assert "novel" in invoke("health.handler", {"date": "2999-01-01"})["metrics"]


@pytest.fixture
def refusing_sns(cloud, serve, monkeypatch):
    """Answers PublishBatch as SNS documents it, and fails the entries of each site as often as it is told to."""
    refusals, accepted, lock = Counter(), [], threading.Lock()

    def publish_batch(request):
        form, failed = dict(parse_qsl(request.body.decode())), ""
        for name in (name.removesuffix("Id") for name in form if name.endswith(".Id")):
            domain = json.loads(form[f"{name}Message"])["domain"]
            with lock:
                refusals[domain] -= 1
                if refusals[domain] < 0:
                    accepted.append(domain)
                else:
                    failed += f"<member><Id>{form[f'{name}Id']}</Id><Code>InternalError</Code></member>"
        result = f"<PublishBatchResult><Failed>{failed}</Failed></PublishBatchResult>"
        return Reply(f"<PublishBatchResponse>{result}</PublishBatchResponse>", type="text/xml")

    monkeypatch.setenv("AWS_ENDPOINT_URL_SNS", serve({"/": publish_batch}).url())
    monkeypatch.setattr("sitegauge.tracking.topic._PAUSES", (0, 0, 0))
    return refusals, accepted


def test_only_the_entries_that_failed_are_published_again(refusing_sns, cli):
    refusals, accepted = refusing_sns
    track(cli, 25)
    refusals.update({"s003.example": 2, "s004.example": 1, "s024.example": 1})
    assert invoke("fan_out.handler", {})["published"] == len(accepted) == len(set(accepted)) == 25


def test_an_entry_that_keeps_failing_fails_the_run_after_the_others(refusing_sns, cli):
    refusals, accepted = refusing_sns
    track(cli, 25)
    refusals["s000.example"] = 99
    with pytest.raises(StoreError, match="refused 1 of 25 messages: InternalError"):
        invoke("fan_out.handler", {})
    assert len(accepted) == 24


@pytest.mark.parametrize("event", [{"date": "yesterday"}, {"catch_up": "false"}, {"time": 5}, []])
def test_a_wrong_event_is_refused(event, cloud):
    with pytest.raises(UsageError):
        invoke("fan_out.handler", event)


def test_the_fan_out_needs_a_topic():
    with pytest.raises(UsageError, match="SITEGAUGE_TOPIC"):
        invoke("fan_out.handler", {})
