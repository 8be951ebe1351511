"""A new metric is one file: the manual's example is added to a copy of the library, and shows everywhere."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from sitegauge.metrics import key_numbers, metric_names, select_metrics
from tests.cloud import ROOT
from tests.test_docs import blocks

EXAMPLE = next(block for block in blocks("docs/architecture.md", "python") if "METRIC = " in block)
GET = """
import json, sys
from starlette.testclient import TestClient
from sitegauge.web.dashboard.routes import with_dashboard
from tests.environment import create_app

with TestClient(with_dashboard(create_app()), base_url="http://localhost") as client:
    print(json.dumps([client.get(path).raise_for_status().text for path in sys.argv[1:]]))
"""


@pytest.fixture
def python_with(tmp_path):
    """`python_with(source)` gives a function that runs Python on a copy of the library with that metric added."""

    def add(source):
        shutil.copytree(ROOT / "shared", tmp_path / "shared")
        (tmp_path / "shared/sitegauge/metrics/images.py").write_text(source)
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "shared"), "SITEGAUGE_ALLOW": "127.0.0.1"}
        return lambda *words: subprocess.check_output([sys.executable, *words], env=environment, text=True)

    return add


def test_the_example_shows_in_the_command_the_daily_record_the_api_and_the_trends(serve, python_with):
    python = python_with(EXAMPLE)
    url = serve({"/": "<img><img><img alt=Logo>"}).url()

    def sitegauge(*words):
        return python("-m", "sitegauge", *words)

    assert "Without alt 2" in sitegauge("scan", url, "--no-browser")

    sitegauge("sites", "add", url, "--no-browser")
    sitegauge("daily")
    assert json.loads(sitegauge("history", url, "--format", "json"))["metrics"]["images"]["value"] == {"without_alt": 2}
    standing = json.loads(sitegauge("overview", "ranks", "--by", "images_without_alt", "--format", "json"))
    assert (standing["numbers"]["images_without_alt"], standing["ranks"]["images_without_alt"]) == (2, 1)

    paths = (f"/api/v1/metrics/images?url={url}", "/openapi.json", f"/sites/{standing['site']}")
    answer, schema, site_page = json.loads(python("-c", GET, *paths))
    assert json.loads(answer)["metrics"]["images"]["value"] == {"without_alt": 2}
    assert "ImagesValue" in schema
    assert "Images without alt" in site_page  # the label of the key number, which only its trend shows


def test_key_numbers_are_those_that_the_metrics_declare():
    declared = [
        key._replace(metric=metric.name) for metric in select_metrics(metric_names()) for key in metric.key_numbers
    ]
    assert set(key_numbers()) == set(declared)
    assert len({key.name for key in declared}) == len(declared)


@pytest.mark.parametrize(
    ("label", "imports_it"), [('"Images without alt"', False), ('str("Images without alt")', True)]
)
def test_listing_key_numbers_imports_a_metric_only_if_they_are_computed(python_with, label, imports_it):
    python = python_with(EXAMPLE.replace('"Images without alt"', label))
    script = (
        "import sys, sitegauge.metrics as m; print(m.key_numbers()[-1].label, 'sitegauge.page.page' in sys.modules)"
    )
    assert python("-c", script).strip() == f"Images without alt {imports_it}"
