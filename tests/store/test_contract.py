"""What every back end must do."""

import gzip
from dataclasses import replace

import pytest

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Outcome
from sitegauge.model.stored.record import Record
from sitegauge.store.cloud.days import DynamoDays
from sitegauge.store.cloud.table import DynamoTable
from tests.environment import open_store

SITE, DATE = "example.com", "2027-01-02"
OK = Record(Outcome("ok", 1, "served"), "https://example.com/", "https://example.com/", "2027-01-02T06:00:00Z")
LATER_OK = replace(OK, captured_at="2027-01-02T07:00:00Z")
FAILED = replace(OK, outcome=Outcome("failed", 1, error=Failure(ErrorCode.DNS, "No such name")), final_url=None)
FAILED_AGAIN = replace(FAILED, captured_at="2027-01-02T07:00:00Z")
FAILED_OTHERWISE = replace(FAILED, outcome=Outcome("failed", 1, error=Failure(ErrorCode.TLS, "Expired")))
SKIPPED = replace(OK, outcome=Outcome("skipped", 1, reason="It needs a browser"))
ONE_GAP = replace(OK, outcome=replace(OK.outcome, incomplete=("a sheet",)))
TWO_GAPS = replace(OK, outcome=replace(OK.outcome, incomplete=("a sheet", "a script")))
RENDERED_GAPS = replace(OK, outcome=replace(TWO_GAPS.outcome, source="rendered"))
ERROR_PAGE = replace(OK, summary={"status": 503})


def stored(store, site=SITE):
    return {metric: record.to_dict() for metric, record in store.days.read(site, DATE).items()}


def test_a_record_comes_back_as_it_was_written(store):
    summary = {"cls": 0.0123, "count": 7, "none": None, "empty": "", "names": ["é", "'; DROP"], "yes": True}
    record = replace(OK, outcome=replace(OK.outcome, incomplete=("a sheet",)), summary=summary, blob="values/x.json.gz")
    store.days.write(SITE, DATE, {"css-colors": record, "status": FAILED})
    assert stored(store) == {"css-colors": record.to_dict(), "status": FAILED.to_dict()}
    assert stored(store, "other.example") == {}


def test_a_write_touches_no_other_metric(store):
    store.days.write(SITE, DATE, {"html": OK})
    store.days.write(SITE, DATE, {"css": FAILED})
    assert stored(store) == {"html": OK.to_dict(), "css": FAILED.to_dict()}


@pytest.mark.parametrize(
    ("first", "second", "refresh", "kept"),
    [
        (OK, LATER_OK, False, OK),
        (OK, LATER_OK, True, LATER_OK),
        (OK, FAILED, False, OK),
        (OK, FAILED, True, OK),
        (OK, SKIPPED, True, OK),
        (FAILED, OK, False, replace(OK, earlier_failure=FAILED.outcome.error)),
        (FAILED, replace(OK, load_number=2), False, replace(OK, load_number=2)),
        (OK, replace(ONE_GAP, load_number=2), False, replace(ONE_GAP, load_number=2)),
        (OK, replace(FAILED, load_number=2), False, OK),
        (replace(ONE_GAP, load_number=2, confirmed=("a",)), OK, False, replace(OK, load_number=2, confirmed=("a",))),
        (FAILED, FAILED_AGAIN, False, FAILED),
        (FAILED, FAILED_OTHERWISE, False, FAILED_OTHERWISE),
        (FAILED, SKIPPED, False, FAILED),
        (SKIPPED, FAILED, False, FAILED),
        (ONE_GAP, OK, False, OK),
        (OK, ONE_GAP, True, OK),
        (ONE_GAP, FAILED, True, ONE_GAP),
        (TWO_GAPS, ONE_GAP, False, ONE_GAP),
        (ONE_GAP, TWO_GAPS, False, ONE_GAP),
        (RENDERED_GAPS, ONE_GAP, False, RENDERED_GAPS),
        (ONE_GAP, replace(ONE_GAP, attempts=2), False, replace(ONE_GAP, attempts=2)),
        (replace(OK, capture="a"), replace(ONE_GAP, capture="a"), True, replace(ONE_GAP, capture="a")),
        (ERROR_PAGE, OK, False, OK),
        (OK, ERROR_PAGE, True, OK),
    ],
)
def test_which_record_stays(store, first, second, refresh, kept):
    store.days.write(SITE, DATE, {"html": first})
    store.days.write(SITE, DATE, {"html": second, "css": second}, refresh=refresh)
    assert stored(store) == {"html": kept.to_dict(), "css": second.to_dict()}


def test_an_incomplete_record_that_loses_a_race_leaves_the_complete_one(cloud, monkeypatch):
    store, rival = open_store(), DynamoDays(DynamoTable(cloud.table), lambda _: None)
    store.days.write(SITE, DATE, {"html": TWO_GAPS})
    update = DynamoTable.update

    def after_the_rival(*arguments, **options):
        monkeypatch.setattr(DynamoTable, "update", update)
        rival.write(SITE, DATE, {"html": OK})
        return update(*arguments, **options)

    monkeypatch.setattr(DynamoTable, "update", after_the_rival)
    store.days.write(SITE, DATE, {"html": ONE_GAP})
    assert stored(store) == {"html": OK.to_dict()}


