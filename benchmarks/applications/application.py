"""An application as its TOML file declares it. docs/benchmarks.md describes the fields."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.harness import DOWNLOADS

FOLDER = Path(os.environ.get("BENCH_APPLICATIONS") or DOWNLOADS / "applications").resolve()
GROUPS = ("known", "aside")


def plain(name):
    """Names are compared without letter case, spaces, punctuation or a final `.js`."""
    return re.sub(r"[^a-z0-9+#]", "", name.lower().removesuffix(".js"))


def _listed(value):
    return [value] if isinstance(value, str) else list(value)


@dataclass
class Technology:
    name: str
    source: str
    """The metadata that says that it is there, and in which version."""
    version: list = ()
    """One for each copy."""
    proof: list = ()
    """Texts that the loaded addresses, headers or bodies must hold."""
    carried: list = ()
    """The versions that the page carries. Those that stand in a proof need no mention."""
    aliases: list = ()

    def __post_init__(self):
        self.version, self.proof = _listed(self.version), _listed(self.proof)
        spelled_out = [version for version in self.version if any(version in proof for proof in self.proof)]
        self.carried = sorted({*_listed(self.carried), *spelled_out})
        self.plain_names = {plain(name) for name in (self.name, *_listed(self.aliases))}


@dataclass
class Application:
    name: str
    group: str
    itself: str
    present: list
    also: list
    debian: list = ()
    debian_programs: list = ()
    pypi: list = ()
    npm: list = ()
    conda: list = ()
    files: dict = field(default_factory=dict)
    build: str = ""
    serve: str = ""
    static: str = ""
    fixture: str = ""
    path: str = "/"
    shows: str = ""
    may_fail: list = ()

    @property
    def folder(self):
        return FOLDER / self.name


def read_application(file):
    fields = tomllib.loads(file.read_text())
    present = [Technology(name, **entry) for name, entry in fields.pop("present").items()]
    also = [
        Technology(name, entry) if isinstance(entry, str) else Technology(name, **entry)
        for names, entry in fields.pop("also", {}).items()
        for name in names.split(", ")
    ]
    if unproved := [each.name for each in present if not each.proof and each.name != fields["itself"]]:
        raise ValueError(f"{file} gives no proof for {', '.join(unproved)}")
    if fields["itself"] not in [each.name for each in present]:
        raise ValueError(f"{file} does not list the application itself as present")
    return Application(file.stem, file.parent.name, present=present, also=also, **fields)


def declarations():
    """Returns the file of each application by its name."""
    here = Path(__file__).parent
    return {file.stem: file for group in GROUPS for file in sorted((here / group).glob("*.toml"))}
