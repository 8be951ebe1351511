import json
import subprocess
import sys

import pytest

from tests.cloud import ROOT, sample_event
from tests.environment import open_history


@pytest.fixture(autouse=True)
def in_a_clone(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_only_the_answer_goes_to_standard_output(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    url = serve({"/": "<p>"}).url()
    command = [sys.executable, "-m", "sitegauge", "invoke", "html_stats.daily", "-"]
    event = json.dumps(sample_event("html_stats.daily", url))
    run = subprocess.run(command, input=event, capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["collected"] == 1
    assert '"Scanned"' in run.stderr
    assert '"_aws"' in run.stderr
    assert [day.date for day in open_history().days(url)] == ["2027-01-02"]


def test_the_event_is_by_default_the_sample(cli):
    result = cli("invoke", "api.http")
    assert (result.exit_code, json.loads(result.stdout)["statusCode"]) == (0, 200)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_refused_request_is_printed_and_fails(cli, serve, tmp_path, encoding):
    site = serve({"/": "<p>"})
    (tmp_path / "event.json").write_text(json.dumps(sample_event("headers.http", site.url())), encoding=encoding)
    result = cli("invoke", "headers.http", tmp_path / "event.json")
    assert (result.exit_code, json.loads(result.stdout)["statusCode"], site.connections) == (1, 403, 0)


@pytest.mark.parametrize(
    ("words", "event", "cause"),
    [
        (["headers"], "", "headers.daily, headers.http"),
        (["headers.http", "-"], "{", "not JSON"),
        (["headers.http", "-"], "[]", "JSON object"),
        (["headers.http", "absent.json"], "", "No such file"),
    ],
)
def test_wrong_usage_is_named(cli, words, event, cause):
    result = cli("invoke", *words, input=event)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_it_says_where_it_must_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "clone" in cli("invoke", "api.http").stderr
