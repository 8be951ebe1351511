"""Each module here defines a `router`, and is listed in `web.app.ALL_ROUTES` in the order of matching."""
