from django.urls import path

from previews import views

app_name = "previews"
urlpatterns = [
    path("", views.home, name="home"),
    path("previews/<int:pk>/", views.detail, name="detail"),
    path("previews/<int:pk>/image", views.image, name="image"),
]
