"""A scan's report says what is wrong."""

import sitegauge


def test_a_healthy_page_has_no_findings(serve):
    page = "<!doctype html><title>Tides</title><h1>Tides</h1><p>High water is at noon, and low water at six."
    assert sitegauge.scan(serve({"/": page}).url(), browser=False).to_dict()["findings"] == []


def test_an_error_status_is_one_finding_with_advice(serve):
    url = serve().url("/gone")
    [finding] = sitegauge.scan(url, browser=False).findings
    assert (finding.rule, finding.severity, finding.subject) == ("down", "error", url)
    assert "404" in finding.message
    assert finding.advice
