"""Notes where a load's technologies say little about the site: what it could not read, and what others brought in.

The metric `resources` is imported late, since a whole load without a browser needs nothing from it.
"""

from collections import defaultdict
from collections.abc import Sequence

from sitegauge.capture.gatherers.initiators import INITIATORS
from sitegauge.metrics.technologies.conclusions import Technology
from sitegauge.metrics.technologies.copies import plain_address
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.metrics.technologies.value import UnreadFile
from sitegauge.model.capture import Need
from sitegauge.page.page import Page

_MAX_UNREAD = 100


def unread_files(page: Page) -> list[UnreadFile] | None:
    """Returns the scripts and style sheets that failed, or None if the load lacks more than files that it can name."""
    gaps = [gap for gap in page.capture.gaps if gap.affects & (Need.DOCUMENT | Need.SCRIPTS | Need.STYLES)]
    if not gaps:
        return []
    from sitegauge.metrics.resources.failures import RESOURCE_GAP
    from sitegauge.metrics.resources.ownership import Ownership

    matches = [match for gap in gaps if (match := RESOURCE_GAP.fullmatch(gap.reason))]
    if len(matches) < len(gaps) or len(matches) > _MAX_UNREAD:
        return None
    urls = sorted({plain_address(match[2]) for match in matches})
    return [UnreadFile(url=url, is_on_own_domain=page.view(Ownership).is_on_own_domain(url)) for url in urls]


def brought_in(page: Page, sightings: Sequence[Sighting], found: Sequence[Technology]) -> list[str]:
    """Returns the technologies whose files were all asked for by third parties, as advertisers are by an auction."""
    if INITIATORS.part_of(page.capture) is None:
        return []
    from sitegauge.metrics.resources.ownership import Ownership

    ownership = page.view(Ownership)
    foreign = {request.url for request in page.rendering.requests if not ownership.is_own(request)}
    files = defaultdict(set)
    for sighting in sightings:
        if sighting.resource != page.url:
            files[sighting.pattern.technology].add(sighting.resource)
    return [each["name"] for each in found if files[each["name"]] and files[each["name"]] <= foreign]
