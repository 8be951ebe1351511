"""Puts a Lighthouse report into a secret gist, where Lighthouse's viewer can read it."""

import os
from typing import Any

import requests

from sitegauge.model.redaction import mask_parameters
from sitegauge.store.parameters import ParameterError, read_parameter

_VIEWER = "https://googlechrome.github.io/lighthouse/viewer/?gist="


class GistError(Exception):
    pass


def is_configured() -> bool:
    return bool(os.environ.get("SITEGAUGE_GITHUB_TOKEN") or os.environ.get("SITEGAUGE_GITHUB_TOKEN_PARAMETER"))


def publish(report: bytes, url: str) -> str:
    """Gives the viewer's link."""
    report, url = mask_parameters((report, url))
    api = os.environ.get("SITEGAUGE_GITHUB_API") or "https://api.github.com"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    # The viewer looks for a file whose name ends like this.
    files = {"sitegauge.lighthouse.report.json": {"content": report.decode()}}
    gist: dict[str, Any] = {"description": f"Lighthouse report of {url[:200]}", "public": False, "files": files}
    try:
        answer = requests.post(
            f"{api.rstrip('/')}/gists", json=gist, headers=headers, auth=_with_token, timeout=(5, 15)
        )
        if answer.status_code != 201:
            raise GistError(f"GitHub answered {answer.status_code}")
        return f"{_VIEWER}{answer.json()['id']}"
    except ParameterError as error:
        raise GistError(f"The token in {error}") from None
    except (requests.RequestException, ValueError, KeyError) as error:
        # Only the kind of error: its text may quote the request's headers.
        raise GistError(f"GitHub could not be used ({type(error).__name__})") from None


def _with_token(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """As `auth`, since requests would replace a plain header with what ~/.netrc holds."""
    token = os.environ.get("SITEGAUGE_GITHUB_TOKEN") or read_parameter(os.environ["SITEGAUGE_GITHUB_TOKEN_PARAMETER"])
    request.headers["Authorization"] = f"Bearer {token.strip()}"
    return request
