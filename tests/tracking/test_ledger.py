from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Outcome
from sitegauge.model.stored.record import Day, Record
from sitegauge.tracking.ledger import draw_up
from sitegauge.tracking.tracked_site import TrackedSite

DATE = "2027-01-02"


def day(site, **results):
    def outcome(result):
        if result in ("ok", "skipped"):
            return Outcome(result, 1)
        return Outcome("failed", 1, error=Failure(ErrorCode(result), f"It is {result}"))

    return Day(site, DATE, {name: Record(outcome(result), site, None, DATE) for name, result in results.items()})


def test_each_site_is_in_one_state_and_each_metric_is_counted():
    names = ("good", "served", "down", "mixed", "forgotten", "unaudited")
    tracked = {name: TrackedSite(name, name, DATE, lighthouse=name == "unaudited") for name in names}
    days = [
        day("good", html="ok", vitals="ok"),
        day("served", html="ok", vitals="skipped"),
        day("down", html="dns", vitals="dns"),
        day("mixed", html="timeout", vitals="browser_crash"),
        day("unaudited", html="ok", vitals="ok"),
        day("messaged", html="dns"),
        day("another program's"),
    ]
    ledger = draw_up(DATE, tracked, iter(days), ["html", "vitals"])
    totals = ledger.totals()
    metrics = totals.pop("metrics")
    assert totals == {
        "date": DATE,
        "expected": 7,
        "collected": 2,
        "failed": 3,
        "never_attempted": 2,
        "failure_share": 0.714286,
        "untracked": 1,
        "causes": {"dns": 2, "browser_crash": 1, "timeout": 1},
    }
    assert {name: tuple(tally.values()) for name, tally in metrics.items()} == {
        "html": (3, 3, 0, 1, {"dns": 2, "timeout": 1}),
        "vitals": (2, 2, 1, 1, {"browser_crash": 1, "dns": 1}),
        "lighthouse": (0, 0, 0, 1, {}),
    }
    assert [problem.site for problem in ledger.problems] == ["down", "forgotten", "messaged", "mixed", "unaudited"]
    assert ledger.problems[0].to_dict()["causes"] == [
        {"code": "dns", "message": "It is dns", "retryable": True, "metrics": ["html", "vitals"]}
    ]
    assert (ledger.problems[-1].state, ledger.problems[-1].missing) == ("never_attempted", ["lighthouse"])


def test_a_day_without_sites_has_no_failures():
    assert draw_up(DATE, {}, [], ["html"]).failure_share == 0
