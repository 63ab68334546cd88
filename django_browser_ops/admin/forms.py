"""The forms with which an operator starts an operation or a crawl."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from django import forms
from django.utils.translation import gettext_lazy as _

from django_browser_ops.errors import InvalidInput
from django_browser_ops.schemas.parsing import MAX_CHARACTERS, parse_schema
from django_browser_ops.values.action import Action, parse_read_steps
from django_browser_ops.values.arguments import MAX_SCROLL, parse_selector, parse_selectors
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.crawl_plan import MAX_PAGES, CrawlPlan
from django_browser_ops.values.urls import MAX_URL_LENGTH, complete_url, parse_url
from django_browser_ops.values.written_steps import parse_step

_CAPTURES = ("screenshot", "html", "responses", "download")


@contextmanager
def as_field_error() -> Iterator[None]:
    """Show an ``InvalidInput`` beside the field that is being cleaned."""
    try:
        yield
    except InvalidInput as error:
        raise forms.ValidationError(error.message) from None


class PageForm(forms.Form):
    """A URL, and what to read there."""

    url = forms.CharField(
        label="URL",
        max_length=MAX_URL_LENGTH,
        widget=forms.TextInput({"class": "vURLField", "autofocus": True}),
        help_text="https:// may be left out.",
    )
    main = forms.BooleanField(label="Only the main content", required=False)
    only = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text="CSS selectors of the parts to read: main, #prices",
    )
    without = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text="CSS selectors of parts to leave out: nav, .comments",
    )
    wait_for = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text="A CSS selector that must match before the page is read: #results",
    )
    scroll = forms.IntegerField(
        required=False, min_value=0, max_value=MAX_SCROLL, help_text="Screens, for a lazy list."
    )
    steps = forms.CharField(
        required=False,
        widget=forms.Textarea({"class": "vLargeTextField", "rows": 2}),
        help_text="To do before reading, one on each line: click .more repeat=5",
    )
    login = forms.CharField(
        required=False, help_text="The name of a login that the context gives your own actor."
    )
    token = forms.CharField(required=False, initial=uuid4, widget=forms.HiddenInput)
    browser = forms.ChoiceField(
        initial="browser",
        label="Use a browser",
        required=False,
        choices=[("browser", "Always"), ("auto", "If the page needs one"), ("never", "Never")],
        help_text="Plain HTML is faster, but runs no scripts.",
    )
    schema = forms.CharField(
        required=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"class": "vLargeTextField", "rows": 6}),
        help_text='To extract data, a JSON Schema: {"properties": {"price": {"type": "number"}}}',
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["schema"] = self.fields.pop("schema")  # The largest field goes last.

    def clean_url(self) -> str:
        with as_field_error():
            return parse_url(complete_url(self.cleaned_data["url"]), field="This").href

    def clean_only(self) -> tuple[str, ...]:
        return self._selectors("only")

    def clean_without(self) -> tuple[str, ...]:
        return self._selectors("without")

    def clean_wait_for(self) -> str | None:
        with as_field_error():
            selector = self.cleaned_data["wait_for"]
            return parse_selector("This", selector) if selector else None

    def clean_steps(self) -> tuple[Action, ...]:
        lines = filter(str.strip, self.cleaned_data["steps"].splitlines())
        with as_field_error():
            return parse_read_steps(list(map(parse_step, lines)))

    def key_for(self, arguments: dict[str, Any]) -> str | None:
        """Return an idempotency key, so that sending the same form twice starts its work once."""
        token = self.cleaned_data["token"]
        return f"form:{digest_of(ascii([token, arguments]))}" if token else None

    def _selectors(self, name: str) -> tuple[str, ...]:
        with as_field_error():
            return parse_selectors("This", self.cleaned_data[name] or None)

    def clean_schema(self) -> dict[str, Any] | None:
        schema = self.cleaned_data["schema"]
        try:
            return parse_schema(json.loads(schema)) if schema else None
        except InvalidInput as error:
            raise forms.ValidationError(f"The {error.message}") from None
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None

    def arguments(self) -> dict[str, Any]:
        """Return the cleaned data as arguments of the public call."""
        data = self.cleaned_data
        return {
            "kind": "inspect" if data["schema"] is None else "extract",
            "url": data["url"],
            "schema": data["schema"],
            "content": "main" if data["main"] else "page",
            "render": data["browser"] or "browser",
            "only": data["only"],
            "without": data["without"],
            "wait_for": data["wait_for"],
            "scroll": data["scroll"] or 0,
            "steps": data["steps"],
            "login": data["login"] or None,
        }


class TryForm(PageForm):
    """The form of "Try a URL"."""

    screenshot = forms.BooleanField(
        label="Take a screenshot", required=False, initial=True, help_text="It needs a browser."
    )
    html = forms.BooleanField(label="Keep the HTML", required=False)
    responses = forms.BooleanField(label="Keep JSON responses", required=False)
    download = forms.BooleanField(label="Keep downloads", required=False)

    def arguments(self) -> dict[str, Any]:
        captures = [kind for kind in _CAPTURES if self.cleaned_data[kind]]
        return super().arguments() | {"capture": captures}


class CrawlForm(PageForm):
    """The form of "Crawl a site". It has no way to ignore robots.txt or to hurry."""

    field_order = ["url", "follow", "max_pages", "include", "exclude", "sitemap"]

    follow = forms.ChoiceField(
        choices=[
            ("site", _("Links under this folder")),
            ("host", _("Links on the whole host")),
            ("domain", _("Links on the host and its subdomains")),
            ("next", _("The listing's next pages")),
        ]
    )
    max_pages = forms.IntegerField(
        label="Most pages", min_value=1, max_value=MAX_PAGES, initial=CrawlPlan().max_pages
    )
    include = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text=_("The only paths to follow, also outside the folder: /blog/* /posts/*"),
    )
    exclude = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text="Paths not to follow, with spaces between them: /archive/* *.pdf",
    )
    sitemap = forms.BooleanField(label="Also read the pages in the sitemaps", required=False)

    def arguments(self) -> dict[str, Any]:
        data = self.cleaned_data
        plan = {name: data[name] for name in ("follow", "max_pages", "sitemap")}
        globs = {name: data[name].split() for name in ("include", "exclude")}
        return super().arguments() | plan | globs
