"""Documents in the formats of retire.js and endoflife.date. Their content is made up."""

import json


def flaw(number, below="3.5.0", at_or_above=None, severity="medium", **fields):
    identifier = f"CVE-2030-{number:04}"
    span = {name: bound for name, bound in (("atOrAbove", at_or_above), ("below", below)) if bound}
    identifiers = {"summary": "A flaw", "CVE": [identifier], "githubID": f"GHSA-aaaa-bbbb-{number:04}"}
    links = ["https://blog.example/release", f"https://flaws.example/{identifier}"]
    return {**span, "severity": severity, "cwe": ["CWE-79"], "identifiers": identifiers, "info": links, **fields}


def repository(*jquery, **others):
    libraries = {"jquery": list(jquery), **others}
    return {
        **{name: {"vulnerabilities": flaws, "extractors": {"hashes": {}}} for name, flaws in libraries.items()},
        "dont check": {"vulnerabilities": [], "extractors": {"uri": ["^http"]}},
    }


def products(**releases):
    """Each release is its name with the day of its end, or with True or False if that is not known."""
    result = [
        {
            "name": name.replace("_", "-"),
            "aliases": [],
            "label": name,
            "category": "framework",
            "links": {"icon": None, "html": f"https://endoflife.example/{name}", "releasePolicy": None},
            "releases": [
                {
                    "name": cycle,
                    "releaseDate": "2001-01-01",
                    "isEol": ends is True,
                    "eolFrom": ends if isinstance(ends, str) else None,
                    "isMaintained": True,
                    "latest": {"name": f"{cycle}.1", "date": "2002-01-01", "link": None},
                }
                for cycle, ends in cycles.items()
            ],
        }
        for name, cycles in releases.items()
    ]
    return {"schema_version": "1.2.0", "generated_at": "2026-01-01T00:00:00Z", "total": len(result), "result": result}


def as_json(document):
    return json.dumps(document, indent=2)
