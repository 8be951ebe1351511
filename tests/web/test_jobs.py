import json
import sys
import threading
import time

import pytest

from sitegauge.web import jobs
from sitegauge.web.jobs import BusyError, Job, read_job, run_job, start_job
from tests.cloud import gateway_event, invoke
from tests.environment import current_settings
from tests.sites.server import Reply


@pytest.fixture
def lambda_api(serve, monkeypatch):
    """Takes asynchronous invocations as Lambda's Invoke API does, and runs nothing."""
    api = serve(
        {f"/2015-03-31/functions/{name}Job/invocations": Reply(status=202) for name in ("Lighthouse", "Analyze")}
    )
    monkeypatch.setenv("AWS_ENDPOINT_URL_LAMBDA", api.url(""))
    monkeypatch.setenv("SITEGAUGE_WORKER", "LighthouseJob")
    return api


def pass_time(monkeypatch, seconds):
    later = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: later)


def finished(job_id):
    """Waits for the job's thread, and returns the job's state."""
    for thread in threading.enumerate():
        if thread.name == f"job-{job_id}":
            thread.join(60)
    return read_job(job_id, current_settings())


def test_on_lambda_a_worker_is_invoked_and_a_repeated_event_runs_once(store, lambda_api):
    runs = []
    job_id = start_job(runs.append, {"number": 2}, current_settings())
    [seen] = lambda_api.requests
    event = json.loads(seen.body)
    assert (seen.headers["x-amz-invocation-type"], read_job(job_id, current_settings())) == ("Event", Job())
    for _ in range(2):
        run_job(
            lambda arguments, _: runs.append(arguments) or [arguments["number"] * 2],
            event["id"],
            event["arguments"],
            current_settings(),
        )
    assert (runs, read_job(job_id, current_settings())) == ([{"number": 2}], Job([4]))


def test_the_worker_gets_no_credentials_and_trusts_no_host(serve, lambda_api, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_LIGHTHOUSE", f"{sys.prefix}/lighthouse")
    site = serve()
    event = gateway_event("/api/v1/metrics/lighthouse", url=site.url().replace("//", "//ann:s3cret@"))
    poll = invoke("lighthouse.http", event)["headers"]["location"]
    assert b"s3cret" not in lambda_api.requests[0].body
    invoke("lighthouse.job", json.loads(lambda_api.requests[0].body))
    assert (invoke("api.http", gateway_event(poll))["statusCode"], site.connections) == (403, 0)


def test_a_job_that_died_fails_and_later_expires(store, lambda_api, monkeypatch):
    job_id = start_job(str, {}, current_settings())
    pass_time(monkeypatch, jobs.START_WITHIN + 1)
    assert read_job(job_id, current_settings()).failure.code == "internal"
    pass_time(monkeypatch, jobs.KEPT_SECONDS)
    assert read_job(job_id, current_settings()) is None
    assert invoke("api.http", gateway_event(f"/api/v1/jobs/{job_id}"))["statusCode"] == 404


def test_a_fault_in_the_work_fails_the_job():
    assert finished(start_job(lambda *_: 1 / 0, {}, current_settings())).failure.code == "internal"


def test_locally_the_queue_is_bounded():
    release = threading.Event()

    def work(*_):
        return release.wait(10)

    waiting = []
    with pytest.raises(BusyError):  # noqa: PT012
        for _ in range(20):
            waiting.append(start_job(work, {}, current_settings()))
    release.set()
    assert [finished(job_id).result for job_id in waiting] == [True] * len(waiting) != []


def test_a_job_whose_server_stopped_fails_within_seconds(monkeypatch):
    with monkeypatch.context() as stopped:
        stopped.setattr(threading.Thread, "start", lambda _: None)
        stopped.setattr(jobs, "_room", threading.Semaphore())
        job_id = start_job(str, {}, current_settings())
    assert read_job(job_id, current_settings()) == Job()
    pass_time(monkeypatch, 11)
    assert "server stopped" in read_job(job_id, current_settings()).failure.message
