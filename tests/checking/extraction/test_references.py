"""Properties of the small parsers behind a site check."""

from html import escape

from hypothesis import given
from hypothesis import strategies as st

from sitegauge.checking.extraction.locations import Locations
from sitegauge.checking.extraction.references import PageReferences, Reference, srcset_urls
from sitegauge.checking.extraction.style_urls import style_urls
from sitegauge.checking.extraction.targets import INVALID, NOT_WEB, Targets
from sitegauge.page.document import Document
from sitegauge.page.urls import is_web_url, resolve

NAMES = st.from_regex(r"[a-c/é][a-c,&/.é]{0,4}[a-c]", fullmatch=True)


@given(st.lists(st.tuples(NAMES, st.sampled_from(["", " 2x", "\n100w ", " x(1,2)"]))), st.sampled_from([", ", " ,\n"]))
def test_srcset_gives_its_urls(candidates, separator):
    assert srcset_urls(separator.join(map("".join, candidates))) == [url for url, _ in candidates]


@given(st.lists(st.tuples(NAMES, st.sampled_from(["url(%s)", "URL( '%s' )", 'image-set("%s" type("a/b") 1x)']))))
def test_css_gives_its_urls_and_no_decoys(uses):
    decoys = '@namespace url(no;no); /* url(no) */ a::after { content: "url(no)"; fill: url(#no) }'
    css = decoys + "".join(f"a {{ b: {form % url} }} {decoys}" for url, form in uses)
    assert list(style_urls(css)) == [(url, False) for url, _ in uses]


@given(st.lists(NAMES, unique=True), st.sampled_from(['<a href="%s">', "<A id=x\tHREF = '%s'>", "<a href=%s >"]))
def test_each_link_is_on_its_line(names, form):
    links = [form % escape(name) + "</a>" for name in names]
    source = "\n".join(f"<!-- {link} --><script>{link}</script>\n{link}" for link in links).encode()
    assert PageReferences(Document(source, "https://example.com/")).links == names
    locations = Locations(source)
    found = [locations.line_of_reference(Reference(name, "link", "a", "href", name)) for name in names]
    assert found == [2 * number + 2 for number in range(len(names))]


@given(st.lists(st.lists(st.sampled_from([*" \t#?/\\.:a%é[", "../", "a/"]), max_size=6).map("".join)))
def test_remembered_targets_are_those_of_a_fresh_join(references):
    targets = Targets(str)
    for base in ("https://example.com/d/a?x=/1", "https://example.com/d/b", "http://h:1/a//b/", "https://example.com/"):
        joined = [resolve(base, reference) for reference in references]
        expected = [INVALID if url is None else url if is_web_url(url) else NOT_WEB for url in joined]
        assert [url.rstrip("#") for url in targets.of(references, base)] == [url.rstrip("#") for url in expected]
