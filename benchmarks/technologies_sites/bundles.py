"""Small sites bundled from npm. What is truly in each comes from the source map that its bundler wrote."""

import json
import re
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import DOWNLOADS, npm_packages

HERE = Path(__file__).parent
SITES = tomllib.loads((HERE / "libraries.toml").read_text())
LIBRARIES = {package: library for site in SITES.values() for package, library in site.items()}
BUNDLERS = ["esbuild@0.28.2", "webpack@5.114.5", "vite@8.4.6", "@rspack/core@2.3.7", "vite5@npm:vite@5.4.11"]
PARCEL = ["parcel@2.16.0", "--before=2025-10-15"]  # it does not run with its dependencies' later releases
# Pairs of a column of versions in libraries.toml and a bundler.
TUNING = [(0, "esbuild"), (0, "webpack"), (1, "vite5"), (1, "webpack"), (1, "unminified"), (2, "vite"), (2, "rspack")]
HELD_OUT = [(3, "parcel"), (4, "parcel"), (3, "vite"), (4, "webpack")]

# esbuild leaves no mark of its own.
_BUNDLER_NAMES = {"webpack": "webpack", "rspack": "Rspack", "vite": "Vite", "vite5": "Vite", "parcel": "parcel"}
# Packages that hold the code of a library, under another name.
_PARTS = {
    "react-router": "React Router",
    "@vue/runtime-core": "Vue.js",
    "d3-selection": "D3",
    "lodash-es": "Lodash",
    "history": "History",
}
_NAMES = {package: library["name"] for package, library in LIBRARIES.items()} | _PARTS
_PRELUDE = """const mount = (tag = "div") => document.body.appendChild(document.createElement(tag));
const show = (value) => { mount().textContent = typeof value; };
"""
_PAGE = '<!doctype html><meta charset="utf-8"><title>Site</title><body><script type="module" src="{}"></script>'
_COMPILE_SVELTE = """const { compile, VERSION } = require("svelte/compiler");
const component = "<script>let n = 0</script><button on:click={() => n++}>{n}</button>";
process.stdout.write(compile(component, {}).js.code)"""


@dataclass
class BuiltSite:
    name: str
    folder: Path
    truth: dict
    """Each technology, with the versions that would be right."""
    versioned: set
    """Those whose version is somewhere in what is served."""


def bundled_sites(builds):
    return [site for column, bundler in builds for site in _build(column, bundler)]


def _versions(column):
    versions = {package: library["versions"].split()[column] for package, library in LIBRARIES.items()}
    return {package: version for package, version in versions.items() if version != "-"}


def library_packages(column):
    wanted = [
        f"{name}@{version}"
        for package, version in _versions(column).items()
        for name in (package, *LIBRARIES[package].get("with", ()))
    ]
    return npm_packages(f"technologies/libraries-{column}", *wanted)


def _build(column, bundler):
    versions, packages = _versions(column), library_packages(column)
    out = DOWNLOADS / "technologies" / "built" / f"{bundler}-{column}"
    if missing := [name for name in SITES if not (out / name / "app.js.map").exists()]:
        # A bundler would follow a package's own source maps, and then not name the package.
        for source_map in (packages / "node_modules").rglob("*js.map"):
            source_map.unlink()
        sources = [_write_sources(packages / "sites" / name, SITES[name], versions) for name in missing]
        subprocess.run(["node", HERE / "bundle.cjs", _tools(bundler), bundler, out, *sources], check=True, cwd=packages)
    return [_finish(out / name, bundler, packages) for name in SITES]


def _tools(bundler):
    if bundler == "parcel":
        return npm_packages("technologies/parcel", *PARCEL)
    return npm_packages("technologies/bundlers", *BUNDLERS)


def _write_sources(folder, libraries, versions):
    folder.mkdir(parents=True, exist_ok=True)
    imports = []
    for number, package in enumerate(package for package in libraries if package in versions):
        code = libraries[package]["code"]
        if isinstance(code, dict):
            code = code[max((major for major in code if int(major) <= int(versions[package].split(".")[0])), key=int)]
        (folder / f"{number}.js").write_text(_PRELUDE + code)
        imports.append(f'import "./{number}.js";')
    # Nearly every real site splits its code, and only then do most bundlers add a runtime.
    (folder / "late.js").write_text('document.title = "Late";')
    (folder / "main.js").write_text("\n".join([*imports, 'import("./late.js");']))
    (folder / "index.html").write_text(_PAGE.format("./main.js"))
    if "svelte" in libraries:
        (folder / "App.js").write_bytes(subprocess.check_output(["node", "-e", _COMPILE_SVELTE], cwd=folder))
    return folder


def _finish(folder, bundler, packages):
    """Takes away what would give the answer cheaply, the licence comments, and works out the truth."""
    script = (folder / "app.js").read_text()
    if bundler != "unminified":
        script = without_banners(script)
        (folder / "app.js").write_text(script)
    (folder / "index.html").write_text(_PAGE.format("app.js"))
    truth = truth_from_maps([folder / "app.js.map"], packages)
    if bundler in _BUNDLER_NAMES:
        tool = {"rspack": "@rspack/core"}.get(bundler, bundler)
        truth[_BUNDLER_NAMES[bundler]] = {version_of(_tools(bundler) / "node_modules" / tool)}
    return BuiltSite(f"{folder.parent.name}/{folder.name}", folder, truth, versions_carried(truth, script))


def without_banners(script):
    return re.sub(r"/\*(?:!|\*?\s*(?:\*\s*)?@(?:license|preserve)).*?\*/", "", script, flags=re.S)


def truth_from_maps(maps, packages, names=_NAMES):
    truth = {}
    for file in maps:
        whole = json.loads(file.read_text())
        for source_map in [section["map"] for section in whole.get("sections", ())] or [whole]:
            for source, content in zip(source_map["sources"], source_map.get("sourcesContent") or (), strict=False):
                place = re.search(r"node_modules/(?:.*/node_modules/)?((?:@[^/]+/)?[^/]+)", source)
                if place and place[1] in names and (packages / place[0]).exists():
                    # D3's parts are numbered apart from D3.
                    package = "node_modules/d3" if place[1] == "d3-selection" else place[0]
                    truth.setdefault(names[place[1]], set()).add(version_of(packages / package))
                if place and "function __webpack_require__(" in (content or ""):  # It is a ready-built library.
                    truth.setdefault("webpack", set())
                # jQuery before 3.7 holds a copy of Sizzle.
                if sizzle := re.search(r"Sizzle CSS Selector Engine v(\S+)", content or ""):
                    truth["Sizzle"] = {sizzle[1]}
    if "three.js" in truth:  # it calls 0.160.0 "revision 160"
        truth["three.js"] = {version.split(".")[1] for version in truth["three.js"]}
    return truth


def versions_carried(truth, served):
    def is_there(version):
        return re.search(rf"""["'`@/ v]{re.escape(version)}["'`/ \\]""", served)

    return {name for name, versions in truth.items() if any(map(is_there, versions))}


def version_of(package):
    return json.loads((package / "package.json").read_text())["version"]
