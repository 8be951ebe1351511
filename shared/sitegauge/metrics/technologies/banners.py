"""Reads the version of a library that is proved but tells none, from its banner, its package's label or its address."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from sitegauge.metrics.technologies.categories import LIBRARIES, PLATFORMS
from sitegauge.metrics.technologies.conclusions import MIN_CONFIDENCE
from sitegauge.metrics.technologies.copies import version_rank
from sitegauge.metrics.technologies.definitions import Rule
from sitegauge.metrics.technologies.patterns import Signal
from sitegauge.metrics.technologies.regexes import VERSION
from sitegauge.metrics.technologies.sightings import Sighting
from sitegauge.model.advisories import technology_key
from sitegauge.page.page import Page

# These expressions are compiled when they are first used, since only a library without a version needs them.
_WHOLE_VERSION = rf"(?P<version>(?=\d{{1,4}}\.\d{{1,4}}\.\d){VERSION}(?:-pre\b)?)"
_SPACE = r"(?:[\s*!#]|//|\\[nr])"  # A sheet that a script carries has its line breaks escaped.
_NAME = r"(?P<name>@?[a-z][\w./-]{0,40}+(?: [a-z][a-z.-]{1,20}+(?![\w.])){0,3}?)"
# A banner opens with the name. The version follows at once, as in `/*! jQuery Validation Plugin - v1.19.1`, or after
# the project's address, or on a line of its own. esbuild writes `(*` for the banners that it gathers at a bundle's end.
# A sentence that goes on, as in `// Popper 1.12.9 has a bug`, is a remark and no banner.
_BANNER = rf"""(?iax) (?: /\* | \(\*[*!] | //[! ] ) {_SPACE}{{0,40}}+ (?:@(?:license|preserve){_SPACE}{{1,12}}+)?
    (?:https://(?=d3js))? {_NAME.replace(" ", "[ ]")}
    (?: (?:[ ]-|,)? {_SPACE}{{1,12}}+ (?:(?:-[ ])?https?://\S{{1,80}}+{_SPACE}{{1,12}}+)?
        (?:\(?v|@?version[ :-]{{1,3}}v?)?
      | (?:[ ]-[ ]?|\r?\n) (?:[^*]|\*(?![/)])){{0,200}}? (?<=\n) [ \t*/!]{{0,8}}+ @?version[ \t:-]{{1,4}}v? )
    (?>{_WHOLE_VERSION}) (?! \+(?!\w) | [ ](?!by[ ]) (?-i:[a-z]++) (?![.:]) )"""
# Two widely used banners do not open with a name.
_BANNERS = [
    _BANNER,
    rf"place (?P<name>popper)s near their reference elements\.{_SPACE}{{1,12}}+@version {_WHOLE_VERSION}",
    rf"Version: {_WHOLE_VERSION}\s{{1,9}}Author: Ken Wheeler[^*]{{1,99}}?github\.io/(?P<name>slick)\s",
]
# Where a build names a package that went into it: pnpm's folders, jsDelivr's note, and an inlined package.json.
_PACKAGE = r"(?P<name>[@\w][\w./+-]{0,60}+)"
_LABELS = [
    rf"(?a)\.pnpm/{_PACKAGE}@{_WHOLE_VERSION}[/_]",
    rf"(?a)Original file: /npm/{_PACKAGE}@{_WHOLE_VERSION}/",
    rf"""(?a)name"?: ?["'`]{_PACKAGE}["'`],\s{{0,9}}"?version"?: ?["'`]{_WHOLE_VERSION}["'`]""",
]
_IN_PATH = rf"(?i)/(?P<name>(?:@[\w-]{{1,30}}/)?[a-z][\w.-]{{0,40}}?)[-.@/]v?{_WHOLE_VERSION}(?=[/.-])"
# WordPress gives the libraries that it ships their own versions. Elsewhere a query often has the site's or the theme's.
_IN_QUERY = rf"/wp-includes/(?:[\w.-]+/){{1,4}}(?P<name>[\w.-]+?)(?:\.min)?\.js\?ver={_WHOLE_VERSION}$"

_END_OF_A_VERSION = re.compile(r"\.(?<=\d\.)\d{1,4}\.\d")
_LONGEST_BANNER = 700  # characters, which is more than any of the expressions can match

_CODE_RANK = 1  # Only what an address claims ranks below.
_ENDING = re.compile(r"(?<=.)(?:js|(?:jquery)?plugin|packaged|framework|(?:javascript)?library)$")
_OTHER_NAMES = {
    "antd": "antdesign",
    "bootstrapgrid": "bootstrap",
    "bootstrapreboot": "bootstrap",
    "bulmaio": "bulma",
    "codemirrorview": "codemirror",
    "d3jsorg": "d3",
    "fontawesomefree": "fontawesome",
    "fontawesomepro": "fontawesome",
    "fortawesomefontawesomefree": "fontawesome",
    "hotwiredstimulus": "stimulus",
    "hotwiredturbo": "turbo",
    "jscookie": "javascriptcookie",
    "lucidereact": "lucide",
    "lucidevuenext": "lucide",
    "materialize": "materializecss",
    "materialui": "mui",
    "muimaterial": "mui",
    "popperjscore": "popper",
    "reactdom": "react",
    "sizzlecssselectorengine": "sizzle",
    "socketioclient": "socketio",
    "twitterbootstrap": "bootstrap",
}
# The next release kept each of these banners, so they tell no version for certain.
_STALE = {("hammer", "2.0.7"), ("stimulus", "3.2.1")}

Stated = dict[str, dict[str, str]]
"""For each bare name, the versions that a text states, each with the words that state it."""


class _File:
    """A script or a style sheet. Inline ones have the page's address."""

    def __init__(self, page: Page, signal: Signal, url: str | None, text: str) -> None:
        self.page, self.signal, self.url, self.text = page, signal, url or page.url, text

    @cached_property
    def banners(self) -> Stated:
        return self.page.once_for_text("licence banners", self.text, partial(_stated_in_banners, self.text))

    @cached_property
    def labels(self) -> Stated:
        return self.page.once_for_text("package labels", self.text, partial(_stated, _LABELS, self.text))


def banner_sightings(page: Page, sightings: Sequence[Sighting], rules: Mapping[str, Rule]) -> Iterator[Sighting]:
    """Yields sightings with a version, for the libraries of which nothing else gives one."""
    files = [_File(page, "script", each.url, each.text) for each in page.capture.scripts]
    files += [_File(page, "script", None, node.text) for node in page.document.scripts if "src" not in node.attrs]
    files += [_File(page, "css", each.url, each.text) for each in page.capture.sheets]
    by_place = defaultdict(list)
    for file in files:
        by_place[file.signal, file.url].append(file)
    by_technology = defaultdict(list)
    for each in sightings:
        by_technology[each.pattern.technology].append(each)

    for technology, seen in by_technology.items():
        name = _bare_name(technology)
        telling = [each for each in seen if each.version and version_rank(each) <= _CODE_RANK]
        proofs = [each for each in seen if each.pattern.confidence]
        in_code = {(each.signal, each.resource): each for each in proofs if (each.signal, each.resource) in by_place}
        found = []
        for place, proof in in_code.items():
            # A sheet may be of another release than the script beside it, while scripts are often parts of one copy.
            if not any(proof.signal == "script" or (each.signal, each.resource) == place for each in telling):
                found += _from_own_file(proof, name, by_place[place], sightings)
        yield from found
        is_sure = sum(each.pattern.confidence for each in proofs) >= MIN_CONFIDENCE
        if is_sure and not telling and not found and _is_library(rules[technology]):
            # Without code that shows which file holds the library, a banner in any file may be its own.
            stated = ((file, said) for file in files for said in (file.labels, {} if in_code else file.banners))
            yield from _only_version(proofs[0], name, stated)


def _from_own_file(proof: Sighting, name: str, files: list[_File], sightings: Sequence[Sighting]) -> list[Sighting]:
    if found := _only_version(proof, name, ((file, file.banners) for file in files)):
        return found
    if found := _only_version(proof, name, ((file, file.labels) for file in files)):
        return found
    if proof.resource == files[0].page.url:
        return []
    stated = _stated([_IN_PATH], proof.resource.partition("?")[0]).get(name) or {
        version: words
        for version, words in _stated([_IN_QUERY], proof.resource).get(name, {}).items()
        if not _is_shared(version, proof, files[0].page, sightings)
    }
    claims = [_beside(proof, "load", proof.resource, words, version) for version, words in stated.items()]
    return claims if len(claims) == 1 else []


def _is_shared(version: str, proof: Sighting, page: Page, sightings: Sequence[Sighting]) -> bool:
    """Tells whether the version in a query is also that of something else, as WordPress's own is."""
    urls = {each.url for each in page.capture.scripts} | {each.url for each in page.capture.sheets}
    return any(url and url != proof.resource and url.endswith(f"={version}") for url in urls) or any(
        each.version == version and each.pattern.technology != proof.pattern.technology for each in sightings
    )


def _only_version(proof: Sighting, name: str, stated: Iterable[tuple[_File, Stated]]) -> list[Sighting]:
    """Of two versions, either may be that of a part or of a plugin, so neither is taken."""
    found = {
        version: _beside(proof, file.signal, file.url, words, version)
        for file, said in stated
        for version, words in said.get(name, {}).items()
        if (name, version) not in _STALE
    }
    return list(found.values()) if len(found) == 1 else []


def _beside(proof: Sighting, signal: Signal, resource: str, words: str, version: str) -> Sighting:
    """Makes a sighting that adds a version to a proof, and nothing to its confidence."""
    pattern = proof.pattern if signal == proof.signal else proof.pattern._replace(confidence=0, is_hint=False)
    return Sighting(pattern, signal, resource, words, version)


def _stated_in_banners(text: str) -> Stated:
    """Reads only the surroundings of versions. A script that is not minified has thousands of other comments."""
    spans: list[list[int]] = []
    for end in (match.end() for match in _END_OF_A_VERSION.finditer(text)):
        if not spans or spans[-1][1] < end - _LONGEST_BANNER:
            spans.append([max(end - _LONGEST_BANNER, 0), end])
        spans[-1][1] = end + _LONGEST_BANNER
    return _stated(_BANNERS, "\0".join(text[start:end] for start, end in spans))


def _stated(patterns: Sequence[str], text: str) -> Stated:
    stated: Stated = {}
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            name = _bare_name(match["name"])
            for known_as in {name, name.removeprefix("jquery")}:  # jquery.selectize is Selectize.
                stated.setdefault(known_as, {})[match["version"]] = match[0]
    return stated


def _is_library(rule: Rule) -> bool:
    return not (LIBRARIES | {"Font scripts"}).isdisjoint(rule.categories) and PLATFORMS.isdisjoint(rule.categories)


def _bare_name(name: str) -> str:
    key = technology_key(name)
    return _ENDING.sub("", _OTHER_NAMES.get(key, key))
