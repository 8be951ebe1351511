"""Sorts counts by name in the one order that every report uses."""

from collections.abc import Mapping


def largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    """Sorts counts from the largest. Ties go by name, so that equal pages give equal JSON."""
    if len(counts) < 2:
        return dict(counts)
    return {name: counts[name] for name in sorted(sorted(counts), key=counts.__getitem__, reverse=True)}
