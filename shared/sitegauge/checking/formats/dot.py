"""Writes the link graph for Graphviz, with a node for each URL that is coloured by its state."""

from sitegauge.checking.result import CheckResult
from sitegauge.checking.site import Site
from sitegauge.model.text import printable
from sitegauge.page.urls import without_fragment

_COLORS = {"ok": "green", "redirect": "lightblue", "warning": "orange", "error": "red", "not fetched": "lightgrey"}


def to_dot(result: CheckResult) -> str:
    site = result.site
    severities = {finding.url: finding.severity for finding in reversed(result.findings)}
    lines = ["digraph site {", "  rankdir=LR;", "  node [shape=box, style=filled];"]
    urls = dict.fromkeys(sorted({*site.resources, *site.fragments, *site.targets, *site.left_alone}))
    names = {url: _escaped(url if url in site.resources else site.shown(url)) for url in urls}
    for url, name in names.items():
        title = result.secrets.mask(resource.title) if (resource := site.resources.get(url)) else None
        if url in site.left_alone:
            title = f"Left alone, since {site.left_alone[url]}"
        label = f"{_escaped(title)}\\n{name}" if title else name
        severity = None if url in site.left_alone else severities.get(result.secrets.mask(url))
        color = _COLORS[severity or _state(url, site)]
        lines.append(f'  "{name}" [label="{label}", fillcolor={color}];')
    for url, name in names.items():
        targets = set(map(without_fragment, site.targets.get(url, ())))
        lines += [f'  "{name}" -> "{names[to]}";' for to in sorted(targets) if to in urls and to != url]
        if (resource := site.resources.get(url)) and (location := resource.location):
            lines.append(f'  "{name}" -> "{names.get(location) or _escaped(location)}" [style=dashed];')
    return result.secrets.mask("\n".join([*lines, "}", ""]))


def _state(url: str, site: Site) -> str:
    if (resource := site.resources.get(url)) is None:
        return "not fetched"
    return "redirect" if resource.location else "ok" if resource.ok else "warning" if resource.doubt else "error"


def _escaped(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"')
