"""Which versions are called vulnerable or unsupported, and in which words."""

import pytest

from sitegauge.metrics.technologies import METRIC
from sitegauge.model.advisories import AdvisoryData, Known
from sitegauge.model.report import Outcome, Report
from sitegauge.scanning.advisories.formats import parse_endoflife, parse_retire
from sitegauge.scanning.findings import judge
from tests.advisories.sources import flaw, products, repository
from tests.builders import URL, page

LINES = products(
    php={"8.4": "2028-12-31", "8.2": "2026-12-31", "7.4": "2022-11-28"},
    apache_http_server={"2.4": False, "2.2": "2017-07-11"},
    nginx={"1.28": False, "1.18": "2021-04-20"},
    wordpress={"6.9": False, "6.4": "2024-04-02"},
    drupal={"11.0": False, "10.6": False, "10.5": "2026-01-01", "9.5": "2023-11-01", "9.4": "2023-06-21", "7": True},
    jquery={"3": False, "1": True},
)


def found_in(value, retire=None, lines=None, day="2026-06-01"):
    facts = {}
    for parsed in filter(None, [retire and parse_retire(retire), lines and parse_endoflife(lines)]):
        for key, found in parsed.facts.items():
            facts.setdefault(key, []).extend(Known(fact, "2026-01-01") for fact in found)
    report = Report(URL, URL, f"{day}T00:00:00Z", {"technologies": Outcome("ok", METRIC.version, "served", value)})
    return judge(report, advisories=AdvisoryData(facts=facts).on(day)).findings


def with_jquery(*versions):
    code = {f"{URL}{number}.js": f'f={{jquery:"{each}",length:0}}' for number, each in enumerate(versions)}
    return METRIC.measure(page(scripts=code))


def seen_as(signal, excerpt, resource=URL, name="jQuery", version="1.12.4"):
    """A value as release 0.1 stored it, without copies."""
    evidence = {"signal": signal, "resource": resource, "excerpt": excerpt, "version": version}
    technology = {"name": name, "version": version, "categories": [], "confidence": 100, "evidence": [evidence]}
    return {"technologies": [technology], "packs": []}


def test_a_copy_has_one_finding_with_all_identifiers_the_lowest_full_fix_and_a_link():
    flaws = flaw(1, "1.12.0"), flaw(2, "3.0.0-beta1"), flaw(3, "3.4.0", "3.0.0-rc.1"), flaw(4, "2.2.0", severity="low")
    [finding] = found_in(with_jquery("1.9.1"), repository(*flaws, flaw(5, "4.0.1", "4.0.0")))
    assert finding[:2] == ("vulnerable-version", f"{URL}0.js")
    assert (finding.subject, finding.severity) == ("jQuery 1.9.1", "warning")
    assert finding.message == (
        "jQuery 1.9.1 has 3 known vulnerabilities, the worst of medium severity: "
        "CVE-2030-0001, CVE-2030-0002, CVE-2030-0004"
    )
    assert finding.advice == "Upgrade jQuery to 3.4.0 or later. From retire.js: https://flaws.example/CVE-2030-0001"


def test_each_version_is_judged_once_and_a_serious_flaw_is_an_error():
    flaws = repository(flaw(1), flaw(2, "2.0.0", severity="high"))
    found = found_in(with_jquery("3.4.1", "1.12.4", "3.7.1", "1.12.4"), flaws)
    assert [(each.subject, each.severity) for each in found] == [
        ("jQuery 1.12.4", "error"),
        ("jQuery 3.4.1", "warning"),
    ]


@pytest.mark.parametrize("span", [("999.999.999",), ("100.0.0",), ("1.999",), (None, "1.0.0")])
def test_a_flaw_without_a_fix_names_no_version(span):
    [finding] = found_in(with_jquery("1.12.4"), repository(flaw(1), flaw(2, *span)))
    assert finding.advice.startswith("Replace jQuery, which has no full fix. ")


@pytest.mark.parametrize(
    ("version", "is_flagged"),
    [
        ("3", False),
        ("3.6", False),
        ("3.5", True),
        ("3.6.1", True),
        ("3.6.2", False),
        ("3.6.2-rc.1", True),
        ("3.5.1-aem", False),
        ("3.5.2", False),
        ("3.0.0-beta1", False),
    ],
)
def test_only_a_version_that_is_surely_in_the_range_is_flagged(version, is_flagged):
    flaws = repository(flaw(1, "3.6.2", "3.0.0", excludes=["3.5.2"]))
    assert bool(found_in(seen_as("global", "jQuery.fn.jquery", version=version), flaws)) == is_flagged


