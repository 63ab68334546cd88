"""Django's own admin as somebody else's portal, with an export beside its list of users."""

import csv

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.urls import path


@admin.action(description="Export as CSV")
def export(model_admin, request, users):
    headers = {"Content-Disposition": 'attachment; filename="users.csv"'}
    response = HttpResponse(content_type="text/csv", headers=headers)
    csv.writer(response).writerows(users.order_by("username").values_list("username"))
    return response


portal = admin.AdminSite(name="portal")
portal.register(User, UserAdmin, list_per_page=5, actions=[export])
export_all = portal.admin_view(lambda request: export(None, request, User.objects.all()))
urlpatterns = [path("portal/users.csv", export_all), path("portal/", portal.urls)]