def test_days_of_a_site_over_several_pages(store):
    dates = [f"2027-01-{day:02}" for day in range(1, 21)]
    for date in reversed(dates):
        store.days.write(SITE, date, {"html": OK})
    store.days.write("example.com/shop", DATE, {"html": OK})
    assert [day.date for day in store.days.of_site(SITE)] == dates
    assert [day.date for day in store.days.of_site(SITE, dates[2], dates[4], newest_first=True)] == dates[4:1:-1]
    assert list(store.days.of_site(SITE, dates[4], dates[2])) == []


def test_sites_of_a_day(store):
    sites = [f"site-{number:02}.example" for number in range(12)]
    for site in reversed(sites):
        store.days.write(site, DATE, {"html": OK})
    store.days.write(SITE, "2027-01-03", {"html": OK})
    assert [(day.site, list(day.records)) for day in store.days.on_date(DATE)] == [(site, ["html"]) for site in sites]


def test_blobs(store):
    for _ in range(2):
        store.blobs.put({"values/abc.json.gz": b"\x00\xff", "screenshots/abc.png": b"png"})
    assert store.blobs.get("values/abc.json.gz") == b"\x00\xff"
    assert store.blobs.get("values/other.json.gz") is None


def test_blobs_are_compressed_by_their_names_and_a_damaged_one_is_mended(store):
    contents = {"values/abc.json.gz": b"[1]", "screenshots/abc.png": b"png"}
    for damage in (b"", b"rubbish", gzip.compress(b"[2]")):
        store.blobs.put_compressed(contents)
        assert gzip.decompress(store.blobs.get("values/abc.json.gz")) == b"[1]"
        assert store.blobs.get("screenshots/abc.png") == b"png"
        store.blobs.put(dict.fromkeys(contents, damage))


def test_listing_and_deleting_blobs(store):
    store.blobs.put(dict.fromkeys(["values/b1", "values/a2", "values/a1", "values-old/a0"], b"x"))
    assert list(store.blobs.names("values/")) == ["values/a1", "values/a2", "values/b1"]
    for _ in range(2):
        store.blobs.delete("values/a2")
    assert list(store.blobs.names("values/", after="values/a1")) == ["values/b1"]
    assert list(store.blobs.names("nothing/")) == []


def test_entries(store):
    entries = {f"key-{number:02}": {"format": 1, "number": number} for number in range(60)}
    store.entries.put("site", entries)
    store.entries.put("job", {DATE: {"format": 1}})
    store.entries.put("site", {"key-59": {"format": 1, "share": 0.5}})
    store.entries.delete("site", "key-58")
    assert list(store.entries.of_kind("site"))[:58] == list(entries.items())[:58]
    assert list(store.entries.of_kind("site", after="key-57")) == [("key-59", {"format": 1, "share": 0.5})]
    assert (store.entries.get("site", "key-07"), store.entries.get("job", "key-07")) == (entries["key-07"], None)
    assert list(store.days.on_date(DATE)) == []


def test_entries_with_a_prefix(store):
    keys = ["a", "b ", "b 1", *(f"b 2{number:02}" for number in range(40)), "b é", "b 😀", "b!", "c"]
    store.entries.put("job", {key: {"format": 1} for key in keys})

    def listed(after="", **options):
        return [key for key, _ in store.entries.of_kind("job", after, **options)]

    assert listed(prefix="b ") == listed("a", prefix="b ", likely=50) == keys[1:-2]
    assert listed("b 239", prefix="b ") == ["b é", "b 😀"]
    assert listed("c", prefix="b ") == listed(prefix="d") == []


def test_updating_an_entry_touches_no_other_field(store):
    store.entries.update("state", SITE, {"format": 1, "date": {"a": 1}, "attempt:css-colors": 1})
    store.entries.update("state", SITE, {"date": {"b": 2}, "domain": None})
    expected = {"format": 1, "date": {"b": 2}, "attempt:css-colors": 1, "domain": None}
    assert list(store.entries.of_kind("state")) == [(SITE, expected)]


def test_writes_that_go_together_are_read_inside_and_after(store):
    with store.together():
        store.days.write(SITE, DATE, {"html": OK})
        with store.together():
            store.entries.put("state", {SITE: stored(store)})
    assert store.entries.get("state", SITE) == stored(store) == {"html": OK.to_dict()}


def test_expired_entries_are_gone(store):
    store.entries.put("job", {"new": {"format": 1}}, expires_at=2**40)
    store.entries.put("job", {"old": {"format": 1}}, expires_at=1)
    assert [key for key, _ in store.entries.of_kind("job")] == ["new"]
    assert store.entries.get("job", "old") is None


def test_an_update_without_an_expiry_ends_the_earlier_one(store):
    store.entries.update("state", SITE, {"format": 1}, expires_at=1)
    store.entries.update("state", SITE, {"format": 1})
    assert store.entries.get("state", SITE) == {"format": 1}
