"""Writes JUnit XML with a test case for each finding. A warning is a skipped test, which fails no build."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sitegauge.checking.formats.text import describe_place, shown
from sitegauge.checking.result import CheckResult
from sitegauge.model.text import counted


def to_junit(result: CheckResult) -> str:
    failures = len(result.errors)
    totals = {"tests": len(result.findings) + 1, "failures": failures, "skipped": len(result.findings) - failures}
    counts = {name: str(count) for name, count in {**totals, "errors": int(not result.complete)}.items()}
    suites = Element("testsuites", counts, name="sitegauge check")
    suite = SubElement(suites, "testsuite", counts, name=_xml(result.site.url))
    crawl = SubElement(suite, "testcase", classname="sitegauge", name="The crawl is complete")
    if not result.complete:
        cause = f"It ended early, after {counted(result.pages, 'page')}"
        SubElement(crawl, "error", message=cause).text = cause
    for finding in result.findings:
        case = SubElement(suite, "testcase", classname=_xml(finding.rule), name=_xml(finding.url))
        outcome = SubElement(
            case, "failure" if finding.severity == "error" else "skipped", message=_xml(finding.message)
        )
        places = (f"on {describe_place(place, result.files)}" for place in finding.found_on)
        outcome.text = "\n".join(map(_xml, (finding.message, *places)))  # GitLab shows the text alone
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "us-ascii").decode()}'


def _xml(text: str) -> str:
    return shown(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
