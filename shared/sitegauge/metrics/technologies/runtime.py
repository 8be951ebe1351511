"""Asks a rendered page for the globals and the element properties that rules name."""

import json
from collections.abc import Iterator
from pathlib import Path

from sitegauge.metrics.technologies.patterns import Pattern, Signal
from sitegauge.metrics.technologies.ruleset import Ruleset, ruleset_for
from sitegauge.model.capture import Probe
from sitegauge.page.page import ReferenceData

_DEFAULT_ROOTS: dict[Signal, str] = {"global": "window", "property": "*"}
_STORAGE = ("localStorage", "sessionStorage")


def probe(reference_data: ReferenceData) -> Probe:
    rules = ruleset_for(reference_data)
    questions: dict[str, dict[str, int]] = {}
    for signal, root in _DEFAULT_ROOTS.items():
        for pattern in rules.patterns[signal]:
            chains = questions.setdefault(pattern.selector or root, {})
            # The answer is stored with the capture, so it holds no value that no pattern would read.
            wants_value = bool(pattern.regex) and not pattern.key.startswith(_STORAGE)
            chains[pattern.key] = chains.get(pattern.key, 0) | wants_value
    script = Path(__file__).with_name("probe.js").read_text(encoding="utf-8")
    return Probe(f"({script})({json.dumps(questions, separators=(',', ':'))})", sees_page_globals=True)


def answered_patterns(answers: object, rules: Ruleset) -> Iterator[tuple[Signal, Pattern, str]]:
    """Yields each pattern whose chain exists, with its value if that is text. The page may have made up any answer."""
    if not isinstance(answers, dict):
        return
    for signal, root in _DEFAULT_ROOTS.items():
        for pattern in rules.patterns[signal]:
            chains = answers.get(pattern.selector or root)
            if isinstance(chains, dict) and pattern.key in chains:
                value = chains[pattern.key]
                yield signal, pattern, value[:100] if isinstance(value, str) else ""
