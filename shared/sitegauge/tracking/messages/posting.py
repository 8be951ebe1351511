"""Posts a message to a Slack-compatible webhook, or through Apprise. The URL is a secret, and no error quotes it."""

import logging
from typing import Any

from sitegauge.capture.retries import TEMPORARY_STATUSES
from sitegauge.model.backoff import attempts
from sitegauge.tracking.messages.daily_message import Message
from sitegauge.tracking.messages.parts import fit_message

_PAUSES = (1, 3)
_WEBHOOK_LIMIT = 14_000  # Mattermost takes 16,383 characters, and Slack 40,000.

# Many chats read mentions and links even in plain text, and a space of no width breaks those.
_INERT = str.maketrans({"@": "@\u200b", "]": "]\u200b", "<": "<\u200b"})
_INERT_FOR_SLACK = _INERT | str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


class WebhookError(Exception):
    """The daily message could not be posted."""


def post_message(url: str, message: Message) -> None:
    # These libraries log the URLs that they are given.
    for library in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    if url.lower().startswith(("http://", "https://")):
        _post_to_webhook(url, message)
    else:
        _post_through_apprise(url, message)


def _post_to_webhook(url: str, message: Message) -> None:
    for body in fit_message(message, _WEBHOOK_LIMIT, lambda text: len(text.translate(_INERT_FOR_SLACK))):
        text = f"{message.title}\n\n{body}".translate(_INERT_FOR_SLACK)
        _post_json(url, {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False})


def _post_json(url: str, payload: dict[str, Any]) -> None:
    import requests

    for _ in attempts(_PAUSES):
        try:
            status = requests.post(url, json=payload, timeout=(5, 15), allow_redirects=False).status_code
        except ValueError:
            raise WebhookError("The webhook's URL is not a valid http or https URL") from None
        except requests.RequestException as error:
            raise WebhookError(f"The webhook could not be reached ({type(error).__name__})") from None
        if 200 <= status < 300:
            return
        if status not in TEMPORARY_STATUSES:
            break
    raise WebhookError(f"The webhook answered {status}")


def _post_through_apprise(url: str, message: Message) -> None:
    import apprise
    from apprise.conversion import convert_between

    # By default Apprise signs with its own name, links to its icons on GitHub, and follows redirects.
    asset = apprise.AppriseAsset(
        app_id="sitegauge",
        app_desc="sitegauge",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
        async_mode=False,
    )
    if (service := apprise.Apprise.instantiate(url, asset=asset)) is None:
        raise WebhookError("The webhook's URL is not a valid http, https or Apprise URL")
    sender, plain = apprise.Apprise(service, asset=asset), apprise.NotifyFormat.TEXT

    def size_of(text: str) -> int:
        """Counts the bytes of the text as Apprise escapes it. The dots keep it from trimming the ends."""
        inert, form = f".{text.translate(_INERT)}.", service.resolve_format(plain)
        return len(convert_between(plain, form, inert).encode())  # type: ignore[no-untyped-call]

    for body in fit_message(message, service.body_maxlen or _WEBHOOK_LIMIT, size_of):
        # Apprise would drop the lines past a service's limit.
        text = (body.replace("\n", " ") if service.body_max_line_count else body).translate(_INERT)
        if not any(sender.notify(text, message.title, body_format=plain) for _ in attempts(_PAUSES)):
            raise WebhookError(f"{service.service_name} could not be reached, or refused the message")
