"""Lists the checkers that every check runs."""

from sitegauge.checking.checker import Checker
from sitegauge.checking.checkers.links import Links
from sitegauge.checking.checkers.markup import Markup
from sitegauge.checking.checkers.site_wide import SiteWide
from sitegauge.checking.checkers.soft_404 import Soft404


def built_in_checkers(*, own_statuses: bool = True) -> list[Checker]:
    """Soft404 comes first, since the others pass over the pages that it finds."""
    return [Soft404(), Links(own_statuses=own_statuses), Markup(), SiteWide()]
