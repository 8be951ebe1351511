"""The retry policy, which every kind of load shares."""

import copy

import pytest

from sitegauge.capture.failures import DroppedConnection, Unreachable
from sitegauge.capture.retries import pause_before_retry, rejects_our_user_agent
from sitegauge.model.response import Headers, Response


def answer(status, *headers):
    return Response("https://example.com/", status, Headers(headers))


@pytest.mark.parametrize(
    ("result", "retries"),
    [
        (answer(200), 0),
        (answer(404), 0),
        (answer(500), 0),
        (answer(502), 1),
        (answer(522), 1),
        (answer(429), 3),
        (answer(503, ("retry-after", "0")), 3),
        (Unreachable("example.com"), 1),
    ],
)
def test_how_often_a_request_is_sent_again(result, retries):
    assert [made for made in range(5) if pause_before_retry(result, made) is not None] == list(range(retries))


def test_a_failure_of_a_special_kind_can_be_copied():
    failure = Unreachable("example.com")
    assert copy.deepcopy(failure).to_dict() == failure.to_dict()


def test_a_rejection_gets_a_browsers_headers_but_a_challenge_does_not():
    assert rejects_our_user_agent(answer(403))
    assert rejects_our_user_agent(DroppedConnection("example.com"))
    assert not rejects_our_user_agent(answer(403, ("cf-mitigated", "challenge")))
    assert not rejects_our_user_agent(Unreachable("example.com"))
