"""Builds the layer of Apprise, which only the function that posts the daily message has."""

import sys
from pathlib import Path

from layers.steps import LAYERS, install_wheels, precompile


def build(layer: Path) -> None:
    install_wheels(LAYERS / "apprise.txt", layer / "python")
    precompile(layer / "python")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
