"""What the host application decides about an operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from django_browser_ops.errors import InvalidInput
from django_browser_ops.scrubbing.session_tokens import tokens_in
from django_browser_ops.scrubbing.tokens import is_opaque
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.headers import HeadersByOrigin, parse_headers, secret_values
from django_browser_ops.values.login import Login, parse_logins
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.proxy import Proxy
from django_browser_ops.values.request import Request
from django_browser_ops.values.secrets import SHORTEST_CREDENTIAL, Secret, parse_secrets
from django_browser_ops.values.urls import parse_url
from django_browser_ops.values.webhook import signing_key

if TYPE_CHECKING:
    from django_browser_ops.reading.extraction import Source
    from django_browser_ops.reading.snapshot import Snapshot


class NamedBackend(Protocol):
    """A ``backends.Backend``, which this layer may not import. The runner checks its class."""

    @property
    def name(self) -> str: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """What the host decides about an operation: its policy, limits and credentials.

    The ``CONTEXT_FACTORY`` builds one in the process that runs the operation, and in one that finds
    a result for ``max_age``, is given a webhook, sends one or shows an admin form. It is never
    stored or queued.

    Attributes:
        actor_id: The actor that the factory was called with.
        run_id: The run that the factory was called with.
        backend: A ``Backend`` instance. By default, the process's shared ``PlaywrightBackend``.
        source_policy: Where the session may connect.
        budget: Limits that lower the operation's own. Its ``max_concurrent`` has no effect.
        consent: The host's record that page content may go to a model. Unless it is true, none
            does.
        model: A Pydantic AI model, or its name, for the fields that extraction leaves open.
        storage_state: Cookies and local storage to start with, as a dict in Playwright's format.
            The tokens among them are scrubbed from results.
        secrets: ``Secret`` values by name, which a ``fill`` step types for ``{{secret:name}}``.
        locale: The browser's locale, such as ``"de-DE"``.
        timezone: The browser's time zone, such as ``"Europe/Berlin"``.
        user_agent: The browser's ``User-Agent``.
        sources: The host's own extraction sources. Each is called with the page's snapshot.
        proxy: The URL of an HTTP or SOCKS5 proxy for every connection that the policy allows, such
            as ``"http://user:password@proxy.example:3128"``.
        headers: Request headers by the one origin that gets them, such as
            ``{"https://example.com": {"Authorization": "Bearer ..."}}``.
        logins: ``Login`` values by name, which a call names as its ``login``.
        webhook_secret: ``whsec_`` and a key in base64, which signs the webhooks of ``notify`` by
            the Standard Webhooks specification. Without it, a webhook is refused.
    """

    actor_id: str
    run_id: str
    backend: NamedBackend | None = None
    source_policy: SourcePolicy = field(default_factory=SourcePolicy)
    budget: Budget | None = None
    consent: object = field(default=None, repr=False)
    model: Any = field(default=None, repr=False)
    storage_state: Mapping[str, Any] | None = field(default=None, repr=False)
    secrets: Mapping[str, Secret] = field(default_factory=dict, repr=False)
    locale: str | None = None
    timezone: str | None = None
    user_agent: str | None = None
    sources: Sequence[Callable[[Snapshot], Source]] = ()
    proxy: str | None = field(default=None, repr=False)
    headers: HeadersByOrigin = field(default_factory=dict, repr=False)
    logins: Mapping[str, Login] = field(default_factory=dict, repr=False)
    webhook_secret: str | None = field(default=None, repr=False)
    upstream: Proxy | None = field(init=False, repr=False, compare=False)
    """``proxy``, parsed."""

    def __post_init__(self) -> None:
        self._expect("source_policy", SourcePolicy, "a SourcePolicy")
        self._expect("sources", list | tuple, "a list of source classes")
        self._expect("budget", Budget | None, "a Budget")
        self._expect("storage_state", Mapping | None, "a dict with cookies and origins")
        for name in ("locale", "timezone", "user_agent"):
            self._expect(name, str | None, "a string")
        self.stored_values()
        if self.webhook_secret:
            signing_key(self.webhook_secret)
        object.__setattr__(self, "secrets", parse_secrets(self.secrets or {}))
        object.__setattr__(self, "logins", parse_logins(self.logins or {}))
        object.__setattr__(self, "headers", parse_headers(self.headers or {}))
        object.__setattr__(
            self, "upstream", None if self.proxy is None else Proxy.parse(self.proxy)
        )

    @property
    def is_signed_in(self) -> bool:
        """Whether a site is given credentials, so that the cookies it sets may be a login's."""
        return bool(self.storage_state or self.secrets or secret_values(self.headers))

    @property
    def has_a_session(self) -> bool:
        """Whether its requests carry credentials from the start, with no step that types them."""
        return bool(self.storage_state or secret_values(self.headers))

    def stored_values(self) -> list[str]:
        """Return the values of the cookies and local storage in ``storage_state``."""
        return values_in(self.storage_state or {})

    def secrets_typed_by(self, request: Request) -> dict[str, Secret]:
        """Return the secrets that a request's actions, or its login's steps, name.

        Args:
            request: What an operation is asked to do.
        """
        login = self.logins.get(request.login or "")
        steps = (*request.actions, *(login.steps if login else ()))
        names = (name for step in steps for name in step.secret_names)
        return {name: self.secrets[name] for name in names if name in self.secrets}

    def values_to_scrub(self, request: Request) -> list[str]:
        """Return the credentials that must not appear in anything stored or logged.

        Args:
            request: What the operation is asked to do. A secret that it does not type counts if it
                looks random, or if the site may have it from earlier and it is not short.
        """
        typed, origin = self.secrets_typed_by(request), parse_url(request.url).origin
        secrets = [
            secret.value
            for name, secret in self.secrets.items()
            if name in typed
            or is_opaque(secret.value)
            or (origin in secret.origins and len(secret.value) >= SHORTEST_CREDENTIAL)
        ]
        of_proxy = self.upstream.values_to_scrub() if self.upstream else []
        tokens = tokens_in(self.storage_state or {})
        return [*tokens, *secrets, *secret_values(self.headers), *of_proxy]

    def _expect(self, name: str, kind: Any, noun: str) -> None:
        if not isinstance(value := getattr(self, name), kind):
            raise InvalidInput(f"context: {name} must be {noun}, not {type(value).__name__}.")


def values_in(state: Mapping[str, Any]) -> list[str]:
    """Return the values of the cookies, local storage and session storage in a state."""
    items = _entries(state, "cookies")
    for origin in _entries(state, "origins"):
        items += _entries(origin, "localStorage") + _entries(origin, "sessionStorage")
    return [str(item.get("value", "")) for item in items]


def _entries(parent: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    entries = parent.get(key, ())
    if not isinstance(entries, list | tuple) or not all(isinstance(e, Mapping) for e in entries):
        raise InvalidInput(f"context: {key} in storage_state must be a list of dicts.")
    return list(entries)
