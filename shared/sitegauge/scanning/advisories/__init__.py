"""Gets the advisories from their sources, and keeps them."""
