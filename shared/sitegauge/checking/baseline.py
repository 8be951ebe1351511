"""Reads the results of earlier runs, which may have checked the same site at another address."""

import json
from collections.abc import Callable

from sitegauge.checking.result import FORMAT_VERSION
from sitegauge.model.failure import UsageError
from sitegauge.page.urls import is_web_url


def origin_mover(earlier_start: str, start: str) -> Callable[[str], str]:
    """Returns a function that moves an earlier run's URLs to this run's origin, since each preview has its own."""
    if not is_web_url(earlier_start):
        return str
    before, now = ("/".join(url.split("/")[:3]) + "/" for url in (earlier_start, start))
    return lambda text: text.replace(before, now)


def read_baseline(content: bytes, start: str) -> set[tuple[str, str]]:
    """Returns the rule and URL of each finding in the output of `--format json`."""
    try:
        baseline = json.loads(content)
        version = int(baseline.get("version", FORMAT_VERSION))
        if version > FORMAT_VERSION:
            raise UsageError(f"It is in format {version}, which needs a later release of sitegauge")
        move = origin_mover(baseline.get("url", ""), start)
        findings = [*baseline["findings"], *baseline.get("known", [])]
        return {(finding["rule"], url) for finding in findings for url in (finding["url"], move(finding["url"]))}
    except json.JSONDecodeError as error:
        raise UsageError(f"It is not JSON ({error}). A baseline is the output of --format json") from None
    except UsageError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UsageError("It has no list of findings. A baseline is the output of --format json") from None
