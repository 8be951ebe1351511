import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegauge.metrics.technologies.patterns import regex_pattern
from sitegauge.metrics.technologies.regexes import BrokenRuleError, translate
from sitegauge.metrics.technologies.search import REACH, PatternSet, matches
from sitegauge.scanning.pack_files import check_pattern


def first_match(written, text):
    """Through the filter of required words, as a page is searched."""
    candidates = PatternSet([regex_pattern("Any", written)]).candidates(text.encode())
    return next((match for pattern, spans in candidates for match in matches(pattern, text.encode(), spans)), None)


@pytest.mark.parametrize(
    ("source", "literals"),
    [
        (r"Some\.Widget\.js", ("some.widget.js",)),
        (r"widgets?\.js", ("widget",)),
        (r"(?:first|second)/x", ("first", "second")),
        (r"(?:optional-part)?/lib", ("/lib",)),
        (r"long-enough|x", ()),
        (r"(?:never){0,2}\d+", ()),
        (r"abc(?!something-longer)", ("abc",)),
    ],
)
def test_finds_the_words_that_a_match_needs(source, literals):
    assert translate(source).literals == literals


@pytest.mark.parametrize(
    ("written", "text", "found"),
    [
        (r"a[^]b", "a\nb", "a\nb"),
        (r"caf\u00e9 \/x", "Café /x", "Café /x"),
        (r"v[.-\w]+", "v1-2.3", "v1-2.3"),
        (r"\_\i", "_i", "_i"),
        (r"(?<name>ab)c{1,5000}", "abcc", "abcc"),
        (r"{id}", "a{id}", "{id}"),
        (r"lib(?!-ui)\S*", "lib-ui.js lib.js", "lib.js"),
        (r"lib(?=\.js)", "lib.css", None),
        (r"(?<!no-)lib\d", "no-lib1 lib2", "lib2"),
        (r"(?<=my-)lib\d", "lib1 my-lib2", "lib2"),
        (r"^(?:(?!beta).)*$", "1.0-beta", None),
        (r"^(?:(?!beta).)*$", "1.0", "1.0"),
        (r"^needle", "x" * 2 * REACH + "needle", None),
        (r"needle.*$", "needle" + "x" * 2 * REACH + "\nend", None),
    ],
)
def test_reads_a_pattern_as_javascript_does(written, text, found):
    match = first_match(written, text)
    assert (match and match.text) == found


@pytest.mark.parametrize(
    ("written", "text", "version"),
    [
        (r"lib-([\d.]+)\;version:\1", "lib-1.2", "1.2"),
        (r"lib(?!(x))-(\d)\.(\d)\;version:\2.\3", "lib-1.2", "1.2"),
        (r"lib(-pro)?\;version:\1?Pro:Free", "lib-pro", "Pro"),
        (r"lib(-pro)?\;version:\1?Pro:Free", "lib", "Free"),
        (r"lib\;version:\4", "lib", ""),
        (r"lib\;confidence:50\;version:2", "lib", "2"),
        (r"lib/<version>", "lib/3.0.0-rc.1 (x)", "3.0.0-rc.1"),
    ],
)
def test_fills_in_the_version(written, text, version):
    assert first_match(written, text).version == version


@pytest.mark.parametrize(
    "source", ["(a", "a)", "[a", "*a", "a\\", r"(a)\1", "(?:a(?!b))+", "(" * 99 + ")" * 99, "[z-a]"]
)
def test_refuses_what_it_cannot_match_in_linear_time_or_at_all(source):
    with pytest.raises(BrokenRuleError):
        check_pattern(regex_pattern("Any", source))


def test_finds_a_word_that_straddles_two_chunks():
    for padding in range((1 << 18) - 6, (1 << 18) + 1):
        assert first_match(r"needle\d", " " * padding + "NEEDLE7").start == padding


WORDS = st.sampled_from(["abc", "ABd", "a", "cab", "b.c", "1"])
ATOMS = WORDS.map(re.escape) | st.sampled_from([".", r"\d", "[a-c]", "[^a]"])
REGEXES = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.lists(inner, min_size=2, max_size=3).map(lambda branches: f"(?:{'|'.join(branches)})"),
        st.tuples(inner.map("({})".format) | ATOMS, st.sampled_from(["?", "*", "+", "{2}", "{0,2}"])).map("".join),
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(REGEXES, st.lists(WORDS, max_size=6).map("".join))
def test_the_filter_never_changes_whether_a_pattern_matches(source, text):
    assert bool(first_match(source, text)) == bool(re.search(source, text, re.I))


@settings(max_examples=300)
@given(st.text(r"ab()[]{}|\^$.*+?<>=!:,1-u", max_size=12))
def test_any_text_is_either_a_pattern_or_a_broken_rule(source):
    try:
        check_pattern(regex_pattern("Any", source))
    except BrokenRuleError:
        return
    match = first_match(source, "ab1-")
    assert match is None or match.text in "ab1-"
