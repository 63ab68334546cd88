"""What an operator is told about an error, a warning or a limit."""

import re

from django.utils.translation import gettext_lazy as _

from django_browser_ops.models.crawl_states import Limit, Skip
from django_browser_ops.values.result import Result
from django_browser_ops.values.result_warnings import ResultWarning

_ABOUT_A_SELECTOR = re.compile(r"selector|wait_for|The target ")
_FIND_SELECTOR = "Try the URL with “Keep the HTML” to see what the page has, and correct it."

ADVICE = {
    "INVALID_INPUT": "Correct what the message names, in the call or in the context factory.",
    "NOT_AUTHORIZED": "If this page should be reachable, change the policy as the message says, "
    "restart the workers, and run it again. If a stranger chose the URL, the refusal did its job.",
    "UNSUPPORTED_SECURITY_CAPABILITY": "Give the context a backend that enforces egress, and that "
    "supports its proxy and headers.",
    "BUDGET_EXHAUSTED": "Run it again if the site was slow. If it keeps happening, raise the limit "
    "that the message names, and check that wait_for matches something.",
    "NAVIGATION_FAILED": "Check the URL, and that workers can reach the site. If the message names "
    "the proxy, check the one that the context factory gives. Then run it again.",
    "HTTP_ERROR": "After 429 or 5xx, run it again later. After 401 or 403 the site wants a login "
    "or refuses robots, and after 404 the URL is wrong.",
    "BLOCKED": "The site does not want robots, and its challenge is not evaded. Ask the site for "
    "access, or use its API.",
    "UNSUPPORTED_CONTENT": "Pages, text and documents can be read. To keep another file, ask for "
    'capture=["download"].',
    "ELEMENT_NOT_FOUND": "Try the URL with “Keep the HTML” to see what the page has. Then "
    "correct the selector, or add wait_for if the element comes late.",
    "SCHEMA_MISMATCH": "Try the URL with a screenshot to see what the page shows. Then add or "
    "correct the property's x-selector, make it optional, or add wait_for.",
    "PROVIDER_ERROR": "Look for this operation's id in the worker's log, and run "
    "“manage.py browserops doctor” on its machine. Then run it again.",
    "SESSION_UNKNOWN": "The site may or may not have been visited. A read can be run again. "
    "After an action, look on the site itself before anyone proposes it anew.",
    "CANCELLED": "Run it again if it is still wanted.",
    "APPROVAL_REQUIRED": "Nobody has approved this, or the approval was revoked or ran out. The "
    "actions must be proposed.",
    "LOGIN_REQUIRED": "Check the login's steps, secrets and signed_in in the context factory. "
    "After a failed sign-in it is paused: forget it under Logins to try again at once.",
    "APPROVAL_STALE": "The page is not what was approved. The actions must be proposed anew.",
}
LIMIT_EFFECTS: dict[str, object] = {
    **{reason.value: f"at least one URL was skipped because {reason.label}" for reason in Skip},
    Skip.MAX_PAGES: "the site has further pages, which were skipped",
    Skip.MAX_DEPTH: "the site has deeper pages, which were skipped",
    Limit.MAX_LINKS: "only the first of a page's links were followed",
    Limit.MAX_SKIPPED: "further skipped URLs are not on record",
    Limit.SITEMAP_SIZE: "only the first part of a sitemap was used",
    Limit.SITEMAP_FAILED: _("a sitemap could not be read, so its pages may be missing"),
    Limit.NO_SITEMAP: _("no sitemap was found, so pages that nothing links to may be missing"),
    Limit.LISTING_STOPPED: _("a listing's button was not followed to the end"),
    Limit.SCRIPT_LINKS: _("a page has links whose URLs only a script can work out"),
    Limit.BLANK_PAGE: _("a page stayed blank, so its scripts may have failed to load"),
}

WARNING_ADVICE = {
    "EMPTY_PAGE": "Try it in a browser, with a screenshot. If content comes late, add wait_for.",
    "NOT_SETTLED": "If something is missing, add wait_for with a selector for it.",
    "RESOURCE_REFUSED": "If the page needs that host, change the policy or the proxy as the "
    "message says.",
    "FIELD_MISSING": "Correct the selector, unless this page really lacks the value.",
    "VALUE_MISSING": _("If the page shows the value, give the property an x-selector."),
    "BOT_CHALLENGE": ADVICE["BLOCKED"],
    "SITE_COMPLAINED": "The site may have refused the action. Look on the site itself before "
    "anyone proposes it anew.",
    "DOWNLOAD_DROPPED": 'If the file is needed, ask for capture=["download"].',
    "WRITE_FAILED": "Look on the site: the action may lack that request's effect.",
    "WRITE_BLOCKED": "If the page lacks something, and that request only reads, allow it with the "
    "policy's read_posts. To change something on the site, propose the steps.",
    "NO_EFFECT": "Check the step's selector, unless this page really has nothing more to show.",
    "GUESSED": "Compare what the message names with the site.",
    "PART_NOT_READ": "Open the file to see the part that the message names.",
    "FILE_NOT_STORED": "Free some disk space, or repair the storage.",
    "CAPTURE_INCOMPLETE": "If what the message names is needed, read its URL itself.",
}


def advised_warnings(result: Result | None) -> list[tuple[ResultWarning, str]]:
    """Return each warning of a result with what to do about it."""
    warnings = result.warnings if result else []
    return [(warning, str(WARNING_ADVICE.get(warning.code, ""))) for warning in warnings]


def advice_for(result: Result | None) -> str:
    """Return what to do about a result's error. One code may have several causes."""
    if result is None or result.error is None:
        return ""
    code, message = result.error.code, result.error.message
    if code == "BUDGET_EXHAUSTED" and "wait_for=" in message:
        return f"The wait_for selector matched nothing in time. {_FIND_SELECTOR}"
    if code in ("INVALID_INPUT", "SCHEMA_MISMATCH") and _ABOUT_A_SELECTOR.search(message):
        return f"A selector does not fit this page, so a rerun will not help. {_FIND_SELECTOR}"
    if code == "NOT_AUTHORIZED" and message.startswith("The context has no "):
        return "Correct the name, or have the context factory give it to this actor."
    if code == "NOT_AUTHORIZED" and "crawlable" in message:
        return "In the context factory, give the login the paths that may be crawled: crawlable."
    if code == "LOGIN_REQUIRED" and message.startswith(("The site asks", "The page redirects")):
        return "The page is for those who are signed in. Read it with a login."
    if code == "APPROVAL_REQUIRED" and "changes something" in message:
        return "A read may not change anything, so the step was stopped. Propose the steps."
    if code == "APPROVAL_REQUIRED" and "submit a form" in message:
        return (
            "A read may not submit a form, so nothing was sent. If the form only reads, allow it "
            "with the policy's read_posts. Otherwise propose the steps."
        )
    return ADVICE.get(code, "")
