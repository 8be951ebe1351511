"""Remembers between runs which links to other sites work. No finding ever rests on a remembered answer."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sitegauge.checking.checkers.links import Links
from sitegauge.checking.resource import Resource
from sitegauge.checking.site import Site
from sitegauge.files.user_files import File, write_file
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.version import __version__
from sitegauge.page.urls import is_web_url, origin_of, without_fragment

FORMAT = 1

# What belongs to one request, or never to a working link on another site.
_NOT_KEPT = ("url", "failure", "doubt", "signals", "scripted_anchors", "first_byte_ms", "total_ms", "transferred")
_DEFAULTS = {
    name: default
    for name, default in vars(Resource).items()
    if isinstance(default, str | int | None) and not name.startswith("_") and name not in _NOT_KEPT
}

Entry = dict[str, Any]
"""Has `checked`, in seconds since 1970, and `answer`, the attributes of a `Resource`."""


class LinkCache:
    """The file of `--cache`. One that is missing, damaged or from another release counts as empty."""

    def __init__(self, file: File, hours: float, site: Site) -> None:
        self._file, self._site = file, site
        self._now = int(time.time())
        self._entries = _read(Path(file), self._now - hours * 3600, self._now)

    def recall(self, url: str) -> Resource | None:
        """Returns the URL's earlier answer, if there is one that has not expired."""
        if url not in self._entries or not self._is_foreign(url):
            return None
        resource = Resource(url)
        vars(resource).update(self._entries[url]["answer"])
        resource.location = resource.location and self._site.scope.rewrite(resource.location)
        self._site.recalled.add(url)
        return resource

    def withdraw_doubtful(self) -> list[str]:
        """Forgets and returns each recalled URL that has a part in a finding. A page may have gained an anchor."""
        site = self._site
        at_fault = (without_fragment(finding.url) for finding in Links().finish({}, site)) if site.recalled else ()
        doubtful = sorted(site.recalled.intersection(self._on_the_way(at_fault)))
        for url in doubtful:
            site.recalled.remove(url)
            del self._entries[url]
        return doubtful

    def save(self) -> None:
        """Writes this run's working links beside the earlier ones, which keep the time at which they were checked."""
        site = self._site
        for url in site.resources.keys() - site.recalled:
            self._entries.pop(url, None)
            redirects, end, _ = site.follow(url)
            if end and end.ok and not end.failure and all(self._is_foreign(step.url) for step in (*redirects, end)):
                answer = {name: value for name, value in vars(site.resources[url]).items() if name in _DEFAULTS}
                addresses = [url, answer.get("location"), answer.get("onward")]
                holds_secret = mask_parameters(addresses) != addresses or site.secrets.mask([url, answer]) != [
                    url,
                    answer,
                ]
                if not holds_secret and origin_of(url) not in site.chains:  # only a request finds a faulty chain
                    self._entries[url] = {"checked": self._now, "answer": answer}
        saved = {"version": FORMAT, "release": __version__, "links": dict(sorted(self._entries.items()))}
        write_file(self._file, json.dumps(saved).encode())

    def _is_foreign(self, url: str) -> bool:
        """A preview that `--map` leads to is under test like the site itself, and so is a sitemap on another host."""
        scope = self._site.scope
        return url not in scope and scope.published(url) == url and url not in self._site.sitemaps

    def _on_the_way(self, urls: Iterable[str]) -> Iterator[str]:
        """Yields the URLs that these lead through, by redirects and then by a refresh."""
        for url in urls:
            redirects, end, _ = self._site.follow(url)
            onward = self._site.follow(end.onward) if end and end.onward else None
            steps = (*redirects, end, *((*onward.redirects, onward.end) if onward else ()))
            yield from (step.url for step in steps if step)


def _read(path: Path, oldest: float, now: float) -> dict[str, Entry]:
    try:
        saved = json.loads(path.read_bytes())
        # Another release may judge an answer differently, or keep other facts about it.
        if (saved["version"], saved["release"]) != (FORMAT, __version__):
            return {}
        links = saved["links"].items()
        return {url: entry for url, entry in links if oldest < entry["checked"] <= now and _is_sound(entry["answer"])}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def _is_sound(answer: dict[str, Any]) -> bool:
    """Whether it describes a success or a redirect, with values of the types that a `Resource` has."""
    for name, value in answer.items():
        default = _DEFAULTS[name]
        if not isinstance(value, str | None if default is None else type(default)):
            return False
    if location := answer.get("location"):
        return is_web_url(location) and location.isascii() and location.isprintable()
    return bool(200 <= answer["status"] < 300)
