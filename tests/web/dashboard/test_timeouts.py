"""What a report says of a page that ran out of time."""

from sitegauge.capture.deadline import Deadline
from sitegauge.reports.html import report_file
from sitegauge.scanning.scanner import scan


def test_a_step_names_the_time_that_it_really_had():
    loading = Deadline(30).reserving(0.1, at_most=2).reserving(0.35, at_most=5)
    assert loading.missed("No answer").message == "No answer within 23 s, its share of the limit of 30 s"
    assert Deadline(30).missed("No answer").message == "No answer within 30 s"


def test_an_endless_script_is_not_called_a_slow_site(serve):
    shown = report_file([scan(serve({"/": "<script>for (;;);</script>"}).url(), timeout=8)])
    assert ("Look for a loop" in shown, "slow site" in shown) == (True, False)
