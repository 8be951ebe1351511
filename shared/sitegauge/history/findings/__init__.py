"""The life of a tracked site's findings: when each opened, whether it was confirmed, and how it ended."""
