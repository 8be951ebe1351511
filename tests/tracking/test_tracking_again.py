"""A site that is removed and tracked again has the switches that it had."""

import pytest
from starlette.testclient import TestClient

from sitegauge.web.dashboard.routes import with_dashboard
from tests.environment import create_app, open_sites

LONG_LIST = "".join(f"site-{number}.example\n" for number in range(30))
WAYS = {
    "dashboard": lambda cli, client: client.post("/add", data={"url": "a.example"}),
    "api": lambda cli, client: client.post("/api/v1/sites", json={"url": "a.example"}),
    "command": lambda cli, client: cli("sites", "add", "a.example"),
    "import": lambda cli, client: cli("sites", "import", "-", input=f"{LONG_LIST}a.example"),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_switches_return(store, cli, way):
    cli("sites", "add", "a.example", "--no-browser", "--lighthouse")
    with TestClient(with_dashboard(create_app())) as client:
        client.post("/remove", data={"site": "a.example"})
        assert open_sites().get("a.example") is None
        WAYS[way](cli, client)
    site = open_sites().get("a.example")
    assert (site.browser, site.lighthouse) == (False, True)


def test_a_switch_that_is_named_wins(cli):
    cli("sites", "add", "a.example", "--no-browser", "--lighthouse")
    cli("sites", "remove", "a.example")
    assert cli("sites", "add", "a.example", "--browser").stdout == "Added a.example  (Lighthouse)\n"
