import pytest

import sitegauge
from sitegauge.capture import retries


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No ignore file of the developer's applies, and no test waits out a real back-off."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "_RATE_LIMIT_PAUSES", (0.01, 0.01, 0.01))
    monkeypatch.setattr(retries, "_PAUSE_AFTER_ERROR", 0.01)


@pytest.fixture
def found():
    """`found(site)` checks it, and gives the rule and path of each finding."""

    def rules_and_paths(site, *arguments, **options):
        result = sitegauge.check(site.url(), *arguments, **options)
        return [(finding.rule, finding.url.removeprefix(site.url(""))) for finding in result.findings]

    return rules_and_paths
