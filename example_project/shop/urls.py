from django.urls import path

from shop import views

app_name = "shop"
urlpatterns = [
    path("", views.product_list, name="product-list"),
    path("products.json", views.product_data, name="product-data"),
    path("products/<slug:slug>/", views.product_detail, name="product-detail"),
    path("products/<slug:slug>/tin.png", views.product_picture, name="product-picture"),
]
