"""Builds the layer that holds Lighthouse, from the lock file that `sitegauge install lighthouse` uses."""

import shutil
import sys
import tempfile
from pathlib import Path

from layers.packing import pack
from layers.steps import PACKAGE, remove, run_npm

# Types, source maps and test data are half of the files, and each file takes time to unpack.
_NEVER_READ = ("**/*.ts", "**/*.[cm]ts", "**/*.map", "**/*.tsbuildinfo", "**/*.gz", "**/*.csv", ".package-lock.json")


def build(layer: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "lighthouse")
        program.mkdir()
        for pinned in PACKAGE.glob("capture/lighthouse/package*.json"):
            shutil.copy(pinned, program)
        run_npm(program, "ci", "--os=linux", "--cpu=x64", "--no-bin-links", "--no-audit", "--no-fund")
        remove(program / "node_modules", *_NEVER_READ)
        pack(program, layer)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
