"""Reads a library's version from its licence banner, in a script whose code has proved the library but told none."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sitegauge.metrics.technologies.copies import version_rank
from sitegauge.metrics.technologies.regexes import VERSION
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.model.advisories import technology_key
from sitegauge.page.page import Page

# A banner opens with the name and the version, as in `/*! jQuery Validation Plugin - v1.19.1`.
# The project's address may stand between them.
_BANNER = re.compile(
    rf"/\*!?[\s*]{{0,40}}+(?P<name>[a-z][\w.-]{{0,40}}+(?: [a-z][a-z.-]{{1,20}}+(?![\w.])){{0,3}}?)"
    rf"(?: -)?[\s*]{{1,8}}(?:https?://\S{{1,80}}[\s*]{{1,8}})?(?:v|version:? )?(?P<version>(?=\d+\.\d+\.\d){VERSION})",
    re.I | re.A,
)
_CODE_RANK = 1  # Only what an address claims ranks below.
_ENDING = re.compile(r"(?<=.)(?:js|(?:jquery)?plugin)$")


def banner_sightings(page: Page, sightings: Sequence[Sighting]) -> Iterator[Sighting]:
    """Yields a sighting with the version, for each library of which nothing else gives one."""
    with_version = {each.pattern.technology for each in sightings if each.version and version_rank(each) <= _CODE_RANK}
    proofs: defaultdict[str, dict[str, Sighting]] = defaultdict(dict)
    for each in sightings:
        if each.signal == "script" and each.pattern.confidence and each.pattern.technology not in with_version:
            proofs[each.resource][_bare_name(each.pattern.technology)] = each
    for script in page.capture.scripts:
        if wanted := proofs.get(script.url or ""):
            banners: defaultdict[str, dict[str, str]] = defaultdict(dict)
            for banner in _BANNER.finditer(script.text):
                banners[_bare_name(banner["name"])][banner["version"]] = banner[0]
            for name, proof in wanted.items():
                if len(banners[name]) == 1:  # Of two banners, either may be that of a part or of a plugin.
                    [(version, text)] = banners[name].items()
                    yield proof._replace(excerpt=text, version=version)


def _bare_name(name: str) -> str:
    return _ENDING.sub("", technology_key(name))
