"""What is in the layers."""

import io
import re
import subprocess
import tarfile
import tomllib
from importlib.metadata import distributions

import pytest
from backports import zstd
from elftools.elf.elffile import ELFFile

from tests.cloud import ROOT
from tests.stack.built import BUILD, SIZE_LIMIT, TOOLS, stack

LAYERS = [
    BUILD / f"{name}Layer" for name in ("Dependencies", "Library", "Browser", "Apprise", "Lighthouse", "Fingerprints")
]
# What is taken for granted of Lambda's Amazon Linux 2023. SQLite is for NSS, and Python's sqlite3 needs it too.
SYSTEM_LIBRARIES = {"ld-linux-x86-64", "libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"}
SYSTEM_LIBRARIES |= {"libgcc_s", "libsqlite3", "libstdc++", "libz"}
NEWEST_SYMBOLS = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29)}


def package_name(requirement):
    return re.sub(r"[._]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def files_of(layer):
    for path in filter(lambda path: path.is_file(), layer.rglob("*")):
        if path.name.endswith(".tar.zst"):
            with zstd.open(path) as packed, tarfile.open(fileobj=packed) as tar:
                yield from ((entry.name, tar.extractfile(entry).read()) for entry in tar if entry.isfile())
        else:
            yield str(path.relative_to(layer)), path.read_bytes()


def test_every_function_fits_with_room_to_spare():
    sizes = {handler: stack().size_of(handler) for handler in stack().functions}
    assert {handler: size for handler, size in sizes.items() if size > 0.95 * SIZE_LIMIT} == {}


def test_the_pins_follow_pyproject():
    """If not, run `make requirements`."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    excluded = set(re.findall(r"(?m)^[\w-]+", (ROOT / "layers/excluded.txt").read_text()))
    built = {package_name(each.name): each.version for each in distributions(path=[str(LAYERS[0] / "python")])}
    tested = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / "requirements/run.txt").read_text()))
    assert set(map(package_name, declared)) - built.keys() <= excluded <= tested.keys() - built.keys()
    assert built.items() <= tested.items()


def test_every_module_of_the_library_has_what_it_imports():
    script = """if True:
        import importlib, pkgutil, sitegauge
        for module in pkgutil.walk_packages(sitegauge.__path__, "sitegauge."):
            print(importlib.import_module(module.name).__name__)"""
    path = ":".join(str(layer / "python") for layer in LAYERS)
    command = [TOOLS / "sam/bin/python", "-BS", "-c", script]
    assert "sitegauge.aws.daily" in subprocess.check_output(command, env={"PYTHONPATH": path}, text=True).split()


def test_apprise_has_what_it_imports():
    script = "import apprise; print(apprise.Apprise.instantiate('json://127.0.0.1').service_name)"
    path = ":".join(str(BUILD / f"{name}Layer/python") for name in ("Dependencies", "Apprise"))
    command = [TOOLS / "sam/bin/python", "-BS", "-c", script]
    assert subprocess.check_output(command, env={"PYTHONPATH": path}, text=True).strip() == "JSON"


def test_every_aws_service_that_the_library_calls_has_its_model():
    source = "".join(path.read_text() for path in (BUILD / "LibraryLayer").rglob("*.py"))
    kept = {path.name for path in (BUILD / "DependenciesLayer/python/botocore/data").iterdir() if path.is_dir()}
    assert set(re.findall(r'\.client\("([\w-]+)"', source)) == kept


@pytest.mark.parametrize("layer", LAYERS[:4], ids=lambda layer: layer.name)
def test_every_module_is_precompiled_for_a_read_only_folder(layer):
    sources = list(layer.rglob("*.py"))
    assert sources
    for source in sources:
        compiled = (source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc").read_bytes()
        assert compiled[4] == 1, source  # by hash, unchecked (PEP 552)
        assert bytes(BUILD) not in compiled


def test_native_code_needs_only_what_lambda_has():
    names, needed, symbols = set(), {}, set()
    for name, content in (file for layer in LAYERS for file in files_of(layer)):
        if content.startswith(b"\x7fELF"):
            program = ELFFile(io.BytesIO(content))
            assert program.get_machine_arch() == "x64", name
            names.add(name.rpartition("/")[2])
            needed |= {tag.needed: name for tag in program.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
            if versions := program.get_section_by_name(".gnu.version_r"):
                symbols |= {version.name for _, of_library in versions.iter_versions() for version in of_library}
    assert names >= {"chromium", "node"}
    lacking = {library: user for library, user in needed.items() if library not in names}
    assert {library: user for library, user in lacking.items() if library.split(".")[0] not in SYSTEM_LIBRARIES} == {}
    for family, _, version in (symbol.partition("_") for symbol in symbols):
        if family in NEWEST_SYMBOLS:
            assert tuple(map(int, version.split("."))) <= NEWEST_SYMBOLS[family]
