"""An image from the web, as WebP."""

from sitegauge.capture.client import HttpClient
from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.identity import REJECTING_STATUSES
from sitegauge.capture.page_failures import challenge_vendor, status_failure
from sitegauge.capture.transfer import Fetch
from sitegauge.images.conversion import MAX_IMAGE_BYTES, Conversion, Webp
from sitegauge.images.webp import to_webp
from sitegauge.model.credentials import ANONYMOUS
from sitegauge.model.failure import ErrorCode, Failure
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
        for as_browser in (False, True):
            response = client.get(Fetch(target.url, _ACCEPT, max_bytes=MAX_IMAGE_BYTES, as_browser=as_browser))
            if vendor := challenge_vendor(response):
                raise Failure(ErrorCode.BLOCKED, f"{response.url} answers with a bot challenge from {vendor}")
            if response.status not in REJECTING_STATUSES:
                break
    if not 200 <= response.status < 300:
        raise status_failure(response)
    return response.body
