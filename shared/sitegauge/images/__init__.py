"""Converts images to WebP."""
