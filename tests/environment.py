"""The library's entry points, with the settings that the test has put into the environment so far."""

from sitegauge.model.settings import Settings
from sitegauge.store import opening

current_settings = Settings.from_environment


def open_store():
    return opening.open_store(current_settings())


def open_history():
    from sitegauge.history.days import History

    return History.open(current_settings())


def open_sites():
    from sitegauge.tracking.sites import Sites

    return Sites.open(current_settings())


def create_app():
    """The app takes the settings anew for each request, so that a test may change them after its fixtures have run."""
    from sitegauge.web import app as web

    app = web.create_app(current_settings())
    app.state = _FollowingState(app.state)
    return app


class _FollowingState:
    def __init__(self, state):
        self._state = state

    def __getattr__(self, name):
        return current_settings() if name == "settings" else getattr(self._state, name)
