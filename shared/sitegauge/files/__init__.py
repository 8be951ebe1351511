"""Reads the files that users bring, and writes files so that none is left half written."""
