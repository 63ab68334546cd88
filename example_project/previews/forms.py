from uuid import UUID, uuid4, uuid5

from django import forms
from django_browser_ops.values.urls import complete_url


class LinkForm(forms.Form):
    # Not a URLField, which refuses some spellings that a browser takes. enqueue() is the judge.
    url = forms.CharField(label="Link", max_length=2000)
    token = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)

    def clean_url(self) -> str:
        return complete_url(self.cleaned_data["url"])

    def key(self) -> UUID:
        """Return a key that a double click repeats, and another link in the same form does not."""
        return uuid5(self.cleaned_data["token"] or uuid4(), self.cleaned_data["url"])
