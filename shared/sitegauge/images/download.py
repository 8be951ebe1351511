"""Downloads an image and converts it to WebP."""

from dataclasses import replace

from sitegauge.capture.challenges import challenge_vendor
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import Fetch
from sitegauge.capture.page_failures import status_failure
from sitegauge.capture.retries import retry_as_browser
from sitegauge.images.conversion import MAX_IMAGE_BYTES, Conversion, Webp
from sitegauge.images.webp import to_webp
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.secrets.credentials import ANONYMOUS
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target

# WebP and AVIF are left out, or a CDN would send its own lossy copy in place of the original.
_ACCEPT = "image/png,image/jpeg,image/gif,*/*;q=0.8"


def optimize_url(
    url: str, conversion: Conversion, timeout: float, settings: Settings, *, trusts_target: bool = False
) -> Webp:
    """`timeout` is for the download. `trusts_target` is only for a URL that the user of this machine gave."""
    return to_webp(_download(Target.entered(url), timeout, settings, trusts_target), conversion)


def _download(target: Target, timeout: float, settings: Settings, trusts_target: bool) -> bytes:
    policy = AddressPolicy.allowing(settings.allow)
    policy = policy.with_host(target.host) if trusts_target else policy
    credentials = ANONYMOUS.with_authorization(target.origin, target.authorization)
    with HttpClient(policy, Deadline(timeout), credentials) as client:
        fetch = Fetch(target.url, _ACCEPT, max_bytes=MAX_IMAGE_BYTES)
        response = retry_as_browser(
            lambda as_browser: client.get(replace(fetch, as_browser=as_browser)), lambda answer: answer
        )
    if vendor := challenge_vendor(response):
        raise Failure(ErrorCode.BLOCKED, f"{response.url} answers with a bot challenge from {vendor}")
    if not 200 <= response.status < 300:
        raise status_failure(response)
    return response.body
