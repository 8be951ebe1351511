"""The rules `failed-resource`, `script-error` and `new-script-host`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice

from sitegauge.metrics.resources.reasons import REASONS
from sitegauge.metrics.resources.value import FailedRequest, Resources, ScriptError
from sitegauge.model.finding import Finding, Place
from sitegauge.model.rule import Evidence
from sitegauge.model.text import counted, shortened
from sitegauge.page.urls import origin_of, path_of

_DAYS_LOOKED_BACK = 7
_DAYS_OF_SCRIPT_HOSTS = 90
_KINDS = {"script": "script", "stylesheet": "style sheet", "font": "font", "image": "image"}
_OF_A_DEAD_HOST = ("dns", "connection", "tls")
_QUERY = re.compile(r"(?<=\S)(?:\?[^\s'\")]+|;jsessionid=\w+)", re.I)
# Numbers, times and generated names differ from load to load, and a bundle's hash from release to release.
_VARYING = re.compile(r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\w*\d)\w{6,})\b|\d+(?:[.:]\d+)*", re.I)
# The metrics that measure another page when a style sheet is missing.
_STYLED = ("network", "screenshot-colors", "css-colors", "css", "vitals", "lighthouse")
_BUNDLE_HASH = re.compile(r"(?<=[.-])(?=[\w-]*[A-Z])[\w-]{8}(?=\.m?js$)")


def failed_resource(evidence: Evidence[Resources]) -> Iterator[Finding]:
    value = evidence.value
    findings = {_file_of(files[0]): _finding_of_files(files, value) for files in _files_by_cause(evidence)}
    # A file that this load did not get to, or gave up, has not been seen to work.
    untried = {_file_of(each) for each in value["failed"] if not REASONS[each["reason"]][1]}
    is_cut_short = value["failed_left_out"] and value["failed"][-1]["is_missed"]
    for subject, finding in evidence.open.items():
        if subject in untried or is_cut_short or not value["is_finished"]:
            findings.setdefault(subject, finding)
    yield from sorted(findings.values(), key=lambda each: (each.severity, each.subject not in evidence.open))


def _file_of(failure: FailedRequest) -> str:
    return _QUERY.sub("", failure["url"])


def _files_by_cause(evidence: Evidence[Resources]) -> Iterator[list[FailedRequest]]:
    """Yields the files of each finding, of which the first is its subject. Those of one dead host belong together."""
    missed: dict[str, FailedRequest] = {}
    for failure in (each for each in evidence.value["failed"] if each["is_missed"]):
        missed.setdefault(_file_of(failure), failure)
    by_host: defaultdict[tuple[str, str], list[FailedRequest]] = defaultdict(list)
    # An open finding keeps its subject, so that it does not seem to end when another file of its host fails.
    for file, failure in sorted(
        missed.items(), key=lambda pair: (pair[0] not in evidence.open, not _is_vital(pair[1]))
    ):
        host = origin_of(file), failure["reason"]
        is_dead = failure["reason"] in _OF_A_DEAD_HOST or (failure["reason"] == "status" and failure["detail"] >= "500")
        if not is_dead or host[0] == origin_of(evidence.final_url) or (file in evidence.open and host in by_host):
            yield [failure]
        else:
            by_host[host].append(failure)
    yield from by_host.values()


def _is_vital(failure: FailedRequest) -> bool:
    return failure["type"] in ("script", "stylesheet")


def _finding_of_files(files: list[FailedRequest], value: Resources) -> Finding:
    first, urls = files[0], {each["url"] for each in files}
    what, advice = REASONS[first["reason"]]
    message = f"The {_KINDS[first['type']]} {shortened(_file_of(first), 200)} "
    message += what.format(detail=first["detail"] or "another type")
    if files[1:]:
        message += f", like {counted(len(files) - 1, 'other file')} there"
    if errors := [each["message"] for each in value["errors"] or () if each["follows_from"] in urls]:
        message += f", which leads to {counted(len(errors), 'script error')}: {shortened(errors[0], 120)}"
    return Finding(
        "failed-resource",
        first["url"],
        message,
        "error" if any(map(_is_vital, files)) else "warning",
        advice=advice,
        name=_file_of(first),
        distorts=_STYLED if any(each["type"] == "stylesheet" for each in files) else (),
    )


def error_subject(error: ScriptError) -> str:
    script = _VARYING.sub("*", _BUNDLE_HASH.sub("*", _QUERY.sub("", path_of(error["url"]))))
    return f"{shortened(_VARYING.sub('*', _QUERY.sub('', error['message'])), 120)} in {shortened(script, 120)}"


def error_mark(error: ScriptError) -> str:
    """Returns a few characters by which a summary remembers an error."""
    return sha256(error_subject(error).encode(errors="replace")).hexdigest()[:8]


def script_error(evidence: Evidence[Resources]) -> list[Finding] | None:
    value = evidence.value
    if value["errors"] is None:
        return None
    findings: dict[str, Finding] = {}
    for error in (each for each in value["errors"] if each["is_own"]):
        subject = error_subject(error)
        known = evidence.open.get(subject)
        if subject not in findings and (known or not error["follows_from"]):
            findings[subject] = Finding(
                "script-error",
                error["url"],
                f"Uncaught {error['message']} at {shortened(_QUERY.sub('', error['url']), 200)}:{error['line']}",
                known.severity if known else "error" if _is_new(error, evidence) else "warning",
                (Place(error["url"], error["line"]),),
                "Open the page with the browser's console, and correct the script or undo its last change.",
                subject,
            )
    # A script that did not load, or a page that was stopped, may not have got as far as the error.
    lacks_script = any(each["type"] == "script" and each["is_missed"] for each in value["failed"])
    if lacks_script or not (value["has_all_errors"] and value["is_finished"]):
        findings = {**evidence.open, **findings}
    return sorted(findings.values(), key=lambda finding: finding.subject not in evidence.open)


def _is_new(error: ScriptError, evidence: Evidence[Resources]) -> bool:
    """Tells whether a recent day would have shown the error, and none did. One that comes and goes is not new."""
    days = [day.summary for day in islice(evidence.earlier(), _DAYS_LOOKED_BACK)]
    was_seen = any(error_mark(error) in day.get("error_marks", ()) for day in days)
    return not was_seen and any(day.get("has_all_errors") for day in days)


def new_script_host(evidence: Evidence[Resources]) -> Iterator[Finding]:
    """Finds the domains that the day before did not have. Each stays a finding until it is gone."""
    value = evidence.value
    hosts = value["script_hosts"]
    is_whole = value["is_finished"] and not value["script_hosts_left_out"]
    yield from (finding for domain, finding in evidence.open.items() if domain in hosts or not is_whole)
    for domain in sorted(_new_hosts(hosts.keys() - evidence.open.keys(), evidence)):
        yield Finding(
            "new-script-host",
            hosts[domain],
            f"The site loads a script from {domain}, which it did not before: {shortened(hosts[domain], 200)}",
            "warning",
            advice="If nobody of yours added it, remove it and find out how it got there.",
            name=domain,
        )


def _new_hosts(domains: set[str], evidence: Evidence[Resources]) -> set[str]:
    """Returns those that no day has had since the last one that would have shown them.

    One that the site had on the earliest day is its own, and is only being put back, as a lost tag is.
    """
    on_earliest_day = None
    for day in islice(evidence.earlier(), _DAYS_OF_SCRIPT_HOSTS) if domains else ():
        hosts = set(day.summary.get("script_hosts", ()))
        if on_earliest_day is None:
            domains = domains - hosts
        if not domains:
            break
        sees_as_much = day.summary.get("knows_initiators") or not evidence.value["knows_initiators"]
        if sees_as_much and day.summary.get("has_all_script_hosts"):
            on_earliest_day = hosts
    return set() if on_earliest_day is None else domains - on_earliest_day
