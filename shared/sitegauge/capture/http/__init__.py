"""The HTTP client, for everything that is fetched without a browser."""
