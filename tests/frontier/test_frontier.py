from sitegauge.frontier.queue import Frontier
from sitegauge.frontier.scope import Scope

SITE = "https://example.com/"


def walk(frontier, links_of):
    frontier.add(SITE)
    visited = []
    while url := frontier.take():
        visited.append(url)
        for link in links_of(url):
            frontier.add(link, frontier.depths[url] + 1, url)
        frontier.done(url)
    return visited


def test_each_url_in_scope_comes_once_up_to_the_depth():
    frontier = Frontier(Scope([SITE]), max_depth=2)
    visited = walk(frontier, lambda url: [SITE, f"{url}a", "https://example.com.evil.test/"])
    assert (visited, len(frontier)) == ([SITE, f"{SITE}a", f"{SITE}aa"], 0)


def test_a_level_waits_for_the_one_above_and_a_redirect_stays_on_its_own():
    frontier = Frontier(Scope([SITE]), max_depth=1)
    frontier.add(SITE)
    assert frontier.take() == SITE
    frontier.add(f"{SITE}a", 1)
    assert frontier.take() is None
    frontier.add(f"{SITE}a", 0)
    assert (frontier.take(), frontier.depths[f"{SITE}a"]) == (f"{SITE}a", 0)


def test_a_calendar_ends():
    def months(url):
        month = int(url.partition("=")[2] or 0)
        return [f"{SITE}calendar?month={month + step}" for step in (-1, 1)]

    frontier = Frontier(Scope([SITE]))
    assert len(walk(frontier, months)) < 1010
    assert len(frontier.traps.found) == 1
