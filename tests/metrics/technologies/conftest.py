import json

import pytest

from sitegauge.metrics.technologies import measure
from tests.builders import page


@pytest.fixture
def pack(tmp_path):
    """`pack({"Name": rule})` writes a pack and gives its folder. Its rules are taken as written, unless `vet`."""

    def write(rules, name="pack", *, vet=False):
        (tmp_path / name).mkdir()
        (tmp_path / name / "rules.json").write_text(
            json.dumps({name: {"vetted": not vet} | rule for name, rule in rules.items()})
        )
        return tmp_path / name

    return write


@pytest.fixture
def detect():
    """Takes what `page` takes, and gives the technologies by name."""
    return lambda *html, **parts: {each["name"]: each for each in measure(page(*html, **parts))["technologies"]}
