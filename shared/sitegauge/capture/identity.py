"""Builds the headers with which sitegauge introduces itself."""

from sitegauge.model.profile import Profile
from sitegauge.model.version import __version__

PRODUCT = f"sitegauge/{__version__}"
LANGUAGES = "en-US,en;q=0.9"


def chrome_user_agent(major_version: str = "156", profile: Profile = "desktop") -> str:
    """Chrome names the same system on every Android phone."""
    system, mobile = ("Linux; Android 10; K", "Mobile ") if profile == "mobile" else ("X11; Linux x86_64", "")
    return (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{major_version}.0.0.0 {mobile}Safari/537.36"
    )


def request_headers(*, as_browser: bool, profile: Profile = "desktop") -> list[str]:
    if profile == "mobile":  # a server picks its page for phones by these
        user_agent = chrome_user_agent(profile=profile) + ("" if as_browser else f" {PRODUCT}")
        hints = ["Sec-CH-UA-Mobile: ?1", 'Sec-CH-UA-Platform: "Android"']
        return [f"User-Agent: {user_agent}", f"Accept-Language: {LANGUAGES}", *hints]
    if not as_browser:
        return [f"User-Agent: Mozilla/5.0 (compatible; {PRODUCT})", f"Accept-Language: {LANGUAGES}"]
    return [f"User-Agent: {chrome_user_agent()}", f"Accept-Language: {LANGUAGES}", "Upgrade-Insecure-Requests: 1"]
