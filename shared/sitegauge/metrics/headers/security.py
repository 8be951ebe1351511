"""Works out the security grade by adding every test's points to 100."""

from collections.abc import Callable

from typing_extensions import TypedDict

from sitegauge.metrics.headers import cross_origin
from sitegauge.metrics.headers.cookies import judge_cookies
from sitegauge.metrics.headers.csp import judge_csp
from sitegauge.metrics.headers.framing import judge_framing
from sitegauge.metrics.headers.hsts import judge_hsts
from sitegauge.metrics.headers.integrity import judge_integrity
from sitegauge.metrics.headers.redirection import judge_redirection
from sitegauge.metrics.headers.referrer import judge_referrer
from sitegauge.metrics.headers.score import Assessment, Status
from sitegauge.metrics.headers.sniffing import judge_sniffing
from sitegauge.model.shapes import GRADES, Fact, Listing, Rating
from sitegauge.page.page import Page

_TESTS: dict[str, Callable[[Page], Assessment]] = {
    "csp": judge_csp,
    "cookies": judge_cookies,
    "cors": cross_origin.judge_cors,
    "https-redirect": judge_redirection,
    "hsts": judge_hsts,
    "script-integrity": judge_integrity,
    "referrer-policy": judge_referrer,
    "nosniff": judge_sniffing,
    "framing": judge_framing,
    "resource-policy": cross_origin.judge_resource_policy,
    "opener-policy": cross_origin.judge_opener_policy,
    "embedder-policy": cross_origin.judge_embedder_policy,
}
_RATINGS: dict[str, Rating] = {"A": "good", "B": "fair", "C": "fair"}


class SecurityTestValue(TypedDict):
    status: Status
    result: str
    points: int
    advice: str


class SecurityValue(TypedDict):
    grade: str
    score: int
    tests: dict[str, SecurityTestValue]


def grade_security(page: Page) -> SecurityValue:
    assessments = {name: judge(page) for name, judge in _TESTS.items()}
    points = [assessment.points for assessment in assessments.values()]
    score = max(0, 100 + sum(point for point in points if point < 0))
    if score >= GRADES["A"]:  # below that, a bonus would hide a real fault
        score = 100 + sum(points)
    return {
        "grade": next(grade for grade, lowest in GRADES.items() if score >= lowest),
        "score": score,
        "tests": {
            name: {"status": found.status, "result": found.result, "points": found.points, "advice": found.advice}
            for name, found in assessments.items()
        },
    }


def show_grade(security: SecurityValue) -> Fact:
    grade = security["grade"]
    return Fact("Security", f"{grade} ({security['score']})", rating=_RATINGS.get(grade[0], "poor"))


def show_advice(security: SecurityValue) -> Listing:
    """Lists the tests that did not pass, costliest first."""
    tests = sorted(security["tests"].items(), key=lambda named: named[1]["points"])
    rows = [
        (name, str(test["points"]) if test["status"] == "fail" else "untested", test["advice"])
        for name, test in tests
        if test["status"] != "pass"
    ]
    return Listing("Security advice", ("Test", "Points", "Advice"), rows)
