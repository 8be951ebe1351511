"""Reports what went wrong while the page loaded, and whose scripts it runs."""

import re

from sitegauge.capture.gatherers.console import CONSOLE, UncaughtError
from sitegauge.capture.gatherers.initiators import INITIATORS, short_url
from sitegauge.capture.gatherers.visibility import VISIBILITY
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.metrics.resources.failures import failed_requests
from sitegauge.metrics.resources.ownership import Ownership
from sitegauge.metrics.resources.reasons import NOT_THE_SITES_FAULT
from sitegauge.metrics.resources.rules import error_mark, failed_resource, new_script_host, script_error
from sitegauge.metrics.resources.value import FailedRequest, Resources, ScriptError
from sitegauge.metrics.resources.weight import weigh
from sitegauge.metrics.resources.weight_changes import watch_weight
from sitegauge.model.capture import Need
from sitegauge.model.rule import Rule
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.shapes import Distribution, Fact, Listing, Shape
from sitegauge.page.document import attribute
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url, site_of

_MAX_FAILED = 100
_MAX_SCRIPT_HOSTS = 50
_MAX_ERROR_MARKS = 20
_LACKS_CODE = re.compile(
    r"is not (?:defined|a function|a constructor)|of undefined|dynamically imported|Loading (?:CSS )?chunk|requires \w"
    r"|Script error for|\bEvent$"
)
_LACKS_DATA = re.compile(r"Failed to fetch|Network ?Error", re.I)


def measure(page: Page) -> Resources:
    ownership, console = page.view(Ownership), CONSOLE.part_of(page.capture)
    failed, hosts = failed_requests(page), _script_hosts(page, ownership)
    errors = [
        ScriptError(**error, is_own=ownership.is_on_own_domain(error["url"]), follows_from=_cause_of(error, failed))
        for error in (console["errors"] if console else ())
    ]
    return mask_parameters(
        Resources(
            failed=failed[:_MAX_FAILED],
            failed_left_out=len(failed[_MAX_FAILED:]),
            errors=errors if console else None,
            has_all_errors=bool(console and console["is_complete"]),
            script_hosts=dict(hosts[:_MAX_SCRIPT_HOSTS]),
            script_hosts_left_out=len(hosts[_MAX_SCRIPT_HOSTS:]),
            own_bytes=ownership.bytes_by_type(own=True) if ownership.knows_initiators else None,
            brought_in_bytes=ownership.bytes_by_type(own=False) if ownership.knows_initiators else None,
            served_weight=None if page.capture.rendering else weigh(page),
            knows_initiators=ownership.knows_initiators,
            is_finished=not any(Need.DOCUMENT in gap.affects for gap in page.capture.gaps),
        )
    )


def _cause_of(error: UncaughtError, failed: list[FailedRequest]) -> str | None:
    """Returns the failed script that an error follows from, or the request that we ourselves did not let through."""
    scripts = [each["url"] for each in failed if each["type"] == "script" and (each["is_missed"] or _is_ours(each))]
    if named := [url for url in scripts if url == error["url"] or url in error["message"]]:
        return named[0]
    if scripts and _LACKS_CODE.search(error["message"]):
        return scripts[0]
    return (
        next((each["url"] for each in failed if _is_ours(each)), None) if _LACKS_DATA.search(error["message"]) else None
    )


def _is_ours(failure: FailedRequest) -> bool:
    return failure["reason"] in NOT_THE_SITES_FAULT


def _script_hosts(page: Page, ownership: Ownership) -> list[tuple[str, str]]:
    """Returns each other domain that the site itself asks for a script, with the address of one such script."""
    references = (attribute(script, "src") for script in page.served.scripts)
    urls = [page.served.resolve(reference) or "" for reference in references if reference]
    if ownership.knows_initiators:
        scripts = (each for each in page.rendering.requests if each.type == "script" and each.in_main_frame)
        urls += [request.url for request in scripts if ownership.is_own(request)]
    outside = (short_url(url) for url in urls if is_web_url(url) and not ownership.is_on_own_domain(url))
    return sorted({site_of(host_of(url)): url.partition("?")[0] for url in sorted(outside, reverse=True)}.items())


def summarize(value: Resources) -> Summary:
    marks = sorted({error_mark(error) for error in value["errors"] or () if error["is_own"]})
    return {
        "failed": len(value["failed"]) + value["failed_left_out"],
        "errors": None if value["errors"] is None else len(marks),
        "error_marks": marks[:_MAX_ERROR_MARKS],
        "has_all_errors": value["is_finished"] and value["has_all_errors"] and len(marks) <= _MAX_ERROR_MARKS,
        "script_hosts": list(value["script_hosts"]),
        "has_all_script_hosts": value["is_finished"] and not value["script_hosts_left_out"],
        "knows_initiators": value["knows_initiators"],
    }


def show(value: Resources) -> list[Shape]:
    failed = [(each["url"], each["type"], f"{each['reason']} {each['detail']}".strip()) for each in value["failed"]]
    errors = [(each["message"], f"{each['url']}:{each['line']}") for each in value["errors"] or ()]
    return [
        Fact("Failed requests", len(failed) + value["failed_left_out"]),
        Fact("Script errors", None if value["errors"] is None else len(errors)),
        Listing("Failed", ("Address", "Type", "Reason"), failed),
        Listing("Errors", ("Message", "Place"), errors),
        Listing("Script hosts", ("Domain", "Script"), list(value["script_hosts"].items())),
        Distribution("Brought in by third parties", value["brought_in_bytes"] or {}, "bytes"),
    ]


METRIC = Metric(
    name="resources",
    title="Resources",
    position=85,
    version=2,
    needs=Need.DOCUMENT | Need.STYLES | Need.SCRIPTS,
    gatherers=[INITIATORS, CONSOLE, VISIBILITY],
    measure=measure,
    summarize=summarize,
    show=show,
    rules=[
        Rule("failed-resource", failed_resource),
        Rule("script-error", script_error),
        Rule("new-script-host", new_script_host),
    ],
    # After a rendered load, `network` watches the weight.
    watch=lambda value: watch_weight(value["served_weight"]) if value["served_weight"] else (),
)
