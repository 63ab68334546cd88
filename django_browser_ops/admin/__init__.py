"""The app's pages in the Django admin. Register these classes yourself on another admin site."""

from django.contrib import admin

from django_browser_ops.admin.approvals import ApprovalAdmin
from django_browser_ops.admin.operations import OperationAdmin
from django_browser_ops.models import Approval, Operation

__all__ = ["ApprovalAdmin", "OperationAdmin"]

admin.site.register(Approval, ApprovalAdmin)
admin.site.register(Operation, OperationAdmin)
