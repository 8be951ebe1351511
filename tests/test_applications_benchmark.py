"""The benchmark of real applications must give no credit that the truth does not support."""

import pytest

from benchmarks.applications.application import Application, Technology, declarations, read_application
from benchmarks.applications.loading import Loaded, Visit, faults
from benchmarks.applications.scoring import judge, row

WIKI = Application(
    "wiki",
    "known",
    itself="Wiki",
    present=[
        Technology("Wiki", "metadata", version="2.0.1", proof="wiki.js"),
        Technology("jQuery", "metadata", version=["1.12.4", "3.7.1"], proof=["jQuery v1.12.4", "jQuery v3.7.1"]),
        Technology("Vue.js", "metadata", proof="__v_isRef"),
    ],
    also=[Technology("PHP", "metadata")],
    shows="Welcome",
)


def figures(found):
    """Returns the counts of found, exact, wrong, false and named."""
    return [int(str(cell).split()[0]) for cell in row("", list(judge(WIKI, found)))[1:]]


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ({}, [0, 0, 0, 0, 0]),
        ({"Wiki": ["2.0.1"], "jquery": ["1.12.4", "3.7.1"], "Vue": [], "PHP": []}, [3, 2, 0, 0, 1]),
        ({"jQuery": ["3.7.1"]}, [1, 1, 0, 0, 0]),
        ({"jQuery": ["3.7"]}, [1, 0, 0, 0, 0]),
        ({"jQuery": ["1.1"]}, [1, 0, 1, 0, 0]),
        ({"Vue.js": ["3.4.0"], "PHP": ["8.2"]}, [1, 0, 2, 0, 0]),
        ({"jQuery UI": ["3.7.1"]}, [0, 0, 0, 1, 0]),
    ],
)
def test_scoring(found, expected):
    assert figures(found) == expected


def test_a_missed_library_still_counts_among_those_that_carry_a_version():
    assert row("", list(judge(WIKI, {})))[1:3] == ["0 of 3 (0.0%)", "0 of 2 (0.0%)"]


def test_a_page_that_differs_from_the_truth_is_refused():
    script = Loaded("http://wiki.test/wiki.js", "script", 200, "", b"jQuery v1.12.4 jQuery v3.7.1 __v_isRef")
    assert list(faults(WIKI, Visit([script], "Welcome", b""))) == []
    script.body = script.body.replace(b"3.7.1", b"4.0.0")
    sheet = Loaded("http://wiki.test/wiki.css", "stylesheet", 404, "", b"")
    assert list(faults(WIKI, Visit([script, sheet], "Error", b""))) == [
        "the page does not show 'Welcome'",
        "http://wiki.test/wiki.css gave 404",
        "nothing that the page loads holds 'jQuery v3.7.1', the proof of jQuery",
    ]


@pytest.mark.parametrize("name", declarations())
def test_each_application_says_how_it_is_served_and_what_it_shows(name):
    application = read_application(declarations()[name])
    assert [application.serve, application.static, application.fixture].count("") == 2
    assert application.shows
