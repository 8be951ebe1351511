"""Installs the applications, and runs pytest with the given arguments in a network that has only loopback."""

import os
import sys
from pathlib import Path

from tests.applications.install import install

install()
pytest = [sys.executable, "-m", "pytest", *sys.argv[1:]]
if not any("tests/applications" in word for word in sys.argv[1:]):
    pytest.append(str(Path(__file__).parent))
os.execvp("unshare", ["unshare", "--map-root-user", "--net", *pytest])
