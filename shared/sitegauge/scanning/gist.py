"""Puts a Lighthouse report into a secret gist, where Lighthouse's viewer can read it."""

from functools import partial
from typing import Any

import requests

from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings
from sitegauge.store.parameters import ParameterError, read_parameter

_VIEWER = "https://googlechrome.github.io/lighthouse/viewer/?gist="


class GistError(Exception):
    pass


def is_configured(settings: Settings) -> bool:
    return bool(settings.github_token or settings.github_token_parameter)


def publish(report: bytes, url: str, settings: Settings) -> str:
    """Creates the gist, and returns the link that opens it in the viewer."""
    report, url = mask_parameters((report, url))
    api = settings.github_api or "https://api.github.com"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    # The viewer looks for a file whose name ends like this.
    files = {"sitegauge.lighthouse.report.json": {"content": report.decode()}}
    gist: dict[str, Any] = {"description": f"Lighthouse report of {url[:200]}", "public": False, "files": files}
    try:
        answer = requests.post(
            f"{api.rstrip('/')}/gists", json=gist, headers=headers, auth=partial(_with_token, settings), timeout=(5, 15)
        )
        if answer.status_code != 201:
            raise GistError(f"GitHub answered {answer.status_code}")
        return f"{_VIEWER}{answer.json()['id']}"
    except ParameterError as error:
        raise GistError(f"The token in {error}") from None
    except (requests.RequestException, ValueError, KeyError) as error:
        # Only the kind of error: its text may quote the request's headers.
        raise GistError(f"GitHub could not be used ({type(error).__name__})") from None


def _with_token(settings: Settings, request: requests.PreparedRequest) -> requests.PreparedRequest:
    """Adds the token. It is passed as `auth`, since requests would replace a plain header from ~/.netrc."""
    token = settings.github_token or read_parameter(settings.github_token_parameter or "")
    request.headers["Authorization"] = f"Bearer {token.strip()}"
    return request
