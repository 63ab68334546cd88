"""The app's pages in the Django admin. Register these classes yourself on another admin site."""

from django.contrib import admin

from django_browser_ops.admin.api_keys import ApiKeyAdmin
from django_browser_ops.admin.approvals import ApprovalAdmin
from django_browser_ops.admin.crawls import CrawlAdmin
from django_browser_ops.admin.deliveries import DeliveryAdmin
from django_browser_ops.admin.logins import LoginAdmin
from django_browser_ops.admin.operations import OperationAdmin
from django_browser_ops.admin.watches import WatchAdmin
from django_browser_ops.models import (
    ApiKey,
    Approval,
    Crawl,
    Delivery,
    Operation,
    StoredLogin,
    Watch,
)

__all__ = [
    "ApiKeyAdmin",
    "ApprovalAdmin",
    "CrawlAdmin",
    "DeliveryAdmin",
    "LoginAdmin",
    "OperationAdmin",
    "WatchAdmin",
]

admin.site.register(ApiKey, ApiKeyAdmin)
admin.site.register(Approval, ApprovalAdmin)
admin.site.register(Crawl, CrawlAdmin)
admin.site.register(Delivery, DeliveryAdmin)
admin.site.register(Operation, OperationAdmin)
admin.site.register(StoredLogin, LoginAdmin)
admin.site.register(Watch, WatchAdmin)
