"""A kill, a full disk, a rival sweep, and a DynamoDB that is busy or behind."""

import json
import os
import resource
import subprocess
import sys
import threading
from collections import Counter
from itertools import count

import pytest
import requests

from sitegauge.history.changes import Feed
from sitegauge.model.failure import StoreError
from sitegauge.model.settings import Settings
from tests.cloud import gateway_event, invoke, sns_event, template
from tests.days import day
from tests.environment import open_history, open_store
from tests.sites.server import Reply
from tests.tracking.test_sweep import daily, states

DAILY = [sys.executable, "-m", "sitegauge", "daily", "--date", day(2)]
THROTTLED = {"__type": "com.amazonaws.dynamodb.v20120810#ThrottlingException", "message": "Throughput exceeded"}

# Ends the process where a real kill would hurt most. It is given the function, as `module:owner.name`.
KILLED_IN = """
import os, pkgutil, signal, sys
from sitegauge.cli import main
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
main()
"""


def second_day_due(serve, cli):
    """Two sites that were collected on the first day, and have another title now."""
    site = serve({"*": "<title>Before</title>"})
    cli("sites", "add", "--no-browser", site.url("/a"), site.url("/b"))
    cli("daily", "--date", day(1))
    site.routes["*"] = "<title>After</title>"
    site.requests.clear()
    return site


def assert_resumes(cli, site):
    assert states(daily(cli, "--date", day(2))[1]) == (2, 2, 0, 0)
    history = open_history()
    for path in ("/a", "/b"):
        titles = [history.report(each).metrics["page"].value["title"] for each in history.days(site.url(path))]
        assert titles == ["Before", "After"]
    assert [change.after for change in Feed(history.store, metric="page")] == ["After", "After"]


@pytest.mark.parametrize(
    ("function", "leaves_drafts"),
    [("os.fsync", True), ("sitegauge.store.local.entries:SqliteEntries.update", False)],
    ids=["in a blob", "in the transaction"],
)
def test_a_kill_in_the_middle_of_a_write(function, leaves_drafts, serve, cli):
    site = second_day_due(serve, cli)
    killed = subprocess.run([sys.executable, "-c", KILLED_IN, function, *DAILY[3:], "--concurrency", "1"])
    assert killed.returncode == -9
    assert list(open_store().days.on_date(day(2))) == []
    assert_resumes(cli, site)

    drafts = list(Settings.from_environment().home.glob("blobs/*/*/.*"))
    cli("prune")
    assert any(draft.exists() for draft in drafts) == leaves_drafts  # a young one's writer may be alive
    for draft in drafts:
        os.utime(draft, (0, 0))
    cli("prune")
    assert not any(draft.exists() for draft in drafts)


@pytest.mark.parametrize(("room", "cause"), [(1000, "history.sqlite cannot be used"), (100_000, "File too large")])
def test_a_full_disk(room, cause, serve, cli):
    site = second_day_due(serve, cli)
    site.routes["*"] += os.urandom(150_000).hex()
    limit = (resource.RLIMIT_FSIZE, (room, room))
    sweep = subprocess.run(DAILY, preexec_fn=lambda: resource.setrlimit(*limit), capture_output=True, text=True)
    assert (sweep.returncode, cause in sweep.stderr, "Traceback" in sweep.stderr) == (2, True, False)
    assert_resumes(cli, site)


def test_a_second_sweep_waits_and_repeats_nothing(serve, cli, monkeypatch):
    site, reached, may_answer = second_day_due(serve, cli), threading.Event(), threading.Event()

    def held_back(_):
        reached.set()
        may_answer.wait(30)
        return site.routes["*"]

    site.routes["/a"] = held_back
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", site.url("/hook"))
    with subprocess.Popen(DAILY) as first:
        assert reached.wait(30)
        with subprocess.Popen(DAILY, stderr=subprocess.PIPE, text=True) as second:
            said = second.stderr.readline()
            may_answer.set()
            second.communicate()
    assert (first.returncode, second.returncode, "Another sweep is running" in said) == (0, 0, True)
    loads = Counter(site.loaded_paths)
    assert loads.pop("/hook") == 1
    assert loads.keys() == {"/a", "/b"}
    assert set(loads.values()) <= {2, 3, 4}  # a new site's change takes up to four loads, as time allows


