"""Reads the XPath expressions of a rules file, and its templates, in which `($1)` stands for a pattern's group."""

import re
from collections.abc import Callable

from sitegauge.files.config_value import ConfigValue
from sitegauge.page.document import Document

_GROUP = re.compile(r"\(\$(\d+)\)")


def read_xpath(setting: ConfigValue) -> str:
    expression = setting.text()
    try:
        Document(b"", "").xpath(expression)
    except ValueError as error:
        setting.refuse(f"is not valid XPath: {error}")
    return expression


def read_template(setting: ConfigValue, pattern: re.Pattern[str]) -> str:
    """Returns the template, if the pattern has every group that it uses."""
    for group in _GROUP.finditer(setting.text()):
        if int(group[1]) > pattern.groups:
            setting.refuse(f"uses {group[0]}, but the url pattern has no such group")
    return setting.text()


def filled(template: str, match: re.Match[str], quote: Callable[[str], str] = str) -> str:
    """Returns the template with the groups of the match put in."""
    return _GROUP.sub(lambda group: quote(match[int(group[1])] or ""), template)
