"""Finds what a scan, check or crawl signs in with: HTTP credentials, a bearer token, or a saved browser session."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.secrets.credentials import Credentials, basic_authorization
from sitegauge.model.settings import TOKEN_VARIABLE, Settings
from sitegauge.model.target import Target, printable_url

SESSION_FORMAT = 1


@dataclass(frozen=True, slots=True)
class SignIn:
    """The user's choices for signing in."""

    passwords: Mapping[str, str] = field(default_factory=dict, repr=False)
    """`name:password` by domain, for HTTP Basic authentication. A domain may carry a scheme and a port."""
    login: bool = False
    """Send the token in `access_token` to the page's origin, and use the session that `sitegauge login` saved."""
    session: str | Path | None = None
    """A session file to use in place of that one."""

    def credentials_for(self, target: Target, settings: Settings) -> Credentials:
        """Returns the credentials for a target, or raises `UsageError` if `login` is set and there are none."""
        authorizations = {
            origin: basic_authorization(password.encode())
            for domain, password in self.passwords.items()
            for origin in _origins(domain, target)
        }
        saved = Path(self.session) if self.session else session_path(target, settings) if self.login else None
        session = read_session(saved) if saved and (self.session or saved.exists()) else None
        credentials = Credentials(authorizations, session).with_authorization(target.origin, target.authorization)
        if self.login and (token := _token(settings)):
            return credentials.with_authorization(target.origin, f"Bearer {token}")
        if self.login and not session and target.origin not in credentials.authorizations:
            raise UsageError(
                f"There is nothing to log in to {target.origin} with. "
                f"Set {TOKEN_VARIABLE}, give a name and password, or run `sitegauge login {target.origin}`"
            )
        return credentials


def session_path(target: Target, settings: Settings) -> Path:
    name = "".join(
        letter if letter.isalnum() or letter in ".-" else "_" for letter in target.origin.replace("://", "_")
    )
    return settings.home / "sessions" / f"{name}.json"


def read_session(path: Path) -> dict[str, Any]:
    """Reads a file that `sitegauge login` or playwright's `storage_state` wrote."""
    try:
        saved = json.loads(path.read_bytes())
        if saved.get("format", SESSION_FORMAT) > SESSION_FORMAT:
            raise UsageError(f"{path} is from a later release of sitegauge")
        if not all({"name", "value", "domain", "path"} <= cookie.keys() for cookie in saved["cookies"]):
            raise ValueError
        return {"cookies": saved["cookies"], "origins": saved.get("origins", [])}
    except UsageError:
        raise
    except OSError as error:
        raise UsageError(f"The session {path} cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UsageError(f"{path} is not a session file. `sitegauge login` writes one") from None


def _origins(domain: str, target: Target) -> set[str]:
    """A domain without a scheme means HTTPS. It covers plain HTTP only where the user asked for that very origin."""
    try:
        origin = Target.parse(domain).origin
    except Failure:
        raise UsageError(f"Credentials are given for {printable_url(domain)!r}, which is no domain") from None
    if "://" not in domain and Target.parse(f"http://{domain.strip()}").origin == target.origin:
        return {origin, target.origin}
    return {origin}


def _token(settings: Settings) -> str:
    token = (settings.access_token or "").removeprefix("Bearer ")
    if not (token.isascii() and token.isprintable()):
        raise UsageError(f"{TOKEN_VARIABLE} holds characters that no token has")
    return token
