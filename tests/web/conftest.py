import pytest
from starlette.testclient import TestClient

from sitegauge.web.access import LocalAccess
from tests.environment import create_app


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    with TestClient(LocalAccess(create_app(), None), base_url="http://localhost") as client:
        yield client
