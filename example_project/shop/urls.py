from django.urls import path

from shop import views

app_name = "shop"
urlpatterns = [
    path("", views.product_list, name="product-list"),
    path("products.json", views.product_data, name="product-data"),
    path("products/<slug:slug>/", views.product_detail, name="product-detail"),
    path("products/<slug:slug>/tin.png", views.product_picture, name="product-picture"),
    path("products/<slug:slug>/order/", views.order_form, name="order-form"),
    path("products/<slug:slug>/checkout/", views.checkout_address, name="checkout"),
    path("products/<slug:slug>/checkout/pay/", views.checkout_payment, name="checkout-payment"),
    path("orders/", views.order_list, name="order-list"),
    path("login/", views.ShopLoginView.as_view(), name="login"),
]
