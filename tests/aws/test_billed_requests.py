"""A day puts only the blobs that it must, and no blob that a day names can expire before that day does."""

import secrets
from dataclasses import replace
from datetime import date, timedelta

import pytest

from sitegauge.capture.serialization import unpack
from sitegauge.history.expected import note_expectations
from sitegauge.history.findings.lists import FindingList
from sitegauge.model import clock
from sitegauge.model.target import Target
from sitegauge.scanning.expectations import Expectations
from sitegauge.store.cloud.retention import BLOB_MARGIN_DAYS
from tests.billing import metered
from tests.cloud import invoke, sns_event, template
from tests.environment import open_store
from tests.sites.server import Reply

TEXT = "<p>We sell tea from the hills, and pots to brew it in." * 40
SHEET = "".join(f".c{number}{{color:#{number:06x}}}" for number in range(100))


@pytest.fixture
def meter(cloud, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    with metered(cloud.endpoint) as meter:
        monkeypatch.setenv("AWS_ENDPOINT_URL", meter.endpoint)
        yield meter


@pytest.fixture
def shop(serve, monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: "2026-01-31")  # so that the test's loads are in one month, or later

    def page(_):
        return f'<title>Tea</title><link rel=stylesheet href=/a.css><body data-nonce="{secrets.token_hex()}">{TEXT}'

    return serve({"/": page, "/a.css": Reply(SHEET, type="text/css")})


def collect(meter, site, number, *, browser=False):
    """Returns the day's records, and the names of the blobs that were put."""
    meter.reset()
    day = (date(2026, 1, 1) + timedelta(number)).isoformat()
    assert invoke("scan.daily", sns_event({"domain": site.url(), "date": day, "browser": browser}))["collected"] == 1
    return open_store().days.read(Target.parse(site.url()).key, day), set(meter.keys("put"))


def test_a_page_with_a_nonce_puts_its_manifest_and_its_timings_and_no_screenshot(meter, shop):
    invoke("retention.handler", {})
    _, first = collect(meter, shop, 0, browser=True)
    assert any(name.startswith("screenshots/") for name in first)
    records, second = collect(meter, shop, 1, browser=True)
    assert second - {record.blob for record in records.values()} == {records["page"].capture}
    assert (first & second, records["headers"].blob in second) == (set(), True)
    capture = unpack(records["page"].capture, open_store().blobs.get).capture
    assert (capture.sheets[0].text, TEXT in capture.response.body.decode()) == (SHEET, True)


def test_expected_texts_are_checked_without_reading_the_capture_back(meter, shop):
    key = Target.parse(shop.url()).key
    note_expectations(open_store().entries, {key: Expectations.parse((), "Coffee")}, "2026-01-01")
    collect(meter, shop, 0)
    assert "missing-text" in [each.finding.rule for each in FindingList(open_store())]
    assert not [name for name in meter.keys("get") if name.startswith("captures/")]


def test_a_second_load_that_agrees_writes_no_memory_and_no_blob_of_the_page_again(meter, shop, monkeypatch):
    monkeypatch.setattr("sitegauge.tracking.collect.PAUSE_BEFORE_RELOAD", 0)
    invoke("retention.handler", {})
    collect(meter, shop, 0)
    shop.routes["/"] = f"<title>Coffee</title><link rel=stylesheet href=/a.css>{TEXT}"
    records, _ = collect(meter, shop, 1)
    assert records["page"].load_number > 1
    assert len([key for key in meter.keys("write") if key.startswith("#memory") and key.endswith(" page")]) == 1
    assert meter.keys("put").count(records["page"].blob) == 1


def of_an_earlier_release(records, key):
    open_store().retention.store({"days": 0, "done": True})


def of_last_month(records, key):
    aged = {name: replace(record, captured_at="2025-12-31T23:59:59Z") for name, record in records.items()}
    open_store().days.write(key, "2026-01-01", aged, refresh=True)


def with_an_emptied_bucket(records, key):
    open_store().blobs.delete(records["page"].capture)


@pytest.mark.parametrize("doubt", [None, of_an_earlier_release, of_last_month, with_an_emptied_bucket])
def test_every_blob_is_put_again_unless_it_is_sure_to_last(meter, shop, doubt):
    invoke("retention.handler", {})
    records, first = collect(meter, shop, 0)
    if doubt:
        doubt(records, Target.parse(shop.url()).key)
    records, second = collect(meter, shop, 1)
    assert (len(second) == len(first)) == (records["css"].blob in second) == bool(doubt)


def test_the_bucket_keeps_blobs_for_the_margin_that_the_stack_notes():
    margins = {each["Days"] - int(days) for days, each in template()["Mappings"]["BlobRetention"].items() if int(days)}
    assert margins == {BLOB_MARGIN_DAYS}


def test_a_stack_that_is_updated_notes_its_margin(cloud):
    open_store().retention.store({"days": 0, "done": True})
    assert open_store().renewing_since() is None
    invoke("retention.handler", {})
    assert open_store().renewing_since().endswith("-01")
