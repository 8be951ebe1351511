"""Checks the URLs that a page names as its canonical one and for its other languages."""

from collections.abc import Iterator

from sitegauge.checking.checker import Item
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.rules.expressions import filled, read_template
from sitegauge.checking.site import Site
from sitegauge.files.config_value import ConfigValue
from sitegauge.model.finding import Finding
from sitegauge.page.urls import resolve


class Canonical(ListRule[str]):
    def __init__(self, setting: ConfigValue) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(("url", "expected"))
            pattern = fields["url"].pattern()
            self.entries.append(Entry(entry.name, pattern, read_template(fields["expected"], pattern)))

    def check(self, analysis: Item) -> Iterator[Finding]:
        if analysis.signals and (applying := self.for_page(analysis)):
            expected, found = filled(*applying), analysis.signals.canonicals
            if not _are_the_same([expected] if expected else [], list(found), analysis, self.site):
                message = (
                    f"Expected the canonical URL {expected or 'to be absent'}, found {' and '.join(found) or 'none'}"
                )
                place = self.site.place(analysis.url, "link", "rel", "canonical")
                yield Finding("canonical", analysis.url, message, found_on=(place,))


class Hreflang(ListRule[dict[str, str]]):
    def __init__(self, setting: ConfigValue) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(("url", "expected"))
            pattern = fields["url"].pattern()
            urls = fields["expected"].pairs()
            expected = {language.lower(): read_template(url, pattern) for language, url in urls.items()}
            self.entries.append(Entry(entry.name, pattern, expected))

    def check(self, analysis: Item) -> Iterator[Finding]:
        if not (analysis.signals and (applying := self.for_page(analysis))):
            return
        templates, match = applying
        for language in dict.fromkeys([*templates, *dict(analysis.signals.hreflang)]):
            expected = [filled(templates[language], match)] if language in templates else []
            found = [url for named, url in analysis.signals.hreflang if named == language]
            if not _are_the_same(expected, found, analysis, self.site):
                message = (
                    f"For {language}, expected {''.join(expected) or 'none'}, found {' and '.join(found) or 'none'}"
                )
                place = self.site.place(analysis.url, "link", "hreflang", language)
                yield Finding("hreflang", analysis.url, message, found_on=(place,))


def _are_the_same(expected: list[str], found: list[str], item: Item, site: Site) -> bool:
    """Compares URLs. One on the preview and the production URL that it stands for count as the same."""
    rewrite = site.scope.rewrite
    return [rewrite(resolve(item.url, url) or url) for url in expected] == list(map(rewrite, found))
