"""Every copy of a library: in the value, the report, the feed and the views over all sites."""

import pytest
from fastapi.testclient import TestClient

from sitegauge.history.changes import Feed
from sitegauge.metrics.technologies import METRIC, measure
from sitegauge.metrics.technologies.copies import MAX_COPIES
from sitegauge.model.capture import Rendering
from sitegauge.reports.monthly.upgrades import software_changes
from sitegauge.web.dashboard.routes import with_dashboard
from tests.builders import URL, page
from tests.days import SITE, day, report
from tests.environment import create_app, open_history, open_store
from tests.metrics.test_watched_days import look, told

OLD, NEW = "1.12.4", "3.7.1"
CDN = "https://cdn.test/acme/{}/acme.js"
ACME = {
    "cats": [59],
    "code": ['acme: "<version>"', 'acmeMajor: "<version>"', "acme.start()"],
    "js": {"Acme.version": "^<version>"},
    "loads": ["cdn.test/acme/<version>/", "/acme.js?ver=<version>"],
}


def jquery(*versions):
    return ";".join(f'f={{jquery:"{version}",length:0}}' for version in versions)


def running(chain, version):
    return Rendering("", probes={"technologies": {"window": {chain: version}}}) if version else None


@pytest.mark.parametrize("owner", [OLD, NEW, None])
def test_two_copies_whichever_owns_the_global(detect, owner):
    scripts = {f"{URL}new.js?v=1": jquery(NEW), f"{URL}old.js": jquery(OLD)}
    found = detect(scripts=scripts, rendering=running("jQuery.fn.jquery", owner))["jQuery"]
    assert found["version"] == owner
    assert found["copies"] == [
        {"version": NEW, "resource": f"{URL}new.js"},
        {"version": OLD, "resource": f"{URL}old.js"},
    ]
    assert {each["version"] for each in found["evidence"]} == {OLD, NEW}


@pytest.mark.parametrize(
    ("scripts", "global_version", "copies"),
    [
        ({CDN.format(NEW): 'acme:"3.7.1"'}, NEW, [(NEW, CDN.format(NEW))]),
        ({CDN.format("3"): 'acme:"3.7.1",acmeMajor:"3"'}, "3.7", [(NEW, CDN.format("3"))]),
        ({"a.js": 'acme:"1.12.4";acme:"3.7.1"'}, None, [(OLD, "a.js"), (NEW, "a.js")]),
        ({"a.js": 'acme:"3.7.1"', "b.js": 'acme:"3.7.1"'}, None, [(NEW, "a.js"), (NEW, "b.js")]),
        ({"a.js": 'acme:"3.7.1"', "b.js": 'acmeMajor:"3"', "c.js": "acme.start()"}, None, [(NEW, "a.js")]),
        ({"a.js": "acme.start()"}, None, [(None, "a.js")]),
        ({"a.js": "acme.start()", "b.js": 'acme:"1.12.4"'}, NEW, [(OLD, "b.js"), (NEW, "a.js")]),
        ({}, NEW, [(NEW, "")]),
        ({"a.js": 'acme:"3.7.1"', CDN.format(OLD): ""}, NEW, [(NEW, "a.js"), (OLD, CDN.format(OLD))]),
        ({CDN.format(OLD): ""}, NEW, [(NEW, CDN.format(OLD))]),
        ({CDN.format(OLD): 'acme:"3.7.1"'}, None, [(NEW, CDN.format(OLD))]),
        ({"acme.js?ver=6.4": ""}, NEW, [(NEW, "acme.js")]),
    ],
)
def test_what_counts_as_one_copy(detect, pack, scripts, global_version, copies):
    scripts = {url if "//" in url else URL + url: code for url, code in scripts.items()}
    found = detect(scripts=scripts, rendering=running("Acme.version", global_version), packs=(pack({"Acme": ACME}),))
    assert [(each["version"], each["resource"].removeprefix(URL)) for each in found["Acme"]["copies"]] == copies


