"""The built functions under Lambda's emulator, against moto and a site on loopback."""

import io
import json
import os
import signal
import ssl
import time
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme
from PIL import Image, ImageColor

from sitegauge.metrics import select_metrics
from sitegauge.model.profile import HistoryKey
from sitegauge.model.target import Target
from tests.cloud import ROOT, gateway_event, sample_event, sns_event
from tests.environment import open_history
from tests.sites.pages import FIVE_LONG_TASKS
from tests.sites.server import Reply
from tests.stack.built import size, stack
from tests.stack.emulator import emulated


@pytest.fixture
def site(serve):
    return serve(folder=ROOT / "demo/site")


@pytest.fixture
def start(cloud):
    return lambda handler, **settings: emulated(handler, cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1"} | settings)


@pytest.fixture
def through_worker(start, serve):
    """The result of a request that starts a job. `lambda_service` stands in for Lambda's queue of events."""

    def request(handler, event, field_to_poll):
        lambda_service = serve({"*": Reply(status=202)})
        with start(handler, AWS_ENDPOINT_URL_LAMBDA=lambda_service.url()) as function:
            poll = json.loads(function.invoke(event)["body"])[field_to_poll]
        [queued] = lambda_service.requests
        with start(stack().handler_at(queued.path.split("/")[-2])) as function:
            function.invoke(json.loads(queued.body))
        with start("api.http") as function:
            return json.loads(function.invoke(gateway_event(urlsplit(poll).path))["body"])

    return request


def stored(url):
    history = open_history()
    return [history.report(day).to_dict()["metrics"] for day in history.days(url)]


def failures(outcomes):
    return {
        name: outcome for name, outcome in outcomes.items() if outcome["status"] != "ok" or outcome.get("incomplete")
    }


def test_a_light_function_stores_a_message_in_the_table(start, site, cloud):
    with start("css_colors.daily") as function:
        assert function.invoke(sample_event("css_colors.daily", site.url()))["collected"] == 1
        assert list(function.tmp.iterdir()) == []
    [item] = cloud.days()
    assert item["css-colors"]["M"]["status"] == {"S": "ok"}
    assert stored(site.url())[0]["css-colors"]["value"]["colors"]


def test_a_function_is_confined_as_on_lambda(start, site):
    with start("headers.http") as function:
        assert function.invoke(sample_event("headers.http", site.url()))["statusCode"] == 200
        runtime = Path(f"/proc/{function.processes()[-1]}")
        mounts = map(str.split, (runtime / "mounts").read_text().splitlines())
        writable = {path for _, path, _, options, *_ in mounts if options.startswith("rw")}
        assert {path for path in writable if not path.startswith(("/proc", "/dev/"))} == {"/tmp"}
        assert (runtime / "uid_map").read_text().split()[0] != "0"
        assert "CapEff:\t0000000000000000" in (runtime / "status").read_text()
        assert not (runtime / "root/dev/shm").exists()


def test_a_browser_function_collects_every_metric_and_its_screenshot_gets_a_thumbnail(start, site, cloud):
    with start("scan.daily") as function:
        assert function.invoke(sample_event("scan.daily", site.url()))["collected"] == 1
        assert size(function.tmp) < stack().functions["scan.daily"]["EphemeralStorage"]["Size"] * 2**20 / 2
    [outcomes] = stored(site.url())
    assert list(outcomes) == [metric.name for metric in select_metrics()]
    assert failures(outcomes) == {}
    assert {outcome["source"] for outcome in outcomes.values()} == {"rendered"}
    assert "wappalyzer" in json.dumps(outcomes["technologies"]["value"]["packs"])
    assert outcomes["vitals"]["value"]["fcp_ms"]

    digest, blobs = outcomes["screenshot-colors"]["value"]["screenshot"]["sha256"], open_history().store.blobs
    event = sample_event("convert_images.handler")
    event["Records"][0]["s3"]["object"]["key"] = f"screenshots/{digest}.png"
    with start("convert_images.handler") as function:
        assert function.invoke(event)["converted"] == 1
    assert Image.open(io.BytesIO(blobs.get(f"thumbnails/{digest}.webp"))).format == "WEBP"


def test_a_site_without_the_browser_does_not_wait_for_it_to_be_unpacked(start, site):
    with start("scan.daily") as function:
        assert function.invoke(sns_event({"domain": site.url(), "browser": False}))["collected"] == 1
        assert list(function.tmp.iterdir()) == []


def test_the_browser_draws_text_and_runs_tls(start, serve):
    """Both need files that only the layer has: a font, and the libraries that NSS loads late."""
    plain = serve({"/": "<body style='font: 300px serif; color: #f00'>MM"})
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    untrusted = serve({"/": "<p>"}, tls=tls)
    with start("screenshot_colors.http") as function:
        drawn, refused = (
            json.loads(function.invoke(sample_event("screenshot_colors.http", site.url()))["body"])
            for site in (plain, untrusted)
        )
    assert "#ff0000" in [color["hex"] for color in drawn["metrics"]["screenshot-colors"]["value"]["colors"]]
    assert refused["code"] == "tls"


def test_the_browser_draws_other_scripts_and_emoji(start, serve):
    """Each word has a colour of its own, which is missing from the screenshot if no font has its characters."""
    words = ["简体", "臺灣", "テキ", "한국", "مرحبا", "שלום", "สวัส", "नमस", "বাংলা", "தமிழ்"]
    colors = [f"#{number * 25:02x}00{250 - number * 25:02x}" for number in range(len(words))]
    spans = "".join(f"<span style=color:{color}>{word}</span> " for word, color in zip(words, colors, strict=True))
    site = serve({"/": f"<meta charset=utf-8><body style='font: 150px/1 serif'>{spans}🟩"})
    with start("screenshot_colors.daily") as function:
        function.invoke(sns_event({"domain": site.url(), "metric": "screenshot-colors"}))
    blobs = open_history().store.blobs
    [name] = blobs.names("screenshots/")
    drawn = {color for _, color in Image.open(io.BytesIO(blobs.get(name))).convert("RGB").getcolors(1 << 20)}
    assert {word for word, color in zip(words, colors, strict=True) if ImageColor.getrgb(color) not in drawn} == set()
    assert any(green > max(red, blue) + 30 for red, green, blue in drawn)


def test_the_browser_takes_the_layers_libraries_before_the_systems(start, site):
    with start("page.http", LD_LIBRARY_PATH="/tmp/system:/opt/lib") as function:
        (function.tmp / "system").mkdir()
        (function.tmp / "system/libnss3.so").write_text("Another release of NSS")
        assert function.invoke(sample_event("page.http", site.url()))["statusCode"] == 200


def test_a_browser_function_that_is_frozen_between_sites_leaves_nothing_behind(start, site):
    """Lambda stops every process as soon as the handler returns, which is before its browser has closed."""

    def signal_all(number):
        for process in function.processes():
            with suppress(ProcessLookupError):
                os.kill(process, number)

    def left_behind():
        time.sleep(1)
        return len(function.processes()), len(list(function.tmp.iterdir()))

    with start("vitals.daily") as function:
        function.invoke(sns_event({"domain": site.url(), "date": "2026-01-01"}))
        at_rest = left_behind()
        for day, frozen_seconds in ((2, 4), (3, 0.1), (4, 4), (5, 0)):
            function.invoke(sns_event({"domain": site.url(), "date": f"2026-01-0{day}"}))
            signal_all(signal.SIGSTOP)
            time.sleep(frozen_seconds)
            signal_all(signal.SIGCONT)
        assert left_behind() == at_rest
    assert [failures(outcomes) for outcomes in stored(site.url())] == [{}] * 5
    assert site.paths.count("/") == 5


def test_the_check_function_crawls_without_a_browser(start, site):
    with start("check.daily") as function:
        assert function.invoke(sample_event("check.daily", site.url()))["collected"] == 1
    [day] = open_history().store.days.of_site(str(HistoryKey(Target.parse(site.url()).key, "check")))
    assert day.records["check"].summary["complete"]


def test_a_lighthouse_function_stores_scores_and_the_api_serves_the_report(start, site):
    with start("lighthouse.daily") as function:
        assert function.invoke(sample_event("lighthouse.daily", site.url()))["collected"] == 1
    [outcomes] = stored(site.url())
    assert failures(outcomes) == {}
    with start("api.http") as function:
        answer = function.invoke(gateway_event(outcomes["lighthouse"]["value"]["report_url"]))
    categories = json.loads(answer["body"])["categories"]
    assert all(categories[name]["score"] > 0 for name in ("performance", "accessibility", "best-practices", "seo"))


def test_a_lighthouse_function_sees_the_long_tasks_of_a_page(start, serve):
    url = serve({"/": FIVE_LONG_TASKS}).url()
    with start("lighthouse.daily") as function:
        assert function.invoke(sample_event("lighthouse.daily", url))["collected"] == 1
    value = stored(url)[0]["lighthouse"]["value"]
    assert value["audits"]["total-blocking-time"]["value"] > 1750
    assert value["scores"]["performance"] < 80


def test_lighthouse_on_request_goes_through_its_worker(through_worker, site):
    event = sample_event("lighthouse.http", site.url())
    assert failures(through_worker("lighthouse.http", event, "poll")["metrics"]) == {}


def test_a_deep_analysis_goes_through_its_worker(through_worker, serve):
    site = serve({"/": "<a href=/here>a</a><a href=/gone>b</a>", "/here": "<p>"})
    event = gateway_event("/api/v1/analyze", url=site.url(), performDeepAnalysis="true")
    assert [link["status"] for link in through_worker("analyze.http", event, "advancedLinkData")["links"]] == [200, 404]


def test_a_site_that_is_added_is_published_and_its_absence_sets_off_the_alarm(start):
    with start("api.http") as function:
        added = function.invoke(gateway_event("/api/v1/sites", "POST", {"url": "example.com"}))
    assert added["statusCode"] < 300, added
    with start("fan_out.handler") as function:
        assert function.invoke({})["published"] == 1
    with start("health.http") as function:
        assert json.loads(function.invoke(gateway_event("/api/v1/health"))["body"])["never_attempted"] == 1
    with start("health.handler") as function:
        function.invoke({})
        [emitted] = [json.loads(line) for line in function.log.read_text().splitlines() if '"_aws"' in line]
    alarm, [declared] = stack()["ManySitesFailed"], emitted["_aws"]["CloudWatchMetrics"]
    assert declared["Namespace"] == alarm["Namespace"]
    watched = {dimension["Name"]: dimension["Value"] for dimension in alarm["Dimensions"]}
    assert {name: emitted[name] for name in declared["Dimensions"][0]} == watched
    assert max(emitted[alarm["MetricName"]]) > alarm["Threshold"]


def test_an_image_is_converted(start, serve):
    avif = io.BytesIO()
    Image.new("RGB", (640, 400), "teal").save(avif, "AVIF")
    site = serve({"/logo.png": avif.getvalue()})
    with start("optimize_image.http") as function:
        answer = function.invoke(sample_event("optimize_image.http", site.url("")))
    assert Image.open(io.BytesIO(b64decode(answer["body"]))).size == (320, 200)
