"""The link graph for Graphviz: a node for each URL, coloured by its state."""

from sitegauge.checks.result import CheckResult
from sitegauge.checks.site import Site
from sitegauge.model.text import printable
from sitegauge.page.urls import without_fragment

_COLORS = {"ok": "green", "redirect": "lightblue", "warning": "orange", "error": "red", "not fetched": "lightgrey"}


def to_dot(result: CheckResult) -> str:
    site = result.site
    severities = {finding.url: finding.severity for finding in reversed(result.findings)}
    lines = ["digraph site {", "  rankdir=LR;", "  node [shape=box, style=filled];"]
    urls = dict.fromkeys(sorted({*site.resources, *site.fragments, *site.targets}))
    for url in urls:
        title = result.secrets.mask(resource.title) if (resource := site.resources.get(url)) else None
        label = f"{_escaped(title)}\\n{_escaped(url)}" if title else _escaped(url)
        color = _COLORS[severities.get(result.secrets.mask(url)) or _state(url, site)]
        lines.append(f'  "{_escaped(url)}" [label="{label}", fillcolor={color}];')
    for url in urls:
        targets = set(map(without_fragment, site.targets.get(url, ())))
        lines += [f'  "{_escaped(url)}" -> "{_escaped(to)}";' for to in sorted(targets) if to in urls and to != url]
        if (resource := site.resources.get(url)) and resource.location:
            lines.append(f'  "{_escaped(url)}" -> "{_escaped(resource.location)}" [style=dashed];')
    return result.secrets.mask("\n".join([*lines, "}", ""]))


def _state(url: str, site: Site) -> str:
    if (resource := site.resources.get(url)) is None:
        return "not fetched"
    return "redirect" if resource.location else "ok" if resource.ok else "warning" if resource.doubt else "error"


def _escaped(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"')