@pytest.fixture
def dynamodb(cloud, serve, monkeypatch):
    """Stands in front of moto. A test sets `answer(operation, request)`, which gives None to let a request through."""
    one_at_a_time = threading.Lock()

    def relay(seen):
        operation, media_type = seen.headers["x-amz-target"].rpartition(".")[2], seen.headers["content-type"]
        with one_at_a_time:
            if (answer := front.answer(operation, json.loads(seen.body))) is not None:
                return Reply(json.dumps(answer), 400 if "__type" in answer else 200, type=media_type)
            passed = requests.post(cloud.endpoint, seen.body, headers=seen.headers)
        return Reply(passed.content, passed.status_code, type=media_type)

    front = serve({"/": relay})
    front.answer = lambda *_: None
    monkeypatch.setenv("AWS_ENDPOINT_URL_DYNAMODB", front.url())
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    return front


def test_throttled_requests_and_unprocessed_items_are_sent_again(dynamodb, serve, cli, monkeypatch):
    monkeypatch.setattr("sitegauge.tracking.collect._FURTHER_LOADS_OF_A_NEW_SITE", 0)  # they depend on the time left
    site, calls = second_day_due(serve, cli), Counter()

    def busy(operation, request):
        calls[text := json.dumps(request)] += 1
        if calls[text] == 1 and operation == "BatchWriteItem":
            return {"UnprocessedItems": request["RequestItems"]}
        return THROTTLED if calls[text] == 1 else None

    dynamodb.answer = busy
    assert_resumes(cli, site)
    assert Counter(site.loaded_paths) == {"/a": 2, "/b": 2}


def test_throttling_that_lasts_stops_a_sweep_which_then_resumes(dynamodb, serve, cli):
    site = second_day_due(serve, cli)
    dynamodb.answer = lambda operation, request: THROTTLED if "#state" in json.dumps(request) else None
    stopped = cli("daily", "--date", day(2))
    assert (stopped.exit_code, "ThrottlingException" in stopped.stderr, "resumes" in stopped.stderr) == (2, True, True)
    dynamodb.answer = lambda *_: None
    assert_resumes(cli, site)


def test_throttling_that_lasts_fails_a_message_and_is_503_before_the_gateway_gives_up(dynamodb, monkeypatch):
    settings = template()["Globals"]["Function"]["Environment"]["Variables"]
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", str(settings["AWS_MAX_ATTEMPTS"]))
    dynamodb.answer = lambda *_: THROTTLED
    assert invoke("api.http", gateway_event("/api/v1/sites"))["statusCode"] == 503
    longest_pauses = (2**retry for retry in range(len(dynamodb.requests) - 1))
    assert 0 < sum(longest_pauses) < 20
    with pytest.raises(StoreError, match="ThrottlingException"):
        invoke("scan.daily", sns_event({"domain": "http://127.0.0.1:9/"}))


def test_a_sweep_s_ledger_does_not_wait_for_the_index(dynamodb, serve, cli):
    site = second_day_due(serve, cli)
    dynamodb.answer = lambda _, request: {"Items": []} if "IndexName" in request else None
    assert_resumes(cli, site)


def test_an_empty_page_is_not_the_last(dynamodb, cli):
    cli("sites", "add", "a.example")
    pages, start = count(), {"domain": {"S": "#site"}, "date": {"S": "#0"}}
    dynamodb.answer = lambda *_: None if next(pages) else {"Items": [], "LastEvaluatedKey": start}
    assert cli("sites", "list").stdout == "a.example\n"


def test_no_query_holds_a_longer_key_than_dynamodb_takes(dynamodb):
    assert list(Feed(open_store(), "example.com/" + "a" * 500).with_places("z" * 1000)) == []
    values = [json.loads(seen.body)["ExpressionAttributeValues"].values() for seen in dynamodb.requests]
    assert max(len(value["S"]) for of_query in values for value in of_query) <= 1024
