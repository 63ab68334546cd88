from django import forms
from django.conf import settings
from django.utils.crypto import constant_time_compare

from shop.models import Order


class OrderForm(forms.ModelForm):
    gift_card = forms.CharField(
        max_length=100, help_text="Its code is SHOP_GIFT_CARD in the settings."
    )

    class Meta:
        model = Order
        fields = ["size", "note"]

    def clean_gift_card(self) -> str:
        code: str = self.cleaned_data["gift_card"]
        if not constant_time_compare(code, settings.SHOP_GIFT_CARD):
            raise forms.ValidationError("The shop knows no gift card with this code.")
        return code
