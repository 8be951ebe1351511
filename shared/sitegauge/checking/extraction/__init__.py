"""Pure functions that read from pages, style sheets and sitemaps what a check needs to know."""
