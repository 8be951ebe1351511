import os
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest


@contextmanager
def running_server(**settings):
    command = [sys.executable, "-m", "sitegauge", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | settings) as process:
        try:
            url = process.stderr.readline().split()[2]
            limits = httpx.Limits(max_connections=None)
            with httpx.Client(base_url=url, timeout=30, limits=limits, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def test_overload_is_turned_away_and_answers_are_not_mixed_up(serve):
    is_full = threading.Event()  # the site answers only once the server has turned a request away
    site = serve({"*": lambda seen: is_full.wait(20) and f"<x-{seen.path[1:]}>"})

    def ask(number):
        answer = client.get("/api/v1/metrics/html", params={"url": site.url(f"/{number}")})
        if answer.status_code == 429:
            is_full.set()
        else:
            assert f"x-{number}" in answer.json()["metrics"]["html"]["value"]["elements"]
        return answer.status_code

    with running_server(SITEGAUGE_ALLOW="127.0.0.1") as client, ThreadPoolExecutor(200) as pool:
        statuses = Counter(pool.map(ask, range(200)))
        assert ask(0) == 200
    assert statuses[200] >= 80
    assert statuses[429] > 0


def test_a_token_is_required_once_set():
    token = "0123456789abcdef"
    with running_server(SITEGAUGE_TOKEN=token) as client:
        assert client.get("/openapi.json").status_code == 401
        assert client.get("/openapi.json", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/openapi.json", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert client.get("/openapi.json", auth=("", token)).status_code == 200


def test_other_addresses_need_a_token(cli):
    result = cli("serve", "--host", "192.0.2.1")
    assert (result.exit_code, "SITEGAUGE_TOKEN" in result.stderr) == (2, True)


def test_a_port_in_use_is_named(cli, serve):
    result = cli("serve", "--port", serve().port)
    assert (result.exit_code, "in use" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example"}, {"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_pages_of_other_sites_cannot_call_it(api, serve, headers):
    site = serve({"/": "<p>"})
    assert api.get("/api/v1/metrics/html", params={"url": site.url()}, headers=headers).status_code == 403
    assert site.connections == 0
