"""Every release opens what earlier ones stored. The samples beside this file never change."""

import json
import shutil
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image
from starlette.testclient import TestClient

import sitegauge
from sitegauge.capture.serialization import unpack
from sitegauge.crawling.state import CrawlState
from sitegauge.history.changes import Feed
from sitegauge.history.findings.access import FindingList
from sitegauge.history.remeasure import can_serve
from sitegauge.metrics import select_metrics
from sitegauge.model.report import Report
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.page.page import Page
from sitegauge.scanning.measure import measure
from sitegauge.scanning.reference_data import load_reference_data
from sitegauge.scanning.sign_in import SignIn
from sitegauge.web.dashboard.routes import with_dashboard
from tests.days import report
from tests.environment import create_app, current_settings, open_history
from tests.formats.answers import DAYS, answer
from tests.sites.server import Reply

FIRST, *LATER = ["format-1", *sorted(path.name for path in Path(__file__).parent.glob("release-*"))]


@pytest.fixture(params=[FIRST, *LATER])
def sample(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def answers(sample):
    """By command, as the release that made the sample gave them."""
    return json.loads((sample / "answers.json").read_text())


@pytest.fixture
def sites(answers):
    return [command.removeprefix("history ") for command in answers if command.startswith("history http")]


def restore_home(sample):
    shutil.unpack_archive(sample / "home.zip", Settings.from_environment().home)


def restore_aws(sample, cloud):
    with ZipFile(sample / "aws.zip") as archive:
        writes = [{"PutRequest": {"Item": item}} for item in json.loads(archive.read("table.json"))]
        for start in range(0, len(writes), 25):
            cloud.client("dynamodb").batch_write_item(RequestItems={cloud.table: writes[start : start + 25]})
        for name in set(archive.namelist()) - {"table.json"}:
            key = name.removeprefix("bucket/")
            cloud.client("s3").put_object(Bucket=cloud.bucket, Key=key, Body=archive.read(name))


def without_new_fields(found, earlier):
    if isinstance(found, dict) and isinstance(earlier, dict):
        return {name: without_new_fields(found[name], earlier[name]) for name in earlier if name in found}
    if isinstance(found, list) and isinstance(earlier, list) and len(found) == len(earlier):
        return list(map(without_new_fields, found, earlier))
    return found


@pytest.mark.parametrize("back_end", ["local", "cloud"])
def test_a_stored_history_is_read_shown_replayed_and_continued(back_end, sample, answers, sites, request):
    restore_home(sample) if back_end == "local" else restore_aws(sample, request.getfixturevalue("cloud"))
    if back_end == "cloud" and sample.name != FIRST:  # its loads were others, with other timings
        answers = json.loads((sample / "answers-aws.json").read_text())
    for command, earlier in answers.items():
        assert without_new_fields(answer(command), earlier) == earlier, command

    shop = sites[0]
    with TestClient(with_dashboard(create_app())) as client:
        for site in sites:
            assert client.get(f"/sites/{Target.parse(site).key}", params={"date": DAYS[1]}).status_code == 200
        shots = [client.get("/api/v1/sites/-/screenshot", params={"url": shop, "date": date}) for date in DAYS[:2]]
    corners = [Image.open(BytesIO(shot.content)).convert("RGB").getpixel((0, 0)) for shot in shots]
    assert corners == [(0xFD, 0xE6, 0x8A), (0x1E, 0x3A, 0x8A)]

    # A metric may have improved since, so its new values are not compared. The title is a fact of the capture.
    replayed = answer("replay")
    assert {each["failed"] for each in replayed} == {0}
    assert sum(each["unchanged"] + each["updated"] > 0 for each in replayed) >= len(sites)  # a phone's is one more
    history = open_history()
    history.save(report(shop, "page", title="Sold"), "2027-01-01")
    titles = [history.report(day).metrics["page"].value["title"] for day in history.days(shop)]
    assert titles == ["Shop", "Shop: Café & more", "Shop: Café & more", "Sold"]


@pytest.mark.parametrize("is_replayed", [False, True])
def test_an_upgrade_opens_no_false_error_and_tells_no_change(sample, sites, is_replayed):
    """The day after the upgrade shows the very page of the day before, measured by all of today's metrics."""
    restore_home(sample)
    if is_replayed:
        answer("replay")
    history, metrics = open_history(), select_metrics()
    last = list(history.days(sites[0]))[-1].records["page"]
    kept = unpack(last.capture, history.store.blobs.get)
    page = Page(kept.capture, load_reference_data(metrics, current_settings()))
    outcomes = {metric.name: measure(metric, page) for metric in metrics if can_serve(kept, metric)}
    assert "content" in outcomes
    saved = history.save(Report(last.url, last.final_url, last.captured_at, outcomes), "2027-01-01")
    assert ([each for each in saved.open_findings if each.since == "2027-01-01"], saved.changes) == ([], [])
    assert list(Feed(history.store, since="2027-01-01")) == []


@pytest.mark.parametrize("sample", [FIRST], indirect=True)
@pytest.mark.parametrize("back_end", ["local", "cloud"])
def test_replay_measures_content_and_indexability_in_old_captures(back_end, sample, sites, request):
    restore_home(sample) if back_end == "local" else restore_aws(sample, request.getfixturevalue("cloud"))
    history = open_history()
    assert not any({"content", "indexability"} & day.records.keys() for day in history.days(sites[0]))
    answer("replay")
    reports = [history.report(day) for day in history.days(sites[0])]
    assert [each.metrics["content"].value["heading"] for each in reports] == ["Shop", *["Shop: Café & more"] * 2]
    # Format 1 kept no robots.txt, so what it allowed stays unknown.
    indexability = [each.metrics["indexability"].value for each in reports]
    assert [(each["noindex_in_markup"], each["disallowed_by_robots_txt"]) for each in indexability] == [([], None)] * 3
    found = FindingList(history.store, include_closed=True)
    assert [(each.site.rpartition("/")[2], each.finding.rule, each.since, each.until) for each in found] == [
        ("blog", "failed-resource", DAYS[0], None),
        ("news", "down", DAYS[1], DAYS[2]),
    ]


@pytest.mark.parametrize("sample", LATER, indirect=True)
@pytest.mark.parametrize("back_end", ["local", "cloud"])
def test_advisories_budgets_and_dismissals_give_the_same_findings_again(back_end, sample, request):
    def lives():
        found = answer("findings --all")
        return {(each["profile"], each["rule"], each["subject"], each["since"], each["until"]) for each in found}

    restore_home(sample) if back_end == "local" else restore_aws(sample, request.getfixturevalue("cloud"))
    stored = lives()
    assert ("desktop", "vulnerable-version", "jQuery 3.7.1", DAYS[1], None) in stored
    assert {"budget", "end-of-life", "http-error"} <= {rule for _, rule, *_ in stored}
    answer("replay")
    assert stored <= lives()
    assert "budget" not in {each["rule"] for each in answer("findings")}


@pytest.mark.parametrize("sample", LATER, indirect=True)
def test_an_added_pack(sample, serve):
    restore_home(sample)
    site = serve({"/": Reply("<p>", headers={"X-Shopkeeper": "yes"})})
    value = sitegauge.scan(site.url(), "technologies", browser=False).metrics["technologies"].value
    assert "Shopkeeper" in [each["name"] for each in value["technologies"]]


@pytest.mark.parametrize("sample", LATER, indirect=True)
def test_an_export_gains_a_day(sample, cli, tmp_path):
    restore_home(sample)
    shutil.unpack_archive(sample / "export.zip", folder := tmp_path / "export")
    assert cli("export", folder).exit_code == 0
    assert sorted(path.name for path in (folder / "sites").iterdir()) == [f"date={date}" for date in DAYS]


def test_a_saved_session(sample, sites):
    restore_home(sample)
    session = SignIn(login=True).credentials_for(Target.parse(sites[0]), current_settings()).session
    assert [(cookie["name"], cookie["value"]) for cookie in session["cookies"]] == [("visitor", "sample")]
    assert session["origins"][0]["localStorage"] == [{"name": "theme", "value": "dark"}]


def test_a_crawl_s_state(sample, sites, tmp_path):
    with CrawlState(Path(shutil.copy(sample / "crawler_state.jsonl", tmp_path))) as state:
        pages = {
            url.removeprefix(sites[0]): (page.depth, page.has_failed, page.is_due) for url, page in state.pages.items()
        }
    assert pages == {"": (0, False, False), "news": (1, False, False), "gone": (2, True, False)}
