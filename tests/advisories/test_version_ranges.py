from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.model.version_ranges import is_within, parse_bound, read_version

NUMBER = st.integers(0, 12)
RELEASES = st.tuples(NUMBER, NUMBER, NUMBER).filter(any)
LABELS = st.none() | st.tuples(st.sampled_from(["alpha", "beta", "rc"]), NUMBER)
VERSIONS = st.tuples(RELEASES, LABELS)


def dotted(numbers):
    return ".".join(map(str, numbers))


def written(version, style="-{}.{}"):
    numbers, label = version
    return dotted(numbers) + (style.format(*label) if label else "")


def place(version):
    numbers, label = version
    return numbers, label is None, label or ()


def test_the_order_of_semantic_versioning():
    labels = "alpha alpha.1 alpha.beta beta beta.2 beta.11 rc.1".split()
    ordered = ["0", "0.9.7.1", *(f"1.0.0-{label}" for label in labels), "1.0.0", "1.0.0.1", "1.9.0b1", "1.9", "1.12.0"]
    assert all(parse_bound(one) < parse_bound(other) for one, other in pairwise(ordered))


@given(VERSIONS, VERSIONS, VERSIONS, st.sampled_from(["-{}.{}", "-{}{}", ".{}.{}", "{}{}"]))
def test_a_whole_version_is_within_a_range_as_its_parts_say_however_it_is_written(version, first, end, style):
    reading = read_version(written(version, style).upper())
    assert is_within(reading, written(first), written(end)) == (place(first) <= place(version) < place(end))


@given(st.lists(NUMBER, min_size=1, max_size=2).filter(any), RELEASES, RELEASES)
def test_a_part_of_a_version_is_within_a_range_only_if_every_release_that_it_may_be_is(known, first, end):
    may_be = [(*known, *[rest] * (3 - len(known))) for rest in (0, 13)]
    is_certain = all(first <= each < end for each in may_be)
    assert is_within(read_version(dotted(known)), dotted(first), dotted(end)) == is_certain


@given(RELEASES, st.integers(1, 3))
def test_zeros_at_the_end_of_a_bound_change_nothing(numbers, zeros):
    assert parse_bound(dotted(numbers) + ".0" * zeros) == parse_bound(f"v{dotted(numbers)}")


@given(st.text("0123456789.-+abrcv ٣²", max_size=30) | st.text(max_size=30))
def test_any_text_is_read_or_refused(text):
    assert (reading := read_version(text)) is None or reading.lowest <= reading.highest


@pytest.mark.parametrize(
    "text",
    ["1.12.4-aem", "7.4.3-4ubuntu2.19", "3.3.1+dfsg", "3.x", "0.0.0-experimental-1a2b", "1.0.2k", "", "9" * 5000],
)
def test_a_build_of_someone_else_is_not_read(text):
    assert read_version(text) is None
