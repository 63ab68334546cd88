"""How to sign in to a site, as the host describes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django_browser_ops.errors import InvalidInput
from django_browser_ops.selectors import check_selector
from django_browser_ops.values.action import Action, parse_actions
from django_browser_ops.values.arguments import parse_login_name
from django_browser_ops.values.crawl_plan import parse_globs
from django_browser_ops.values.urls import parse_url


@dataclass(frozen=True, slots=True, kw_only=True)
class Login:
    """A way to sign in, kept under a name in ``Context.logins``. It needs no approval.

    Attributes:
        url: The page with the form.
        steps: The actions that sign in. They may span pages, and type the context's secrets.
        signed_in: A CSS selector for something that every page has while signed in, and none
            otherwise, such as the account's menu.
        crawlable: Globs for the paths to which a crawl with this login may follow links, such as
            ``["/docs/*"]``. Without them, such a crawl needs ``include``.
    """

    url: str
    steps: Sequence[Action]
    signed_in: str
    crawlable: Sequence[str] = ()

    def __post_init__(self) -> None:
        steps = parse_actions(self.steps, name="login: steps")
        if any(step.method == "upload" or step.repeat > 1 for step in steps):
            raise InvalidInput("login: a step can neither upload nor repeat.")
        if any(step.pays for step in steps):
            raise InvalidInput("login: nobody approves its steps, so none of them pays.")
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "url", parse_url(self.url, field="login: url").href)
        object.__setattr__(self, "signed_in", check_selector("login: signed_in", self.signed_in))
        object.__setattr__(self, "crawlable", parse_globs("login: crawlable", self.crawlable))

    @property
    def secret_names(self) -> list[str]:
        """The names of the secrets that its steps type."""
        return [name for step in self.steps for name in step.secret_names]

    def is_at(self, url: str) -> bool:
        """Return whether a URL is that of the form, whatever its query.

        Args:
            url: Where a page is, or where it redirects to.
        """
        return urlsplit(url)[:3] == urlsplit(self.url)[:3]


def parse_logins(values: Any) -> dict[str, Login]:
    if not isinstance(values, Mapping) or not all(isinstance(v, Login) for v in values.values()):
        raise InvalidInput("context: logins must be a dict of Login values by name.")
    return {parse_login_name(name, name="context: a login's name"): v for name, v in values.items()}
