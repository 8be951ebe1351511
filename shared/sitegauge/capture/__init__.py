"""Loads pages and files. This is the only package that contacts sites."""
