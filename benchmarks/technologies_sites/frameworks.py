"""Sites built by frameworks' own tools, and pages of ready-made files. The truth is what npm installed."""

import json
import os
import re
import subprocess
import sys
import tomllib

from benchmarks.harness import npm_packages
from benchmarks.technologies_sites.bundles import HERE, BuiltSite, version_of, versions_carried, without_banners

_DESCRIPTION = tomllib.loads((HERE / "frameworks.toml").read_text())
_NO_TELEMETRY = {f"{tool}_TELEMETRY_DISABLED": "1" for tool in ("NEXT", "NUXT", "ASTRO")} | {
    "NG_CLI_ANALYTICS": "false"
}
_TAGS = {".js": '<script src="{}"></script>', ".css": '<link rel="stylesheet" href="{}">'}


def framework_names(held_out):
    return [name for name, site in _DESCRIPTION["sites"].items() if site.get("held_out", False) == held_out]


def framework_site(name):
    site = _DESCRIPTION["sites"][name]
    project = npm_packages(f"technologies/{name}", *site["packages"].split())
    out = project / site.get("out", "out")
    if not (project / "built").exists():
        _copy_files(project, out, site["serve"].split()) if "serve" in site else _run_build(project, site)
        for file in (*out.rglob("*.js"), *out.rglob("*.css")):
            file.write_text(without_banners(file.read_text()))
        (project / "built").touch()
    truth = {technology: _versions(project, package) for technology, package in site["truth"].items()}
    served = "".join(file.read_text() for file in (*out.rglob("*.js"), out / "index.html"))
    return BuiltSite(name, out, truth, versions_carried(truth, served))


def _versions(project, package):
    if package == "next/dist/compiled/react":  # Next.js ships a build of React of its own
        source = (project / "node_modules" / package / "cjs/react.development.js").read_text()
        return {re.search(r"""(?:ReactVersion|exports\.version) = ["']([^"']+)""", source)[1]}
    return {version_of(project / "node_modules" / package)} if package else set()


def _copy_files(project, out, files):
    out.mkdir(exist_ok=True)
    tags = []
    for number, file in enumerate(project / "node_modules" / file for file in files):
        (out / f"{number}{file.suffix}").write_bytes(file.read_bytes())
        tags.append(_TAGS[file.suffix].format(f"{number}{file.suffix}"))
    (out / "index.html").write_text('<!doctype html><meta charset="utf-8"><body>' + "".join(tags))


def _run_build(project, site):
    for name, text in _DESCRIPTION["files"][site["files"]].items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    if site.get("module"):
        manifest = project / "package.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"type": "module"}))
    path = f"{project / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | _NO_TELEMETRY | {"PATH": path, "CI": "1"}
    subprocess.run(site["build"], shell=True, check=True, cwd=project, env=environment, stdout=sys.stderr)
