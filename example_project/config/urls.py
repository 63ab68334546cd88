from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("previews.urls")),
    path("shop/", include("shop.urls")),
    path("admin/", admin.site.urls),
]
