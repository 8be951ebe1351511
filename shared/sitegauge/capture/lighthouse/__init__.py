"""Runs Lighthouse, in the release that package-lock.json pins."""
