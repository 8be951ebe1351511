"""The plain data that the store keeps, and the versions of its formats."""
