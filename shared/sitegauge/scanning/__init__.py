"""`sitegauge scan`: loads a page once, and runs the metrics over that capture."""
