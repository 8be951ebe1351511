from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Outcome
from sitegauge.model.stored.record import Day, Record
from sitegauge.reports.looks import looks_of, to_compare
from sitegauge.reports.trends import trends_of


def day(number, metric, summary):
    outcome = Outcome("ok", 1) if summary else Outcome("failed", 1, error=Failure(ErrorCode.DNS, "No name"))
    return Day("example.com", f"2026-06-{number:02}", {metric: Record(outcome, "", None, "", summary or {})})


def test_points_lie_on_the_calendar_and_a_failed_day_breaks_the_line():
    totals = {1: 50, 2: None, 4: 100, 5: 0}
    [trend] = trends_of(
        [day(number, "html", None if total is None else {"total": total}) for number, total in totals.items()]
    )
    assert [(point.x, point.y) for point in trend.points] == [(10, 53), (30, None), (70, 12), (90, 94)]
    assert (trend.line.count("M"), trend.lowest, trend.highest) == (2, 0, 100)


def test_an_error_page_s_figures_are_not_the_site_s():
    days = [day(1, "headers", {"status": 200, "score": 80}), day(2, "headers", {"status": 503, "score": 0})]
    [trend] = trends_of([each.of_the_site() for each in days])
    assert ([point.text for point in trend.points], trend.lowest) == (["80", "Failed"], 80)


def test_a_look_lasts_through_failed_days_and_is_compared_with_the_one_before():
    digests = ["a", None, "a", "b", "c", "c"]
    summaries = [digest and {"screenshot": digest, "colors": []} for digest in digests]
    looks = looks_of(day(number, "screenshot-colors", summary) for number, summary in enumerate(summaries, 1))
    assert [(look.digest, look.first[-1], look.last[-1]) for look in looks] == [
        ("a", "1", "3"),
        ("b", "4", "4"),
        ("c", "5", "6"),
    ]

    def compared(*days):
        return "".join(look.digest for look in to_compare(looks, *days))

    assert compared("2026-06-06", None) == "bc"
    assert compared("2026-06-02", None) == "a"
    assert compared("2026-06-01", "2026-06-05") == "ac"
    assert compared("2026-05-31", None) == ""
