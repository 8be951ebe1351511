import pytest

from sitegauge.scanning.advisories.update import PUBLIC_ADDRESSES
from tests.advisories.sources import as_json, flaw, products, repository
from tests.days import day


@pytest.fixture(autouse=True)
def public(serve, monkeypatch):
    """Stands in for both public addresses, so that no test can reach the real ones."""
    mock = serve(
        {
            "/jsrepository.json": as_json(repository(flaw(1))),
            "/api/v1/products/full": as_json(products(jquery={"3": False, "2": True, "1": True})),
        }
    )
    for name, path in zip(list(PUBLIC_ADDRESSES), mock.routes, strict=True):
        monkeypatch.setitem(PUBLIC_ADDRESSES, name, mock.url(path))
    monkeypatch.setattr("sitegauge.capture.retries._PAUSE_AFTER_ERROR", 0)
    return mock


@pytest.fixture
def set_day(monkeypatch):
    return lambda number: monkeypatch.setattr("sitegauge.model.clock.today", lambda: day(number))


@pytest.fixture
def update(cli, tmp_path, set_day):
    """`update(5, flaw(1))` gives the command a file with these advisories of jQuery, on the fifth day."""

    def run(number, *flaws):
        set_day(number)
        (file := tmp_path / "jsrepository.json").write_text(as_json(repository(*flaws, other=[flaw(99)])))
        result = cli("advisories", "update", file)
        assert result.exit_code == 0, result.output
        return result

    return run
