"""Says which of a pack's implications are guesses."""

from collections.abc import Collection

from sitegauge.metrics.technologies.categories import LIBRARIES, PLATFORMS, SERVICES

# Nearly every application runs on more than one of each.
_INTERCHANGEABLE = {"Databases", "Containers", "Search engines", "Development"}
_PART_OF_A_SERVER = {"Web servers", "Web server extensions", "Reverse proxies", "Load balancers"}
_FRAMEWORKS = {"Web frameworks", "Static site generator"}
# Most members of the two categories that are taken out here are applications that a site runs itself.
_SERVICES = SERVICES - {"Issue trackers"}
_BUILT_ELSEWHERE = (LIBRARIES - {"Development"}) | _SERVICES | {"Static site generator"}
_BEHIND_THE_PAGE = {"Programming languages", "Web servers", "Operating systems"}


def is_guess(source: Collection[str], target: Collection[str]) -> bool:
    """Takes the categories of the technology that implies, and of the one that it implies."""
    if not (source and target):
        return False
    if _INTERCHANGEABLE.issuperset(target):
        return True
    if set(target) == {"Web servers"} and _PART_OF_A_SERVER.isdisjoint(source):
        return True
    # What runs in the browser, or is somebody else's service, may be put on any platform and any server.
    if not _BUILT_ELSEWHERE.isdisjoint(source) and not _BEHIND_THE_PAGE.isdisjoint(target):
        return True
    if PLATFORMS.isdisjoint(source) and not _SERVICES.isdisjoint(source) and not PLATFORMS.isdisjoint(target):
        return True
    # An application's libraries differ by release and by page, and those on the page show themselves.
    return (LIBRARIES | _FRAMEWORKS).isdisjoint(source) and LIBRARIES.issuperset(target)
