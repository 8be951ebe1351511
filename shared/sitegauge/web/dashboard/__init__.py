"""Serves the pages that `sitegauge serve` shows to people."""
