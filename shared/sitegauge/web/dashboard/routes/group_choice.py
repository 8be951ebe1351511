"""Reads the group to which a page is narrowed."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

from fastapi import Depends

from sitegauge.tracking.groups import count_groups, members_of
from sitegauge.tracking.sites import Sites
from sitegauge.web.dependencies import AppSettings


class GroupChoice(NamedTuple):
    """Its fields have the names under which the templates know them."""

    group: str | None
    groups: Mapping[str, int]
    """Each group that could be chosen, with the number of its sites."""


def _group_choice(settings: AppSettings, group: str = "") -> GroupChoice:
    sites = list(Sites.open(settings).all())
    return GroupChoice(members_of(group, sites)[0].group if group else None, count_groups(sites))


Chosen = Annotated[GroupChoice, Depends(_group_choice)]
