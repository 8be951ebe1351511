"""A check's result as text: for people, for CI systems and for Graphviz."""
