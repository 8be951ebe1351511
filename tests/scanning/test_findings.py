"""A scan's report says what is wrong."""

import gc

import sitegauge
from sitegauge.page.page import Page


def test_a_healthy_page_has_no_findings(serve):
    page = "<!doctype html><title>Tides</title><h1>Tides</h1><p>High water is at noon, and low water at six."
    assert sitegauge.scan(serve({"/": page}).url(), browser=False).to_dict()["findings"] == []


def test_an_error_status_is_one_finding_with_advice(serve):
    url = serve().url("/gone")
    [finding] = sitegauge.scan(url, browser=False).findings
    assert (finding.rule, finding.severity, finding.subject) == ("down", "error", url)
    assert "404" in finding.message
    assert finding.advice


def test_a_scanned_page_is_freed_without_the_garbage_collector(serve):
    url = serve({"/": "<!doctype html><title>Tides</title><style>p{color:red}</style><p>High water is at noon."}).url()
    gc.collect()
    gc.disable()
    try:
        sitegauge.scan(url, browser=False)
        assert not [each for each in gc.get_objects() if type(each) is Page and each.url == url]
    finally:
        gc.enable()
