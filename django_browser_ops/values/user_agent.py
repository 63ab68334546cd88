"""The ``User-Agent`` that sites are sent, and the name in it that robots.txt addresses."""

import re

PRODUCT_TOKEN = "django-browser-ops"
USER_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    f"Chrome/156.0.0.0 Safari/537.36 (compatible; {PRODUCT_TOKEN})"
)
"""The same with and without a browser, and on every worker, since a site may tie a session to it.

It names Chrome because some sites serve only the browsers that they know.
"""

_COMPATIBLE = re.compile(r"compatible;\s*([\w-]+)")
_COMMENT = re.compile(r"\([^)]*\)")
_PRODUCT = re.compile(r"(?<!\S)[\w-]+")
_BROWSER = re.compile(
    r"mozilla|applewebkit|(headless)?chrome|chromium|safari|gecko|firefox|version|mobile"
    r"|edge?|opr|msie|like"
)


def product_token(user_agent: str) -> str:
    """Return the crawler's name in a ``User-Agent``, in lower case. If it has none, it is ours."""
    text = user_agent.lower()
    names = _COMPATIBLE.findall(text) + _PRODUCT.findall(_COMMENT.sub(" ", text))
    return next((name for name in names if not _BROWSER.fullmatch(name)), PRODUCT_TOKEN)
