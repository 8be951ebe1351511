"""Saves a browser session after the user has signed in."""

import json
import threading
from pathlib import Path

from sitegauge.capture.browser.chromium import shared_chromium
from sitegauge.capture.browser.interactive import let_user_sign_in
from sitegauge.capture.guard import AddressPolicy
from sitegauge.files.user_files import write_file
from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target
from sitegauge.scanning.sign_in import SESSION_FORMAT


def save_session(target: Target, path: Path, finished: threading.Event, settings: Settings) -> list[str]:
    """Saves the session, and returns what the address guard refused, such as a private identity provider."""
    chromium = shared_chromium(settings.chromium, headed=True)
    policy = AddressPolicy.allowing(settings.allow).with_host(target.host)
    session, refused = chromium.run(let_user_sign_in(chromium, target.url, policy, finished))
    if not session["cookies"] and not session["origins"]:
        raise UsageError(". ".join(["The site kept nothing in the browser, so there is no session to save", *refused]))
    write_file(path, json.dumps({"format": SESSION_FORMAT, **session}).encode(), private=True)
    return refused
