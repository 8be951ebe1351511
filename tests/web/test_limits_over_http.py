"""Budgets and expected texts over HTTP."""

PAGE = "<!doctype html><title>Tea shop</title><h1>Tea shop</h1><p>Loose tea from small gardens, packed every week."


def test_a_scan_says_whether_it_passed(api, serve):
    query = {"url": serve({"/": PAGE}).url(), "browser": False, "metrics": "page"}

    def scan(**limits):
        return api.get("/api/v1/scan", params=query | limits)

    assert "passed" not in scan().json()
    assert scan(budget=["elements=99"], expect=["loose TEA"], fail_on="warning").json()["passed"] is True
    broken = scan(budget=["elements=2", "security=A+"], expect=["Coffee"]).json()
    assert (broken["passed"], [each["subject"] for each in broken["findings"]]) == (
        False,
        ["elements", "security", "Coffee"],
    )
    assert [scan(budget=[wrong]).status_code for wrong in ("size=1", "lcp=1s", "performance=90")] == [400] * 3
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["Finding"]["properties"].keys() == broken["findings"][0].keys()


def test_the_api_replaces_the_limits_that_it_is_given(api):
    def add(**limits):
        return api.post("/api/v1/sites", json={"url": "a.com", **limits})

    add(budgets={"weight": "1 MB", "requests": 40}, expect=["Tea"])
    site = add(budgets={"cls": 0.1}).json()
    assert (site["budgets"], site["expect"]) == ({"cls": "0.1"}, ["Tea"])
    assert add(budgets={"lcp": "soon"}).status_code == 400
    assert "budgets" not in add(budgets={}, expect=[]).json()