def test_copies_are_bounded_and_no_version_is_crowded_out(detect):
    scripts = {f"{URL}{number}.js": jquery(NEW) for number in range(30)} | {f"{URL}z.js": jquery(OLD)}
    copies = detect(scripts=scripts)["jQuery"]["copies"]
    assert (len(copies), {each["version"] for each in copies}) == (MAX_COPIES, {OLD, NEW})


def test_the_report_and_the_summary_name_both_and_a_value_without_copies_still_shows():
    value = measure(page(scripts={f"{URL}new.js": jquery(NEW), f"{URL}old.js": jquery(OLD)}))
    assert [row[1::2] for row in METRIC.show(value)[0].rows] == [
        (NEW, "copy 1 of 2, in new.js"),
        (OLD, "copy 2 of 2, in old.js"),
    ]
    assert METRIC.summarize(value) == {"count": 1, "technologies": ["jQuery 1.12.4, 3.7.1"]}
    value = measure(page(scripts={f"{URL}new.js": jquery(NEW)}))
    shown = METRIC.show(value), METRIC.summarize(value), [each.subject for each in METRIC.watch(value)]
    del value["technologies"][0]["copies"]
    assert (METRIC.show(value), METRIC.summarize(value), [each.subject for each in METRIC.watch(value)]) == shown


@pytest.mark.parametrize(
    ("days", "lines"),
    [
        ([[NEW], [NEW, OLD]], ["jQuery 1.12.4 added, beside 3.7.1"]),
        ([[OLD, NEW], [NEW]], ["jQuery 1.12.4 removed, 3.7.1 stays"]),
        ([[OLD, NEW], ["2.2.4", NEW]], ["jQuery 1.12.4 to 2.2.4"]),
        ([[OLD, NEW], [NEW, OLD], [OLD, "3.7"], [OLD, NEW, NEW]], []),
        ([[OLD, NEW], []], ["jQuery 1.12.4, 3.7.1 removed"]),
    ],
)
def test_a_copy_that_comes_or_goes_is_one_line_whatever_the_files_are_called(days, lines):
    pages = [
        look(scripts={f"{URL}{number}-{place}.js": jquery(version) for place, version in enumerate(versions)})
        for number, versions in enumerate(days)
    ]
    assert told("technologies", *pages) == lines


def test_a_copy_whose_file_failed_has_not_gone():
    both = {f"{URL}new.js": jquery(NEW), f"{URL}old.js": jquery(OLD)}
    failing = look(scripts={f"{URL}new.js": jquery(NEW)}, failed=[f"{URL}old.js"])
    assert told("technologies", look(scripts=both), failing, look(scripts=both)) == []


def test_a_site_is_found_by_the_version_of_its_old_copy(cli):
    open_history().save(report(jquery=NEW), day(1))
    open_history().save(report(jquery=NEW, body=f"<p>Hello<script>{jquery(OLD)}</script>"), day(2))
    open_history().save(report("other.example", jquery=NEW), day(2))
    with TestClient(with_dashboard(create_app())) as client:
        [usage] = client.get("/api/v1/overview/technologies").json()["technologies"]
        assert (usage["versions"], usage["several_versions"]) == ({NEW: 2, OLD: 1}, {SITE: [OLD, NEW]})
        [usage] = client.get("/api/v1/overview/technologies?q=jquery 1.x").json()["technologies"]
        assert usage["sites"] == {SITE: OLD}
        gallery = client.get("/?q=jquery 1.x").text
        assert SITE in gallery
        assert "other.example" not in gallery
        assert "1.12.4, 3.7.1</td>" in client.get("/technologies/jQuery").text
    assert "1.12.4, 3.7.1" in cli("overview", "technologies", "jquery").stdout
    assert cli("overview", "technologies", "--format", "csv").stdout.count(SITE) == 2
    [change] = software_changes(Feed(open_store(), SITE, "technologies"))
    assert change.text == "has a further copy, in version 1.12.4"
