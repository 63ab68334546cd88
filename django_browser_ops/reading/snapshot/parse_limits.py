"""Keeps from the HTML parser what would take it minutes or gigabytes.

HTML's tree building takes quadratic time in the depth of nesting and in the number of attributes,
and can copy each unclosed ``<b>`` into every paragraph that follows. The parser cannot be
interrupted. So a page whose worst case is small is parsed at once, and any other is first tried in
a process with limits.
"""

import logging
import re
import subprocess
from collections import Counter

from django_browser_ops.reading.interpreter import start_python

logger = logging.getLogger(__name__)

# Within each of these, the worst page takes about a second.
CHEAP_TAGS = 20_000
CHEAP_ATTRIBUTES = 25_000
CHEAP_COPIED_BYTES = 256 * 2**20

TRIAL_CPU_SECONDS = 3
TRIAL_SECONDS = 30
TRIAL_BYTES = 768 * 2**20

_NODE_BYTES = 200
_FORMATTING_TAGS = "b big code em font i nobr s small strike strong tt u"
_FORMATTING = {*_FORMATTING_TAGS.split()}
# Attributes and tags as HTML's tokenizer reads them. Once begun, a tag always matches.
_ATTRIBUTE = re.compile(
    r"""[\t\n\f\r /]*+[^\t\n\f\r />][^\t\n\f\r />=]*+"""
    r"""(?:[\t\n\f\r ]*+=[\t\n\f\r ]*+(?:"[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+))?+"""
)
_TAG_WITH_ATTRIBUTES = re.compile(
    r"<(?!/?[a-z0-9]{1,20}+>)(?=(/?[a-zA-Z][^\t\n\f\r />]*+)"
    rf"((?:{_ATTRIBUTE.pattern}){{0,{CHEAP_ATTRIBUTES + 1}}}+))"
)
_TRIAL = """
import contextlib, resource, sys
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

limits = (resource.RLIMIT_CORE, resource.RLIMIT_CPU, resource.RLIMIT_AS)
for limit, value in zip(limits, (0, *map(int, sys.argv[1:]))):
    with contextlib.suppress(ValueError):  # The limit is lower already, or macOS has none.
        resource.setrlimit(limit, (value, value))
LexborHTMLParser(sys.stdin.buffer.read(), scripting=True, options=LexborDocumentOptions.WO_EVENTS)
"""


def parsable_start(html: str, *, max_tags: int, may_try: bool) -> str:
    """Return the HTML if it can be parsed within the limits, or else a start of it that can.

    Args:
        html: The document.
        max_tags: The number of tags after which the document is cut in any case.
        may_try: Whether a process may be started to try the document.
    """
    if html.count("<") > max_tags and (start := re.match(f"(?:[^<]*+<){{{max_tags}}}", html)):
        html = start[0][:-1]
    if _is_cheap(html) or (may_try and _passes_trial(html)):
        return html
    while not _is_cheap(html := html[: len(html) // 2]):
        pass
    return html


def _is_cheap(html: str) -> bool:
    """Return whether parsing is certain to be cheap.

    Only the parser knows what is a comment or a script, so all that looks like a tag is counted,
    even inside another.
    """
    if (tags := html.count("<")) > CHEAP_TAGS:
        return False
    found, unread = [], 4 * len(html)
    for tag in _TAG_WITH_ATTRIBUTES.finditer(html):
        found.append(tag.groups())
        if (unread := unread - (tag.end(2) - tag.start())) < 0:
            return False
    # At any tag, the parser may open again one link and up to three of each other formatting tag.
    attributes, link, formatting = 0, _NODE_BYTES, 3 * _NODE_BYTES * len(_FORMATTING)
    for (name, markup), times in Counter(found).items():
        count = len(_ATTRIBUTE.findall(markup))
        attributes += count * times
        if (name := name.lower()) == "a":
            link = max(link, len(markup) + _NODE_BYTES * (1 + count))
        elif name in _FORMATTING:
            formatting += (len(markup) + _NODE_BYTES * (1 + count)) * min(times, 3)
    return attributes <= CHEAP_ATTRIBUTES and tags * (link + formatting) <= CHEAP_COPIED_BYTES


def _passes_trial(html: str) -> bool:
    arguments = ("-c", _TRIAL, str(TRIAL_CPU_SECONDS), str(TRIAL_BYTES))
    outcome: int | str
    try:
        with start_python(*arguments, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as trial:
            try:
                trial.communicate(html.encode(), timeout=TRIAL_SECONDS)
            finally:
                trial.kill()
        outcome = trial.returncode
    except (OSError, subprocess.TimeoutExpired) as error:
        outcome = type(error).__name__
    if outcome:
        logger.warning("A page is cut short, since a trial of parsing it ended with %s.", outcome)
    return not outcome
