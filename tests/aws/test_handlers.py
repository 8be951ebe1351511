import json
import logging

import pytest

import sitegauge
from sitegauge.metrics import find_metric, metric_names
from sitegauge.model.failure import StoreError
from tests.cloud import ROOT, gateway_event, invoke, sample_event, sns_event, template
from tests.environment import open_history
from tests.sites.server import Reply

FUNCTIONS = {
    "css-colors": "css_colors",
    "css": "css_stats",
    "html": "html_stats",
    **{
        name: name.replace("-", "_")
        for name in ("headers", "network", "page", "screenshot-colors", "technologies", "vitals")
    },
}


@pytest.fixture
def site(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    return serve(folder=ROOT / "demo" / "site")


def stored(url):
    history = open_history()
    return [history.report(day).to_dict() for day in history.days(url)]


def steady(name, outcome):
    """Without what differs between two loads of one page."""
    assert outcome["status"] == "ok", outcome
    value = outcome["value"]
    return outcome["source"], sorted(value) if name == "vitals" else {
        key: value[key] for key in value.keys() - {"timings"}
    }


def test_every_handler_has_a_function_and_a_sample_event():
    functions = [item for item in template()["Resources"].values() if item["Type"] == "AWS::Serverless::Function"]
    declared = {function["Properties"]["Handler"] for function in functions}
    assert declared == {path.stem for path in (ROOT / "events").glob("*.json")}
    assert {handler.partition(".")[0] for handler in declared} == {
        path.stem for path in (ROOT / "functions").glob("*.py")
    }


@pytest.mark.parametrize("name", FUNCTIONS)
def test_sample_events_give_the_same_value_through_every_interface(name, site, cloud):
    function, url = FUNCTIONS[name], site.url()
    answer = invoke(f"{function}.http", sample_event(f"{function}.http", url))
    invoke(f"{function}.daily", sample_event(f"{function}.daily", url))
    expected = steady(name, sitegauge.scan(url, name, not find_metric(name).prefers_served).to_dict()["metrics"][name])
    assert answer["statusCode"] == 200
    assert steady(name, json.loads(answer["body"])["metrics"][name]) == expected
    assert steady(name, stored(url)[0]["metrics"][name]) == expected
    [item] = cloud.days()
    assert item.keys() == {"domain", "date", name}
    assert (item["domain"], item["date"]) == ({"S": url.rstrip("/")}, {"S": "2027-01-02"})


def test_scan_stores_everything_from_one_load_and_a_repeat_changes_nothing(site, cloud):
    event = sample_event("scan.daily", site.url())
    assert invoke("scan.daily", event)["collected"] == 1
    first = cloud.items()
    assert invoke("scan.daily", event)["unchanged"] == 1
    assert cloud.items() == first
    assert site.paths.count("/") == 1
    answered = json.loads(invoke("scan.http", sample_event("scan.http", site.url()))["body"])["metrics"]
    [report] = stored(site.url())
    assert report["metrics"].keys() == answered.keys() >= FUNCTIONS.keys()
    for name, outcome in report["metrics"].items():
        assert steady(name, outcome) == steady(name, answered[name])
    digest = report["metrics"]["screenshot-colors"]["value"]["screenshot"]["sha256"]
    assert open_history().store.blobs.get(f"screenshots/{digest}.png").startswith(b"\x89PNG")


def test_a_failure_is_stored_until_a_success_replaces_it(site, store):
    def deliver(page):
        site.routes["/"] = page
        invoke("html_stats.daily", sns_event({"domain": site.url(), "metric": "html"}))
        return stored(site.url())[0]["metrics"]["html"]

    assert deliver(Reply("", 404))["error"]["code"] == "http_status"
    assert site.loaded_paths == ["/", "/"]  # the second load confirms the error
    assert deliver("<p>")["value"]["elements"]["p"] == 1
    assert deliver(Reply("", 404))["status"] == "ok"


def test_a_passing_failure_is_retried(site, store):
    replies = iter([Reply("", 503), "<p>"])
    site.routes["/"] = lambda _: next(replies)
    invoke("html_stats.daily", sns_event({"domain": site.url()}))
    assert stored(site.url())[0]["metrics"]["html"]["status"] == "ok"


def test_a_value_too_large_for_an_item(site, cloud):
    site.routes["/"] = "".join(f"<x-{number} a{number}></x-{number}>" for number in range(20_000))
    invoke("html_stats.daily", sns_event({"domain": site.url()}))
    assert len(json.dumps(stored(site.url()))) > 400_000
    assert len(json.dumps(cloud.items())) < 2000


def test_a_very_long_url_still_has_a_key(site, cloud):
    url = site.url("/?" + "x" * 5000)
    invoke("html_stats.daily", sns_event({"domain": url}))
    assert stored(url)[0]["url"] == url
    assert len(cloud.days()[0]["domain"]["S"]) <= 1024


def test_the_day_comes_from_the_message_or_else_its_timestamp(site):
    messages = {"domain": site.url(), "date": "2026-05-06"}, {"domain": site.url()}
    invoke("headers.daily", sns_event(*messages, timestamp="2026-12-31T23:59:59.999Z"))
    assert [report["date"] for report in stored(site.url())] == ["2026-05-06", "2026-12-31"]


def test_a_message_can_switch_the_browser_off(site):
    invoke("scan.daily", sns_event({"domain": site.url(), "browser": False}))
    metrics = stored(site.url())[0]["metrics"]
    assert (metrics["html"]["source"], metrics["vitals"]["status"]) == ("served", "skipped")


def test_malformed_messages_are_counted_and_spoil_no_other(site, capsys, caplog):
    url = site.url()
    malformed = ["", "{", "[]", "[" * 100_000, {}, {"domain": 1}, {"domain": "ftp://ann:s3cret@x"}]
    malformed += [{"domain": url, **fault} for fault in ({"date": "2027-02-30"}, {"metric": "x"}, {"browser": "no"})]
    event = sns_event(*malformed, {"domain": url})
    event["Records"].insert(0, {"not": "sns"})
    with caplog.at_level(logging.INFO):
        assert invoke("html_stats.daily", event) == {"collected": 1, "unchanged": 0, "malformed": 11}
    [emitted] = [json.loads(line) for line in capsys.readouterr().out.splitlines() if '"_aws"' in line]
    assert sum(emitted["MalformedMessages"]) == 11
    causes = [record.cause for record in caplog.records if record.msg == "Malformed message"]
    assert len(causes) == 11
    assert "s3cret" not in "".join(causes)


def test_a_store_that_fails_makes_lambda_retry(site, cloud, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_BUCKET", "absent")
    with pytest.raises(StoreError):
        invoke("html_stats.daily", sns_event({"domain": site.url()}))
    assert cloud.items() == []


def test_no_request_or_message_can_reach_a_private_address(serve):
    site = serve({"/": "<p>"})
    answer = invoke("html_stats.http", gateway_event("/api/v1/metrics/html", url=site.url(), allow="127.0.0.1"))
    invoke("html_stats.daily", sns_event({"domain": site.url(), "allow": "127.0.0.1"}))
    assert (answer["statusCode"], json.loads(answer["body"])["code"]) == (403, "forbidden_address")
    assert stored(site.url())[0]["metrics"]["html"]["error"]["code"] == "forbidden_address"
    assert site.connections == 0


def test_credentials_reach_neither_log_nor_store(site, cloud, caplog, capsys):
    with caplog.at_level(logging.INFO, "sitegauge"):
        invoke("headers.daily", sns_event({"domain": site.url().replace("//", "//ann:s3cret@")}))
    assert "authorization" in site.requests[0].headers
    logged = [vars(record) for record in caplog.records if record.name.startswith("sitegauge")]
    assert logged
    assert "s3cret" not in f"{logged} {capsys.readouterr()} {cloud.items()} {stored(site.url())}"


def test_the_schema_describes_every_metric():
    schema = json.loads(invoke("api.http", sample_event("api.http"))["body"])
    assert schema["components"]["schemas"]["Outcomes"]["properties"].keys() == set(metric_names())
