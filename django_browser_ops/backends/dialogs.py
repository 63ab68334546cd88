"""The words for a dialog that was cancelled, as a session's ``step_failure``."""

MAX_QUOTE_CHARS = 500

UNASKED = 'To accept it, pass dialog="accept" on that step.'
NOT_THE_FIRST = 'dialog="accept" accepts only the first confirm() that its own step opens.'
PROMPT = 'dialog="accept" accepts a confirm(), and never a prompt().'


def cancelled(question: str, advice: str) -> str:
    """Return the failure for a question, which must have been scrubbed, since it is cut."""
    return f'the site asked "{question[:MAX_QUOTE_CHARS]}", which was cancelled. {advice}'
