"""Text that differs between two loads of a page that has not changed."""

import re
from collections.abc import Sequence

import regex

from django_browser_ops.crawling.page_urls import SESSION, SESSION_IN_PATH, TRACKING
from django_browser_ops.values.permalinks import without_permalinks
from django_browser_ops.watching.ages import without_ages

PATTERN_SECONDS = 2.0
"""How long a pattern of ``ignore`` may take over one line."""

_URL = re.compile(r"(?:https?://|(?<=\]\()/|^/)[^\s<>\"()]+")
_TOKEN = re.compile(
    r"[\w-]{0,30}(?:token|nonce|signature|csrf|xsrf|hmac|sess(?:ion)?_?id)|x-(?:amz|goog)-[\w-]+"
    r"|sig|expires?|exp|form_key|_nc_\w+|key-pair-id|awsaccesskeyid|cachebust(?:er)?|nocache|rand|rnd",
    re.IGNORECASE,
)
# These may as well name a story or a place in a video, unless their value is a time or is random.
_AMBIGUOUS = re.compile(
    r"(?:(?:_|_?t|_?ts|cb|time|timestamp|qid)=)?\d{10,}|policy=.{32,}"
    r"|(?:s|sid|session|auth|state)=(?=\D*\d)[\w-]{16,}|sk?[te]=\d{4}-\d\d-\d\dT.*",
    re.IGNORECASE,
)
# A talk, a coin or a last day, under the name of a token.
_MEANINGFUL = re.compile(r"session_id=\d{1,5}|token=[A-Z]{2,5}|exp(?:ires?)?=\d{4}-\d\d-\d\d")
# Cloudflare hides a mail address under a new key at each load.
_HIDDEN_ADDRESS = re.compile(r"(?<=/cdn-cgi/l/email-protection#)(?:[\da-f]{2})+")


class Noise:
    """Takes ages, the tokens in URLs and what ``ignore`` matches out of text."""

    def __init__(self, ignore: Sequence[str] = ()) -> None:
        self._patterns = [regex.compile(each) for each in ignore]
        self._known: dict[str, str] = {}

    def removed_from(self, text: str) -> str:
        """Return a line or a value without noise. A slow pattern raises ``TimeoutError``."""
        if text not in self._known:
            steady = text
            for pattern in self._patterns:
                steady = pattern.sub("", steady, timeout=PATTERN_SECONDS, concurrent=True)
            if steady != text and not any(map(str.isalnum, steady)):
                steady = ""  # Only the markup of what is ignored was left.
            steady = _HIDDEN_ADDRESS.sub(_without_key, steady)
            steady = _URL.sub(_without_tokens, without_permalinks(steady))
            self._known[text] = without_ages(steady).rstrip()
        return self._known[text]


def _without_key(hidden: re.Match[str]) -> str:
    key, *address = bytes.fromhex(hidden[0])
    return bytes(each ^ key for each in address).hex()


def _without_tokens(url: re.Match[str]) -> str:
    address, mark, fragment = url[0].replace("&amp;", "&").replace("\\", "").partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(each for each in query.split("&") if not _is_token(each))
    return f"{SESSION_IN_PATH.sub('', path)}?{kept}{mark}{fragment}"


def _is_token(parameter: str) -> bool:
    if _MEANINGFUL.fullmatch(parameter):
        return False
    name = parameter.partition("=")[0]
    is_named = any(each.fullmatch(name) for each in (_TOKEN, TRACKING, SESSION))
    return is_named or bool(_AMBIGUOUS.fullmatch(parameter))
