"""Says what changed in the headers, leaving out all that a server writes anew for each answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sitegauge.metrics.headers.security import SecurityValue
from sitegauge.model.change import Difference
from sitegauge.model.comparison import exchanged, gone_and_new, listed, replaced, steady

# These come and go with the cache, the connection and the machine that answered.
_PASSING = re.compile(
    r"""^(?: age | date | expires | etag | last-modified | pragma | vary | via | link | warning | set-cookie | p3p
           | connection | keep-alive | transfer-encoding | content-length | accept-ranges | alt-svc | priority
           | nel | report-to | reporting-endpoints )$
      | ^(?: cf | x-amzn? | x-goog | x-ms | x-azure | x-akamai | akamai | fastly | x-fastly | x-vercel | x-envoy )-
      | cache(?!-control) | timing | timer | trace | request | correlation | rate-?limit | served | varnish | debug
      | (?: ^ | - ) (?: id | time | runtime | duration | hits? | age | ttl | pop | edge | node | backend ) (?: - | $ )
      | \d{4}
    """,
    re.X,
)
_POLICIES = ("content-security-policy", "content-security-policy-report-only")
# Of all other headers, only the presence counts.
_MEANINGFUL = re.compile(
    r"""strict-transport-security | (?:referrer|permissions|cross-origin-\w+)-policy | access-control-allow-\w+
      | x-(?: frame-options | content-type-options | xss-protection | robots-tag | powered-by )
      | server | cache-control | content-(?: type | language )
    """,
    re.X,
)
_ONE_TIME_SOURCE = re.compile(r"'(nonce|sha\d+)-[^']*'", re.I)
_COUNTDOWN = re.compile(r"(?<==)[1-9]\d*")  # a cache counts max-age down
_MACHINE = re.compile(r"\s*\([^)]*\)")  # as in "ECS (nyb/1D2E)"


def header_changes(before: Sequence[Sequence[str]], after: Sequence[Sequence[str]]) -> Iterator[Difference]:
    old, new = _by_name(before), _by_name(after)
    for name in sorted(old.keys() | new.keys()):
        label = name.title()
        if name not in old:
            yield Difference(f"{label} added", None, new[name], label)
        elif name not in new:
            yield Difference(f"{label} removed", old[name], None, label)
        elif name in _POLICIES:
            yield from exchanged(label, *gone_and_new(_sources(old[name]), _sources(new[name])))
        elif _MEANINGFUL.fullmatch(name) and _meaning(name, old[name]) != _meaning(name, new[name]):
            yield from replaced(label, old[name], new[name])


def grade_change(before: SecurityValue, after: SecurityValue) -> Iterator[Difference]:
    """Reports a new grade with its causes. A test that could not be run on one of the days is not a cause."""
    causes = [
        name
        for name, test in after["tests"].items()
        if test["points"] != (old := before["tests"][name])["points"]
        and "untested" not in (test["status"], old["status"])
    ]
    if causes and before["grade"] != after["grade"]:
        way = "up" if after["score"] > before["score"] else "down"
        sentence = f"Security grade {way} from {before['grade']} to {after['grade']}, because of {listed(causes)}"
        yield Difference(sentence, before["grade"], after["grade"], "Security grade")


def destination_change(before: str | None, after: str | None) -> Iterator[Difference]:
    """Reports that the last redirect leads elsewhere. The query is ignored, since it often holds a one-time value."""
    old, new = (url and re.split("[?#;]", url)[0] for url in (before, after))
    if steady(old or "") != steady(new or ""):
        yield Difference(f"Now redirects to {new}" if new else f"No longer redirects to {old}", old, new, "Redirect")


def _by_name(headers: Sequence[Sequence[str]]) -> dict[str, str]:
    values = defaultdict(list)
    for name, value in headers:
        if not _PASSING.search(name):
            values[name].append(value)
    return {name: ", ".join(each) for name, each in values.items()}


def _meaning(name: str, value: str) -> set[str]:
    """Reduces a header to what it means, without its order, letter case and spacing."""
    if name == "cache-control":
        value = _COUNTDOWN.sub("", value)
    elif name == "server":
        value = _MACHINE.sub("", value)
    return set(re.split(r"\s*[,;]\s*", steady(value).lower().strip())) - {""}


def _sources(policy: str) -> Iterator[str]:
    """Lists a policy's sources with their directives, without the report address, which often names the request."""
    for directive in re.split("[;,]", _ONE_TIME_SOURCE.sub(r"'\1-…'", policy)):
        name, *sources = directive.split() or [""]
        if name and not name.lower().startswith("report-"):
            yield from (f"{name.lower()} {steady(source)}".strip() for source in sources or [""])
