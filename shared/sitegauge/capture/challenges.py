"""Recognises the pages with which bot protection challenges a visitor."""

from sitegauge.model.response import Response

_CHALLENGE_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Ordinary pages of protected sites load these vendors' scripts too, so they count only with an error status.
_MARKS_ON_ERROR_PAGES = {
    b"window._cf_chl_opt": "Cloudflare",
    b"captcha-delivery.com": "DataDome",
    b"px-captcha": "HUMAN",
    b"/.well-known/ddos-guard/": "DDoS-Guard",
    b"_Incapsula_Resource": "Imperva",
}
# Challenges that come with 200. Each is matched as markup, which an article about it would have escaped.
_MARKS_ON_ANY_PAGE = {
    b'<script id="anubis_challenge"': "Anubis",
    b'<iframe id="main-iframe" src="/_Incapsula_Resource': "Imperva",
    b"<script>var s={},u,c,U,r,i,l=0,a,e=eval,w=String.fromCharCode,sucuri_cloudproxy_js": "Sucuri",
    b'<form id="challenge-form" action="/?__cf_chl': "Cloudflare",
}
_MAX_CHALLENGE_BYTES = 256 * 1024


def challenge_vendor(response: Response) -> str | None:
    for name, value in response.headers:
        if name in _CHALLENGE_HEADERS and value.lower() in ("challenge", "captcha"):
            return _CHALLENGE_HEADERS[name]
    if len(response.body) > _MAX_CHALLENGE_BYTES:
        return None
    marks = _MARKS_ON_ANY_PAGE | (_MARKS_ON_ERROR_PAGES if response.status in (403, 429, 503) else {})
    return next((vendor for mark, vendor in marks.items() if mark in response.body), None)