@pytest.mark.parametrize(
    ("value", "is_flagged"),
    [
        (seen_as("script-url", "jquery.js?ver=1.12.4", f"{URL}jquery.js"), False),
        (seen_as("html", '<script src="/jquery.js?x=1&amp;ver=1.12.4'), False),
        (seen_as("implied", "A theme"), False),
        (seen_as("css", "/*! jQuery v1.12.4"), False),
        (seen_as("script", "jquery:") | {"brought_in": ["jQuery"]}, False),
        (seen_as("script-url", "/1.12.4/jquery.js", "https://cdn.example/1.12.4/jquery.js"), True),
    ],
)
def test_a_version_from_a_query_or_a_third_party_is_not_judged(value, is_flagged):
    assert len(found_in(value, repository(flaw(1)), LINES)) == 2 * is_flagged


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"x-powered-by": "PHP/7.4.33"}, ["PHP 7.4"]),
        ({"x-powered-by": "PHP/7.4.33", "server": "Apache/2.4.57 (Debian)"}, []),
        ({"x-powered-by": "PHP/7.4.3-4ubuntu2.19"}, []),
        ({"x-powered-by": "PHP/7.4.33-1+deb11u5"}, []),
        ({"server": "nginx/1.18.0 (Ubuntu)"}, []),
        ({"server": "nginx/1.18.0"}, []),
        ({"server": "Apache/2.2.15 (CentOS)"}, []),
        ({"server": "Apache/2.2.34"}, ["Apache 2.2"]),
        ({"server": "Apache/2"}, []),
    ],
)
def test_a_server_is_never_vulnerable_and_unsupported_only_if_no_distribution_is_named(headers, expected):
    flaws = repository(**{name: [flaw(1, "9.0.0")] for name in ("php", "apache", "nginx")})
    found = found_in(METRIC.measure(page(headers=headers)), flaws, LINES)
    assert [each.key for each in found] == [("end-of-life", subject) for subject in expected]
    assert all("if your distribution or host still patches it" in each.advice for each in found)


@pytest.mark.parametrize(
    ("generator", "message", "remedy"),
    [
        ("WordPress 6.4.2", "WordPress 6.4 is no longer supported by its makers, since 2024-04-02", "WordPress 6.9"),
        ("Drupal 9", "Drupal 9 is no longer supported by its makers, since 2023-11-01", "Drupal 10.6"),
        ("Drupal 7", "Drupal 7 is no longer supported by its makers", "Drupal 10.6"),
        *((each, None, None) for each in ("Drupal 10", "Drupal 12", "WordPress 6.9", "WordPress 6", "WordPress 6.40")),
    ],
)
def test_a_line_has_ended_only_if_all_that_the_version_may_be_have(generator, message, remedy):
    found = found_in(METRIC.measure(page(f'<meta name="generator" content="{generator}">')), lines=LINES)
    assert [(each.message, each.severity) for each in found] == ([(message, "warning")] if message else [])
    assert all(each.advice.startswith(f"Move to {remedy} or later. From endoflife.date: https://") for each in found)


def test_the_end_of_a_line_depends_on_the_day_of_the_load():
    value = METRIC.measure(page(headers={"x-powered-by": "PHP/8.2.1"}))
    assert [len(found_in(value, lines=LINES, day=day)) for day in ("2026-12-30", "2026-12-31")] == [0, 1]


def test_the_advice_names_no_release_of_an_abandoned_line():
    note = flaw(9, "1.999.999", cwe=["CWE-1104"], identifiers={"retid": "1"})
    found = found_in(with_jquery("1.12.4"), repository(flaw(1, "1.12.5"), flaw(2, "2.3.1", "2.0.0"), note))
    assert found[-1].advice.startswith("Upgrade jQuery to 2.3.1 or later")


@pytest.mark.parametrize("lines", [None, LINES])
def test_a_note_that_a_line_is_unmaintained_is_no_vulnerability(lines):
    note = flaw(1, "2.999.999", cwe=["CWE-1104"], identifiers={"summary": "Old", "retid": "1"})
    found = found_in(with_jquery("1.12.4", "1.9.1"), repository(note), lines)
    assert [each.key for each in found] == [("end-of-life", "jQuery 1")]


@pytest.mark.parametrize(
    "link",
    ["javascript:alert(1)", "https://a.example/\x1b[2J", "https://me:pw@a.example/", 'https://a.example/"><b>', 7],
)
def test_the_text_of_an_advisory_is_not_trusted(link):
    identifiers = {"CVE": ["<b>\nCVE"], "summary": "One\nline \x1b[2J" + "x" * 5000}
    [finding] = found_in(with_jquery("1.12.4"), repository(flaw(1, info=[link], identifiers=identifiers)))
    assert finding.advice == "Upgrade jQuery to 3.5.0 or later. From retire.js."
    assert finding.message.isprintable()
    assert ('"One line' in finding.message, "<b>" in finding.message, len(finding.message) < 200) == (True, False, True)


def test_a_product_does_not_get_the_flaws_of_its_successor():
    flaws = repository(ckeditor5=[flaw(1, "27.0.0")])
    values = (seen_as("global", "", name="CKEditor", version=version) for version in ("4.25.0", "25.0.0"))
    assert [len(found_in(value, flaws)) for value in values] == [0, 1]


def test_names_match_whatever_their_case_and_punctuation_but_no_further():
    flaws = repository(**{"jquery-ui": [flaw(1)], "angularjs": [flaw(2)], "vue": [flaw(3)]})
    names = "jQuery UI", "AngularJS", "Vue.js", "Angular", "jQuery"
    assert [len(found_in(seen_as("global", "", name=name), flaws)) for name in names] == [1, 1, 1, 0, 0]
