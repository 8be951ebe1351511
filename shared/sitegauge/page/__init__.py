"""Parses the HTML, CSS, colours and pixels of a captured page. Nothing here has side effects."""
