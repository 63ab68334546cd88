from django.urls import path
from django.views.generic import TemplateView

from manual import spreadsheet, views

PAGES = {"index": "manual/", "water": "manual/water/", "storage": "manual/storage/"}

app_name = "manual"
urlpatterns = [
    path("search/", views.search, name="search"),
    path("manual/times.ods", spreadsheet.steeping_times, name="times"),
    *(
        path(route, TemplateView.as_view(template_name=f"manual/pages/{name}.html"), name=name)
        for name, route in PAGES.items()
    ),
]
