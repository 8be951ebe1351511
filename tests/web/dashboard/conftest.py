import os
import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from sitegauge.capture.browser.executable import browser_candidates
from sitegauge.web.access import LocalAccess
from sitegauge.web.dashboard.routes import with_dashboard
from tests.environment import create_app


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    return LocalAccess(with_dashboard(create_app()), None)


@pytest.fixture
def client(app):
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@pytest.fixture
def dashboard(app):
    """The address of a real server in this process."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    paths = browser_candidates(os.environ.get("SITEGAUGE_CHROMIUM"), headed=False)
    with sync_playwright() as playwright:
        usable = [path for path in paths if path or os.path.exists(playwright.chromium.executable_path)]  # noqa: PTH110
        yield playwright.chromium.launch(executable_path=next(iter(usable), None))


@pytest.fixture
def visit(browser):
    """`visit(url)` gives a tab. The test fails if a script throws, or if the policy had to stop anything."""
    faults = []

    def open_tab(url, **options):
        tab = contexts.enter_context(browser.new_context(**options)).new_page()
        tab.set_default_timeout(30_000)
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.goto(url)
        return tab

    with ExitStack() as contexts:
        yield open_tab
    assert faults == []


@pytest.fixture
def barriers():
    """`barriers(tab)` lists axe-core's findings of any weight, and says if the page is wider than its window."""

    def find(tab):
        findings = [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(tab).response["violations"]]
        return findings + ["too wide"] * tab.evaluate("document.documentElement.scrollWidth > innerWidth")

    return find
