import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.cloud import Cloud, moto_server
from tests.sites.server import Site

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """No test reads the user's store or settings, or could reach real AWS."""
    for name in os.environ.keys() - {"SITEGAUGE_CHROMIUM"}:
        if name.startswith(("SITEGAUGE_", "AWS_", "GITHUB_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "testing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")


@pytest.fixture
def serve():
    """`serve({"/": "<h1>Hi</h1>"})` starts a site that lasts for the test."""
    with ExitStack() as sites:
        yield lambda routes=None, **options: sites.enter_context(Site(routes or {}, **options))


@pytest.fixture(scope="session")
def moto():
    with moto_server() as endpoint:
        yield endpoint


@pytest.fixture
def cloud(moto, monkeypatch):
    """An empty table, bucket and topic, which the settings name."""
    resources = Cloud.create(moto)
    for name, value in resources.settings.items():
        monkeypatch.setenv(name, value)
    return resources


@pytest.fixture(params=["local", "cloud"])
def store(request):
    """Each back end in turn."""
    from tests.environment import open_store

    if request.param == "cloud":
        request.getfixturevalue("cloud")
    return open_store()


@pytest.fixture
def cli():
    """`cli("scan", url)` runs a command in this process."""
    from click.testing import CliRunner

    from sitegauge.cli import main

    return lambda *words, **options: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure: it means that something it needs was not installed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
