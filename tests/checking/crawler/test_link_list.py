from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.checking.crawler.link_list import check_links
from tests.sites.pages import html
from tests.sites.server import Reply, redirect

POLICY = AddressPolicy().with_host("127.0.0.1")


def test_each_link_gets_its_state(serve):
    private = serve(host="127.0.0.2")
    site = serve({"/": html(), "/old": redirect("/"), "/loop": redirect("/loop"), "/slow": Reply(delay=30)})
    urls = [*map(site.url, ["/#a", "/old", "/gone", "/loop", "/slow"]), private.url()]
    states = check_links(urls, POLICY, Deadline(1), page=site.url())
    assert [state[1:5] for state in states] == [
        (True, 200, False, site.url()),
        (True, 200, True, site.url()),
        (False, 404, False, site.url("/gone")),
        (False, 302, True, site.url("/loop")),
        (None, None, False, site.url("/slow")),
        (None, None, False, private.url()),
    ]
    assert (site.paths.count("/"), private.connections) == (1, 0)


def test_a_host_that_asks_for_a_long_pause_is_left_alone(serve):
    site = serve({"*": Reply("", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})})
    states = check_links([site.url(f"/{number}") for number in range(20)], POLICY, Deadline(10), robots="nowhere")
    assert {state.reachable for state in states} == {None}
    assert len(site.paths) <= 3
