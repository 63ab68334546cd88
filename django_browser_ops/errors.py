"""Every failure has a code. A caller's mistake raises; the rest is stored in a ``Result``."""

from typing import ClassVar


class BrowserOpsError(Exception):
    """The base of all errors. ``retryable`` says whether a new operation could fare better."""

    code: ClassVar[str] = "PROVIDER_ERROR"
    retryable: bool = False

    def __init__(self, message: str = "", *, retryable: bool | None = None) -> None:
        super().__init__(message)
        self.message = message
        if retryable is not None:
            self.retryable = retryable


class InvalidInput(BrowserOpsError, ValueError):
    code = "INVALID_INPUT"


class NotAuthorized(BrowserOpsError):
    code = "NOT_AUTHORIZED"


class UnsupportedSecurityCapability(BrowserOpsError):
    code = "UNSUPPORTED_SECURITY_CAPABILITY"


class BudgetExhausted(BrowserOpsError):
    code = "BUDGET_EXHAUSTED"


class NavigationFailed(BrowserOpsError):
    code = "NAVIGATION_FAILED"
    retryable = True


class HttpError(BrowserOpsError):
    code = "HTTP_ERROR"


class UnsupportedContent(BrowserOpsError):
    code = "UNSUPPORTED_CONTENT"


class SchemaMismatch(BrowserOpsError):
    code = "SCHEMA_MISMATCH"


class ProviderError(BrowserOpsError):
    code = "PROVIDER_ERROR"


class SessionUnknown(BrowserOpsError):
    code = "SESSION_UNKNOWN"


class Cancelled(BrowserOpsError):
    code = "CANCELLED"


class ApprovalRequired(BrowserOpsError):
    code = "APPROVAL_REQUIRED"


class ApprovalStale(BrowserOpsError):
    code = "APPROVAL_STALE"


class FencedOut(SessionUnknown):
    """This worker's lease is gone: it may report its session closed, and nothing else."""
