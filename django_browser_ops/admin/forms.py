"""The form of the admin's "Try a URL" page."""

import json
from typing import Any

from django import forms

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.arguments import parse_selectors
from django_browser_ops.values.request import Request
from django_browser_ops.values.schema import MAX_CHARACTERS, parse_schema
from django_browser_ops.values.urls import MAX_URL_LENGTH, complete_url, parse_url


class TryForm(forms.Form):
    """A URL and a few options, from which an operator enqueues an operation."""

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
    browser = forms.ChoiceField(
        label="Use a browser",
        required=False,
        choices=[("browser", "Always"), ("auto", "If the page needs one"), ("never", "Never")],
        help_text="Plain HTML is faster, but runs no scripts. A screenshot needs a browser.",
    )
    screenshot = forms.BooleanField(label="Take a screenshot", required=False, initial=True)
    html = forms.BooleanField(label="Keep the HTML", required=False)
    responses = forms.BooleanField(label="Keep JSON responses", required=False)
    schema = forms.CharField(
        required=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"class": "vLargeTextField", "rows": 6}),
        help_text='To extract data, a JSON Schema: {"properties": {"price": {"type": "number"}}}',
    )

    def clean_url(self) -> str:
        try:
            return parse_url(complete_url(self.cleaned_data["url"]), field="This").href
        except InvalidInput as error:
            raise forms.ValidationError(error.message) from None

    def clean_only(self) -> tuple[str, ...]:
        return self._selectors("only")

    def clean_without(self) -> tuple[str, ...]:
        return self._selectors("without")

    def _selectors(self, name: str) -> tuple[str, ...]:
        try:
            return parse_selectors("This", self.cleaned_data[name] or None)
        except InvalidInput as error:
            raise forms.ValidationError(error.message) from None

    def clean_schema(self) -> dict[str, Any] | None:
        schema = self.cleaned_data["schema"]
        try:
            return parse_schema(json.loads(schema)) if schema else None
        except InvalidInput as error:
            raise forms.ValidationError(f"The {error.message}") from None
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None

    def clean(self) -> None:
        if not self.errors:
            try:
                Request.parse(**self.arguments())
            except InvalidInput as error:
                raise forms.ValidationError(error.message) from None

    def arguments(self) -> dict[str, Any]:
        """Return the cleaned data as arguments of ``enqueue``."""
        data = self.cleaned_data
        return {
            "kind": "inspect" if data["schema"] is None else "extract",
            "url": data["url"],
            "schema": data["schema"],
            "content": "main" if data["main"] else "page",
            "render": data["browser"] or "browser",
            "only": data["only"],
            "without": data["without"],
            "capture": [kind for kind in ("screenshot", "html", "responses") if data[kind]],
        }
