"""Checks that the text at an XPath matches a pattern."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from sitegauge.checking.checker import Item
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.rules.expressions import filled, read_template, read_xpath
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.finding import Finding

_LAST_ELEMENT = re.compile(r".*/([a-z][a-z0-9]*)(?![\w(:-])")


class _Observed(NamedTuple):
    url: str
    texts: dict[str, str]
    patterns: dict[str, re.Pattern[str]]


class Content(ListRule[dict[str, re.Pattern[str]]]):
    def __init__(self, setting: ConfigValue) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields, expected = entry.fields(("url", "expected")), {}
            url = fields["url"].pattern()
            for xpath, pattern in fields["expected"].pairs().items():
                compiled = expected[read_xpath(ConfigValue(xpath, pattern.name))] = pattern.pattern()
                read_template(ConfigValue(compiled.pattern, pattern.name), url)
            self.entries.append(Entry(entry.name, url, expected))

    def analyse(self, item: Item) -> _Observed | None:
        if not (applying := self.for_page(item)):
            return None
        expected, match = applying
        # An editor may save `é` as one character or as two.
        patterns = {
            xpath: re.compile(normalize("NFC", filled(pattern.pattern, match, re.escape)), pattern.flags)
            for xpath, pattern in expected.items()
        }
        texts = {xpath: normalize("NFC", " ".join(filter(None, item.xpath(xpath)))) for xpath in expected}
        return _Observed(item.url, texts, patterns)

    def check(self, analysis: _Observed) -> Iterator[Finding]:
        for xpath, text in analysis.texts.items():
            if not (pattern := analysis.patterns[xpath]).search(text):
                message = (
                    f"Expected {xpath} to match {pattern.pattern}, found {repr(text[:200]) if text else 'nothing'}"
                )
                element = _LAST_ELEMENT.match(xpath)
                place = self.site.place(analysis.url, element[1] if element else "html")
                yield Finding("content", analysis.url, message, found_on=(place,))

    def columns(self, analysis: _Observed) -> dict[str, str]:
        return {xpath: text[:1000] for xpath, text in analysis.texts.items()}
