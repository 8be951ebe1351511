"""The tracked sites, their daily collection, and the message that closes a day."""
