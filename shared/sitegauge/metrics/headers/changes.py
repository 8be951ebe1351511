"""Says which headers are watched, leaving out all that a server writes anew for each answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from sitegauge.metrics.headers.security import SecurityValue
from sitegauge.model.shapes import GRADES
from sitegauge.model.watched import (
    CRITICAL,
    MAJOR,
    MINOR,
    NOTABLE,
    Members,
    Move,
    Text,
    Texts,
    Watched,
    listed,
    quoted,
    steady,
)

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

_GRADE = "Security grade"
# The tests of the grade that read each header.
_GRADED = {
    "content-security-policy": ("csp", "framing"),
    "strict-transport-security": ("hsts",),
    "x-frame-options": ("framing",),
    "x-content-type-options": ("nosniff",),
    "referrer-policy": ("referrer-policy",),
    "access-control-allow-origin": ("cors",),
    "cross-origin-resource-policy": ("resource-policy",),
    "cross-origin-opener-policy": ("opener-policy",),
    "cross-origin-embedder-policy": ("embedder-policy",),
}
# The technologies that each header names. They are listed, since a header that has gone no longer names its own.
_SOFTWARE = {
    "server": (
        "Nginx",
        "Apache",
        "IIS",
        "LiteSpeed",
        "Caddy",
        "OpenResty",
        "Cloudflare",
        "Vercel",
        "Netlify",
        "Amazon S3",
        "GitHub Pages",
    ),
    "x-powered-by": ("PHP", "Express", "Next.js", "Nuxt.js", "Microsoft ASP.NET"),
    "x-generator": ("Drupal",),
}
_PRODUCT = re.compile(r"[a-z][\w.-]+", re.I)
_MAX_LENGTH = 500
_MAX_LENGTH_BESIDE_THE_GRADE = 100


def watch_headers(headers: Sequence[Sequence[str]], security: SecurityValue) -> Iterator[Watched]:
    values = _by_name(headers)
    yield _watch_grade(values, security)
    for name in _GRADED:
        yield replace(_watch_header(name, values.get(name)), importance=MAJOR, explained_by=[_GRADE])
    for name, software in _SOFTWARE.items():
        named = [*software, *_PRODUCT.findall(values.get(name, ""))[:10]]
        yield replace(_watch_header(name, values.get(name)), is_version=True, explained_by=named)
    others = [_watch_header(name, values[name]) for name in sorted(values.keys() - {*_GRADED, *_SOFTWARE})]
    yield Texts("Headers", others, importance=MINOR, tell=_tell_header)
    for name in (name for name in _POLICIES if name in values):
        sources = list(dict.fromkeys(source[:200] for source in _sources(values[name])))
        causes = [name, _GRADE] if name in _GRADED else [name]
        yield Members(f"{name.title()} sources", sources, explained_by=causes)


def watch_destination(location: str | None) -> Text:
    """Watches where the last redirect leads. The query is ignored, since it often holds a one-time value."""

    def tell(move: Move) -> str:
        return f"Now redirects to {move.after}" if move.after else f"No longer redirects to {move.before}"

    address = re.split("[?#;]", location)[0][:_MAX_LENGTH] if location else None
    return Text("Redirect", address, importance=MAJOR, tell=tell, is_version=True, is_in_page=True)


def _watch_header(name: str, value: str | None) -> Text:
    is_meaningful = bool(_MEANINGFUL.fullmatch(name))
    return Text(
        name.title(),
        None if value is None else value[:_MAX_LENGTH],
        meaning=None if value is None else _meaning(name, value) if is_meaningful else "present",
        is_in_page=True,
        importance=NOTABLE if is_meaningful else MINOR,
        tell=_tell_header,
    )


def _tell_header(move: Move) -> str:
    if move.before is None or move.after is None:
        return f"{move.subject} {'added' if move.before is None else 'removed'}"
    return f"{move.subject} changed from {quoted(move.before)} to {quoted(move.after)}"


def _watch_grade(values: Mapping[str, str], security: SecurityValue) -> Text:
    """The grade's line also tells what became of the graded headers, which then have no lines of their own."""
    points = {name: test["points"] for name, test in security["tests"].items() if test["status"] != "untested"}
    graded = {
        name: _policy_in_short(values[name]) if name in _POLICIES else _meaning(name, values[name])
        for name in _GRADED
        if name in values
    }
    return Text(
        _GRADE,
        security["grade"],
        is_version=True,
        is_in_page=True,
        detail={
            "points": points,
            "headers": {name: text[:_MAX_LENGTH_BESIDE_THE_GRADE] for name, text in graded.items()},
        },
        importance=lambda move: CRITICAL if _has_fallen(move) else NOTABLE,
        tell=_tell_grade,
    )


def _has_fallen(move: Move) -> bool:
    return GRADES[move.after] < GRADES[move.before]


def _tell_grade(move: Move) -> str | None:
    """A test that could not be run on one of the days is not a cause, and a new grade without a cause is no change."""
    old, new = move.detail_before, move.detail_after
    tests = [name for name, points in new["points"].items() if old["points"].get(name, points) != points]
    if not tests:
        return None
    headers = [Move(name.title(), old["headers"].get(name), new["headers"].get(name)) for name in _GRADED]
    changed = [header for header in headers if header.before != header.after]
    causes = list(map(_tell_cause, changed))
    if others := [test for test in tests if not any(test in _GRADED[each.subject.lower()] for each in changed)]:
        causes.append(f"another result for {listed(others)}")
    return f"{_GRADE} {'down' if _has_fallen(move) else 'up'} from {move.before} to {move.after}: {'; '.join(causes)}"


def _tell_cause(header: Move) -> str:
    is_edited_policy = header.subject.lower() in _POLICIES and header.before and header.after
    return f"{header.subject} changed" if is_edited_policy else _tell_header(header)


def _policy_in_short(policy: str) -> str:
    return sha256(" ".join(sorted(set(_sources(policy)))).encode(errors="replace")).hexdigest()[:8]


def _by_name(headers: Sequence[Sequence[str]]) -> dict[str, str]:
    values = defaultdict(list)
    for name, value in headers:
        if not _PASSING.search(name):
            values[name].append(value)
    return {name: ", ".join(each) for name, each in values.items()}


def _meaning(name: str, value: str) -> str:
    """Reduces a header to what it means, without its order, letter case and spacing."""
    if name == "cache-control":
        value = _COUNTDOWN.sub("", value)
    elif name == "server":
        value = _MACHINE.sub("", value)
    # A lifetime of ten digits is no id.
    value = value if name == "strict-transport-security" else steady(value)
    return ", ".join(sorted(set(re.split(r"\s*[,;]\s*", value.lower().strip())) - {""}))[:_MAX_LENGTH]


def _sources(policy: str) -> Iterator[str]:
    """Lists a policy's sources with their directives, without the report address, which often names the request."""
    for directive in re.split("[;,]", _ONE_TIME_SOURCE.sub(r"'\1-…'", policy)):
        name, *sources = directive.split() or [""]
        if name and not name.lower().startswith("report-"):
            yield from (f"{name.lower()} {steady(source)}".strip() for source in sources or [""])
