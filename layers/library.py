"""Builds the layer that holds sitegauge itself, without what only its command line uses."""

import shutil
import sys
from pathlib import Path

from layers.steps import PACKAGE, precompile, remove


def build(layer: Path) -> None:
    folder = layer / "python"
    shutil.copytree(PACKAGE, folder / "sitegauge", ignore=shutil.ignore_patterns("__pycache__", "node_modules"))
    remove(folder / "sitegauge", "cli", "__main__.py", "web/server.py", "web/access.py", "web/dashboard", "crawling")
    precompile(folder)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
