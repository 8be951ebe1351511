"""Writes the result of a check for people, for CI systems and for Graphviz."""
