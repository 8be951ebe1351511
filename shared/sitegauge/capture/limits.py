"""Limits how much one page may make us download. Sizes count after decompression."""

MB = 1024 * 1024

MAX_DOCUMENT_BYTES = 32 * MB
MAX_RESOURCE_BYTES = 64 * MB
MAX_PAGE_BYTES = 256 * MB
MAX_REDIRECTS = 20
MAX_PAGE_REDIRECTS = 8
"""This counts meta refreshes, script redirects and reloads."""
MAX_SHEETS = 500
MAX_IMPORT_DEPTH = 16
MAX_SCRIPTS = 500
MAX_REQUESTS = 5_000
