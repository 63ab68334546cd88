"""Keeps the shop's secrets off Django's debug page, which this project shows to any visitor."""

import re

from django.http import HttpRequest
from django.views.debug import SafeExceptionReporterFilter


class HidingFilter(SafeExceptionReporterFilter):
    hidden_settings = re.compile(
        f"{SafeExceptionReporterFilter.hidden_settings.pattern}|GIFT_CARD|REDIS_URL|^URL$",
        re.IGNORECASE,
    )

    def is_active(self, request: HttpRequest | None) -> bool:
        """Honour the decorators for sensitive variables and parameters while debugging too."""
        return True
