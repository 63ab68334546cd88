"""Text that differs between two loads of a page that has not changed."""

import re
from collections.abc import Sequence

import regex

from django_browser_ops.crawling.page_urls import SESSION, SESSION_IN_PATH, TRACKING
from django_browser_ops.values.permalinks import without_permalinks

PATTERN_SECONDS = 2.0
"""How long a pattern of ``ignore`` may take over one line."""

_COUNT = r"(?:\d{1,4}\+? ?|(?:an?|one|a few|several|einer|einem|une?|una|um|uma|een) )"
_UNIT = (
    r"(?:se[ckg]|min|h|d|w|mo|y|stund|std|tag|jahr|jour|sem|an|año|mes|mê|giorn|or|uur|maand|jaar"
    r"|s|m)[^\W\d]{0,7}"
)
_SPAN = rf"(?:{_COUNT}{_UNIT}\.?(?:,? (?:and )?(?=\d))?){{1,3}}"
_AGE = re.compile(
    rf"\b(?:(?:about|over|almost|less than) )?{_SPAN} (?:ago|geleden|fa|atrás|sedan|siden)\b"
    rf"|\b(?:vor|il y a|hace|há) {_COUNT}"
    r"(?:se[ckg]|min|stund|std|tag|woch|monat|jahr|h|jour|sem|mois|an|año|d[ií]a|m[eê]s)"
    r"[^\W\d]{0,6}\b"
    r"|\b(?:just now|moments ago|seconds ago|yesterday|gerade eben|gestern|à l'instant)\b"
    r"|\b\d{1,4} \w{1,9} (?:назад|temu|önce)\b"
    r"|\d{1,4} ?(?:秒|分钟?|分鐘|小时|小時|時間|天|日|周|週間|个月|か月|초|분|시간|일) ?[前전]",
    re.IGNORECASE,
)
_URL = re.compile(r"(?:https?://|(?<=\]\()/|^/)[^\s<>\"()]+")
_TOKEN = re.compile(
    r"[\w-]{0,30}(?:token|nonce|signature|csrf|xsrf|hmac|sess(?:ion)?_?id)|x-(?:amz|goog)-[\w-]+"
    r"|sig|expires?|exp|policy|key-pair-id|awsaccesskeyid|cachebust(?:er)?|nocache|rand|rnd",
    re.IGNORECASE,
)
# These may as well name a story or a place in a video, unless their value is a time or is random.
_AMBIGUOUS = re.compile(
    r"(?:_|t|ts|cb|time|timestamp)=\d{10,}|(?:s|sid|session|auth|state)=(?=\D*\d)[\w-]{16,}"
    r"|s[te]=\d{4}-\d\d-\d\dT.*",
    re.IGNORECASE,
)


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
            steady = _URL.sub(_without_tokens, without_permalinks(steady))
            self._known[text] = _AGE.sub("some time ago", steady).rstrip()
        return self._known[text]


def _without_tokens(url: re.Match[str]) -> str:
    address, mark, fragment = url[0].replace("&amp;", "&").replace("\\", "").partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(each for each in query.split("&") if not _is_token(each))
    return f"{SESSION_IN_PATH.sub('', path)}?{kept}{mark}{fragment}"


def _is_token(parameter: str) -> bool:
    name = parameter.partition("=")[0]
    is_named = any(each.fullmatch(name) for each in (_TOKEN, TRACKING, SESSION))
    return is_named or bool(_AMBIGUOUS.fullmatch(parameter))
