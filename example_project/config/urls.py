from django.contrib import admin
from django.http import HttpResponse
from django.urls import include, path

ROBOTS = "User-agent: *\nDisallow: /admin/\n"

urlpatterns = [
    path("", include("previews.urls")),
    path("", include("manual.urls")),
    path("", include("django_browser_ops.urls")),
    path("robots.txt", lambda request: HttpResponse(ROBOTS, content_type="text/plain")),
    path("shop/", include("shop.urls")),
    path("admin/", admin.site.urls),
]
