"""Keeps the history in DynamoDB with S3, or in SQLite with a folder, behind one protocol."""
