import gzip
import json
from dataclasses import MISSING, fields, is_dataclass, replace
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.capture.serialization import LostCaptureError, parts_of, read_manifest, unpack
from sitegauge.model.capture import Capture, Gap, Need, Rendering, Request, Script, StoredCapture, StyleSheet
from sitegauge.model.failure import ErrorCode, Failure, StoreError
from sitegauge.model.response import Headers, Redirect, Response, Timings
from tests.builders import as_stored

URL = "https://example.com/"
HEADERS = Headers([("a", "1"), ("a", "é")])
FULL = Capture(
    Response(
        URL,
        404,
        HEADERS,
        bytes(range(256)) * 9,
        (Redirect("http://example.com/", 200, HEADERS, URL, "refresh"),),
        Timings(0.1, 2, 3, 4, 5),
        "h2",
        "192.0.2.1",
        77,
    ),
    "rendered",
    True,
    (StyleSheet("a{}" * 999 + "\ud800", "file", URL, ((0, 3),)),),
    (Script("x" * 5000, URL),),
    Rendering(
        "<p>😀" * 999,
        (Request(URL, "GET", "font", 200, "font/woff2", 9, "ERR", False),),
        ("id",),
        {"vitals": {"z": [1.5, None], "a": "\udfff"}, "none": None},
        b"\x89PNG",
        f"{URL}#/a",
        True,
    ),
    b"{}",
    (Gap(Need.STYLES | Need.SCRIPTS, "late"),),
    Failure(ErrorCode.HTTP_STATUS, "404", True),
    {"plain_http": {"urls": [URL], "status": 301}, "large": {"a": ["b"] * 999}, "odd": {"blob": "x"}, "empty": {}},
)


def kept(capture):
    return StoredCapture(capture, Need.DOCUMENT, {"vitals": "abc"}, frozenset({"plain_http", "found_nothing"}))


def round_trip(capture):
    name, blobs = as_stored(kept(capture))
    assert {name, *parts_of(name, blobs.get)} == blobs.keys()
    return unpack(name, blobs.get)


def test_the_sample_sets_every_field():
    def check(data):
        for each in data if isinstance(data, tuple) else ():
            check(each)
        for field in fields(data) if is_dataclass(data) else ():
            assert field.default is MISSING or getattr(data, field.name) != field.default, field.name
            check(getattr(data, field.name))

    check(FULL)


def test_every_field_comes_back():
    back = round_trip(FULL)
    assert back.capture.failure.to_dict() == FULL.failure.to_dict()
    assert back == kept(replace(FULL, failure=back.capture.failure))
    assert back.capture.response.redirects[0].headers.all("a") == ["1", "é"]


@given(st.binary(), st.text(st.characters(exclude_categories=())), st.sampled_from([None, ()]), st.integers(0, 300))
def test_any_content_comes_back(body, text, used, times):
    capture = Capture(Response(URL, 200, body=body * times), sheets=(StyleSheet(text * times, "inline", used=used),))
    assert round_trip(capture).capture == capture


def test_another_day_of_an_unchanged_page_adds_only_its_manifest():
    _, first = as_stored(kept(FULL))
    name, second = as_stored(kept(replace(FULL, response=replace(FULL.response, timings=Timings(9)))))
    assert second.keys() - first.keys() == {name}
    assert len(second[name]) < 1500


def test_a_part_that_differs_from_the_last_loads_stays_in_the_manifest_until_it_repeats():
    other = replace(FULL, response=replace(FULL.response, body=bytes(reversed(FULL.response.body))))
    name, first = as_stored(kept(FULL))
    stored, new_blobs = dict(first), []
    for _ in range(3):
        name, blobs = as_stored(kept(other), read_manifest(name, stored.get))
        new_blobs.append(len(blobs.keys() - stored.keys() - {name}))
        stored |= blobs
        assert unpack(name, blobs.get).capture.response == other.response
    assert new_blobs == [0, 1, 0]


@pytest.mark.parametrize("damage", [None, b"", b"\x1f\x8b\x08", gzip.compress(b"other", mtime=0)])
def test_a_missing_or_damaged_blob_is_named(damage):
    name, blobs = as_stored(kept(FULL))
    for lost in blobs:
        with pytest.raises(LostCaptureError, match=lost):
            unpack(name, (blobs | {lost: damage}).get)


def test_a_later_format_is_refused():
    content = json.dumps({"format": 2}).encode()
    with pytest.raises(StoreError, match="Upgrade"):
        unpack(f"captures/{sha256(content).hexdigest()}.json.gz", lambda _: gzip.compress(content))
