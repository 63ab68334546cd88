from django import forms
from django_browser_ops.values.urls import complete_url


class LinkForm(forms.Form):
    # Not a URLField, which refuses some spellings that a browser takes. enqueue() is the judge.
    url = forms.CharField(label="Link", max_length=2000)

    def clean_url(self) -> str:
        return complete_url(self.cleaned_data["url"])
