"""A handler gives up on a silent site while there is still time to store or answer that."""

import json
import socket
import time

import pytest

from sitegauge.capture.deadline import Deadline
from sitegauge.model.failure_reason import FailureReason
from sitegauge.model.target import Target
from tests.cloud import invoke, sample_event, sns_event
from tests.environment import open_store


@pytest.fixture
def silent_url(monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"


def test_a_route_has_no_more_time_than_lambda_has_left(silent_url):
    answer = invoke("headers.http", sample_event("headers.http", silent_url), seconds_left=3.5)
    assert (answer["statusCode"], json.loads(answer["body"])["code"]) == (504, "timeout")
    assert " 25 s" not in answer["body"]
    assert Deadline(60).seconds == 60


def test_the_time_that_the_gateway_has_waited_counts(silent_url):
    event = sample_event("headers.http", silent_url)
    event["requestContext"]["timeEpoch"] = (time.time() - 26.5) * 1000
    answer = invoke("headers.http", event)
    assert answer["statusCode"] == 504
    assert " 25 s" not in answer["body"]


def test_a_sample_event_of_long_ago_has_the_usual_time(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    event = sample_event("headers.http", serve({"/": "<p>"}).url())
    event["requestContext"]["timeEpoch"] = 1583348638390
    assert invoke("headers.http", event)["statusCode"] == 200


def test_a_day_is_stored_as_failed_before_lambda_stops(cloud, silent_url):
    invoke("headers.daily", sns_event({"domain": silent_url, "metric": "headers"}), seconds_left=3.5)
    [day] = open_store().days.of_site(Target.parse(silent_url).key)
    error = day.records["headers"].outcome.error
    assert (error.code, error.reason) == ("timeout", FailureReason.THIS_MACHINE)
