"""Fetches the URLs of a check, politely and each once."""
