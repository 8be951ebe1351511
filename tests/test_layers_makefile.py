"""The layers' Makefile finds the project, whichever make reads it."""

import subprocess

import pytest

from tests.cloud import ROOT


@pytest.mark.parametrize("start", ["", " "], ids=["make 4.3", "older, as on macOS"])
def test_the_projects_folder_may_have_a_space(start):
    listed = f"MAKEFILE_LIST=$(NOTHING){start}/Users/you/My sites/layers/Makefile"
    command = ["make", "--dry-run", "--makefile", ROOT / "layers/Makefile", listed, "build-BrowserLayer"]
    assert '"/Users/you/My sites/layers/../layers/tools.txt"' in subprocess.check_output(command, text=True)
