"""The app's pages in the Django admin. Register these classes yourself on another admin site."""

from django.contrib import admin

from django_browser_ops.admin.operations import OperationAdmin
from django_browser_ops.models import Operation

__all__ = ["OperationAdmin"]

admin.site.register(Operation, OperationAdmin)
