"""Builds the headers with which sitegauge introduces itself."""

from sitegauge.model.version import __version__

PRODUCT = f"sitegauge/{__version__}"
LANGUAGES = "en-US,en;q=0.9"


def chrome_user_agent(major_version: str = "156") -> str:
    return (
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{major_version}.0.0.0 Safari/537.36"
    )


def request_headers(*, as_browser: bool) -> list[str]:
    if not as_browser:
        return [f"User-Agent: Mozilla/5.0 (compatible; {PRODUCT})", f"Accept-Language: {LANGUAGES}"]
    return [f"User-Agent: {chrome_user_agent()}", f"Accept-Language: {LANGUAGES}", "Upgrade-Insecure-Requests: 1"]
