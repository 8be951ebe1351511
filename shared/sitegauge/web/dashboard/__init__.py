"""The pages that `sitegauge serve` shows to people."""
