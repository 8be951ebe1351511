"""Credentials, and the masking that keeps secrets out of output, logs and the store."""
