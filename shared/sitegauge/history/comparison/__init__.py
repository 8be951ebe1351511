"""Tells what changed on a site from what was last told about it, and learns what only varies."""
