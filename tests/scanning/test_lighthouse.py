"""Real Lighthouse, which `make test` installs beside the environment."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import sitegauge
from sitegauge.model.report import Outcome
from sitegauge.scanning.lighthouse_reports import store_report, stored_report
from tests.cloud import gateway_event, invoke, sample_event
from tests.environment import current_settings, open_history
from tests.sites.pages import FIVE_LONG_TASKS
from tests.sites.server import Reply

PAGE = "<!doctype html><html lang=en><title>Home</title><h1>Hello</h1><img src=/gone.png>"
TOKEN = "token-for-tests"
MEASURED = Outcome("ok", 1, "rendered", {"scores": {"seo": 100}})


@pytest.fixture(autouse=True)
def lighthouse(monkeypatch):
    monkeypatch.setenv("SITEGAUGE_LIGHTHOUSE", str(Path(sys.prefix, "lighthouse")))
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")


@pytest.fixture
def github(serve, monkeypatch):
    """Answers "Create a gist" as GitHub's REST documentation describes it."""

    def create_gist(seen):
        if seen.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply('{"message": "Bad credentials"}', 401, type="application/json")
        files = json.loads(seen.body).get("files", {})
        if seen.method != "POST" or not files or not all(file.get("content") for file in files.values()):
            return Reply('{"message": "Validation Failed"}', 422, type="application/json")
        return Reply('{"id": "0a1b2c", "public": false}', 201, type="application/json")

    api = serve({"/gists": create_gist})
    monkeypatch.setenv("SITEGAUGE_GITHUB_API", api.url())
    return api


def get(handler, path, **query):
    answer = invoke(handler, gateway_event(path, **query))
    return answer["statusCode"], json.loads(answer["body"])


def polled(path):
    for _ in range(600):
        status, body = get("api.http", path)
        if status != 202:
            return status, body
        time.sleep(0.2)
    raise AssertionError("The job never ended")


def test_over_http_and_behind_the_guard(serve):
    inner = serve({"*": "1"}, host="127.0.0.2")
    site = serve({"/": f"{PAGE}<script src={inner.url('/a.js')}></script>"})
    status, started = get("lighthouse.http", "/api/v1/metrics/lighthouse", url=site.url())
    assert (status, get("api.http", started["poll"])[0]) == (202, 202)
    status, report = polled(started["poll"])
    outcome = report["metrics"]["lighthouse"]
    value = outcome["value"]
    assert (status, inner.connections) == (200, 0)
    assert "127.0.0.2 is not a public address" in outcome["incomplete"][0]
    assert {"performance", "accessibility", "best-practices", "seo"} <= value["scores"].keys()
    assert value["audits"]["largest-contentful-paint"]["value"] > 0
    assert value["failing"]["image-alt"]["score"] == 0
    _, full = get("api.http", value["report_url"])
    assert round(full["categories"]["seo"]["score"] * 100) == value["scores"]["seo"] < 100


def test_daily_with_a_gist(serve, cloud, github, monkeypatch, cli):
    cloud.client("ssm").put_parameter(Name=cloud.table, Value=TOKEN, Type="SecureString")
    monkeypatch.setenv("SITEGAUGE_GITHUB_TOKEN_PARAMETER", cloud.table)
    url = serve({"/": PAGE}).url()
    invoke("lighthouse.daily", sample_event("lighthouse.daily", url))
    history = open_history()
    [day] = history.days(url)
    summary, value = day.records["lighthouse"].summary, history.outcome(day.records["lighthouse"]).value
    assert summary["report_url"] == "https://googlechrome.github.io/lighthouse/viewer/?gist=0a1b2c"
    assert summary["performance"] == value["scores"]["performance"]
    gist = json.loads(github.requests[0].body)
    [(name, file)] = gist["files"].items()
    assert (gist["public"], name.endswith(".lighthouse.report.json")) == (False, True)
    assert file["content"].encode() == stored_report(value["stored_report"].rpartition("/")[2], current_settings())
    assert TOKEN not in json.dumps([cloud.items(), value])
    assert cli("replay", "-m", "lighthouse").stdout.endswith("1 day: 1 unchanged\n")


def test_in_a_sweep(serve, cli):
    url = serve({"/": PAGE}).url()
    cli("sites", "add", "--no-browser", "--lighthouse", url)
    result = cli("daily", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["metrics"]["lighthouse"]["collected"]) == (0, 1)
    metrics = json.loads(cli("history", url, "--format", "json").stdout)["metrics"]
    value = metrics["lighthouse"]["value"]
    assert (metrics["page"]["source"], metrics["lighthouse"]["source"]) == ("served", "rendered")
    full = json.loads(stored_report(value["stored_report"].rpartition("/")[2], current_settings()))
    assert round(full["categories"]["seo"]["score"] * 100) == value["scores"]["seo"]


def test_a_browser_of_one_process_sees_the_long_tasks_of_a_page(serve, monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "lighthouse")
    url = serve({"/": FIVE_LONG_TASKS}).url()
    command = [sys.executable, "-m", "sitegauge", "scan", url, "-m", "lighthouse", "--format", "json"]
    value = json.loads(subprocess.check_output(command))["metrics"]["lighthouse"]["value"]
    assert value["audits"]["total-blocking-time"]["value"] > 1750
    assert value["scores"]["performance"] < 80


def test_without_a_gist_the_scores_and_the_stored_report_remain(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)  # CI systems set this one, and it is not ours to use
    assert not store_report(MEASURED, b"{}", "https://example.com/", current_settings()).incomplete
    assert github.requests == []
    monkeypatch.setenv("SITEGAUGE_GITHUB_TOKEN", "expired")
    outcome = store_report(MEASURED, b"{}", "https://example.com/", current_settings())
    assert outcome.incomplete == ("No gist was made: GitHub answered 401",)
    assert outcome.value["report_url"].startswith("/api/v1/lighthouse/reports/")


def test_a_page_that_does_not_load_is_not_audited(serve):
    site = serve({"/": Reply(PAGE, 404)})
    status, problem = polled(get("lighthouse.http", "/api/v1/metrics/lighthouse", url=site.url())[1]["poll"])
    assert (status, problem["code"], site.paths) == (502, "http_status", ["/"])


def test_a_signed_in_scan_skips_it_and_says_why(serve):
    site = serve({"/": PAGE})
    report = sitegauge.scan(site.url().replace("//", "//ann:password@"), "lighthouse,page")
    assert (report.metrics["page"].status, report.metrics["lighthouse"].status) == ("ok", "skipped")
    assert "cannot sign in" in report.metrics["lighthouse"].reason
    assert [seen.path for seen in site.requests if "authorization" not in seen.headers] == []


def test_a_page_that_loops_times_out(serve):
    url = serve({"/": PAGE + "<script>for (;;);</script>"}).url()
    assert sitegauge.scan(url, "lighthouse", timeout=5).failures["lighthouse"].code == "timeout"


def test_it_runs_only_when_named_and_says_how_to_install_it(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("SITEGAUGE_LIGHTHOUSE", str(tmp_path))
    url = serve({"/": PAGE}).url()
    assert "lighthouse" not in sitegauge.scan(url, browser=False).metrics
    report = sitegauge.scan(url, "lighthouse,page")
    assert "sitegauge install lighthouse" in report.failures["lighthouse"].message
    assert report.metrics["page"].status == "ok"
    assert get("scan.http", "/api/v1/scan", url=url, metrics="lighthouse")[0] == 400
