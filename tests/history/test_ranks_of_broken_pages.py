"""A page that lacks one of its own files is lighter than the real one, and must not win by that."""

import pytest

from sitegauge.tracking.overview import ranking
from tests.days import day
from tests.environment import open_store
from tests.sites.server import Reply

FILES = {"/a.css": ("text/css", "p{color:#112233}"), "/a.js": ("text/javascript", "window.ready = 1")}
PAGE = "<title>Shop</title><link rel=stylesheet href=a.css><script src=a.js></script><p>Welcome to the shop"


@pytest.mark.parametrize("path", FILES)
def test_a_site_without_its_own_file_has_no_rank_on_weight(serve, cli, path):
    whole = {name: Reply(text + " " * 20_000, type=kind) for name, (kind, text) in FILES.items()}
    healthy, broken = serve({"/": PAGE, **whole}), serve({"/": PAGE, **whole, path: Reply("", 404)})
    cli("sites", "add", healthy.url(), broken.url())
    cli("daily", "--date", day(1))
    first, second = ranking(open_store(), "weight").standings
    assert str(healthy.port) in first.site
    assert second.numbers["weight"] < first.numbers["weight"]
    assert {"weight", "requests", "lcp"} <= set(second.incomplete)
    assert ("weight" in second.ranks, "security" in second.ranks, first.incomplete) == (False, True, [])

    broken.routes[path] = whole[path]
    cli("daily", "--date", day(2))
    assert all("weight" in each.ranks for each in ranking(open_store(), "weight").standings)
