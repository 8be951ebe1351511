"""The URLs that a page must name as its canonical one, and for its other languages."""

from collections.abc import Iterator

from sitegauge.checking.checker import Item
from sitegauge.checking.rules.entries import Entry, ListRule
from sitegauge.checking.rules.setting import Setting, filled
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.page.urls import resolve


class Canonical(ListRule[str]):
    def __init__(self, setting: Setting) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(("url", "expected"))
            pattern = fields["url"].pattern()
            self.entries.append(Entry(entry.name, pattern, fields["expected"].template(pattern)))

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
    def __init__(self, setting: Setting) -> None:
        super().__init__([])
        for entry in setting.entries():
            fields = entry.fields(("url", "expected"))
            pattern = fields["url"].pattern()
            expected = {language.lower(): url.template(pattern) for language, url in fields["expected"].pairs().items()}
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
    """A URL on the preview and the production URL that it stands for count as one."""
    rewrite = site.scope.rewrite
    return [rewrite(resolve(item.url, url) or url) for url in expected] == list(map(rewrite, found))
