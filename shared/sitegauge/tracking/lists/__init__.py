"""Reads the lists of sites that users import."""
