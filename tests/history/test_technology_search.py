import pytest

from sitegauge.history.technology_search import TechnologySearch
from sitegauge.model.versions import version_order

VERSIONS = [None, "1.9.1", "1.12.4", "2", "3.5.0-beta", "3.5.0", "10.1"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("", VERSIONS),
        ("LIBRAR", VERSIONS),
        ("react 1.x", []),
        ("jquery 1", ["1.9.1", "1.12.4"]),
        ("1.*", ["1.9.1", "1.12.4"]),
        ("v1.12", ["1.12.4"]),
        ("1.1", []),
        ("2.0.0", ["2"]),
        ("< 2", ["1.9.1", "1.12.4"]),
        (">=1.10, <3.5", ["1.12.4", "2"]),
        ("jquery 2 to 3", ["2", "3.5.0-beta", "3.5.0"]),
        ("1.10-2.x", ["1.12.4", "2"]),
        (">3", ["10.1"]),
        ("<", []),
        ("9" * 5000, []),
    ],
)
def test_a_search_names_words_and_versions(text, found):
    assert [each for each in VERSIONS if TechnologySearch(text).matches("jQuery", each, "Libraries")] == found


def test_a_number_may_be_a_word_of_the_name():
    assert TechnologySearch("microsoft 365").matches("Microsoft 365", None, None)


def test_versions_are_ordered_by_their_numbers():
    assert sorted(set(VERSIONS), key=version_order) == VERSIONS
