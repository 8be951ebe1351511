"""Turns Lambda's events into calls of the use cases, and their results into Lambda's answers."""

from sitegauge.model.garbage_collector import collect_garbage_rarely

collect_garbage_rarely()  # every function imports this package first, so the rest of its cold start gains too
