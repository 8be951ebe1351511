"""Sorts counts by name in the one order that every report uses."""

from collections.abc import Mapping


def largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    """Sorts counts from the largest. Ties go by name, so that equal pages give equal JSON."""
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
