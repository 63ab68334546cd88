"""The product pages arrive empty and are drawn from JSON, so only a browser can read them."""

from dataclasses import asdict, replace

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from shop import accounts
from shop.catalogue import PRODUCTS, Product
from shop.forms import OrderForm
from shop.models import Offer, Order
from shop.pictures import tin_png


def product_list(request: HttpRequest) -> HttpResponse:
    return render(request, "shop/product_list.html")


def product_detail(request: HttpRequest, slug: str) -> HttpResponse:
    picture_url = request.build_absolute_uri(reverse("shop:product-picture", args=[slug]))
    context = {"product": _find(slug), "picture_url": picture_url}
    return render(request, "shop/product_detail.html", context)


def product_picture(request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(tin_png(_find(slug).colour), content_type="image/png")


def product_data(request: HttpRequest) -> JsonResponse:
    products = [
        asdict(product) | {"url": reverse("shop:product-detail", args=[product.slug])}
        for product in _products()
    ]
    return JsonResponse({"products": products})


class ShopLoginView(LoginView):
    template_name = "shop/login.html"
    next_page = "shop:order-list"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = redirect(self.get_success_url())
        response.set_cookie(
            accounts.COOKIE,
            accounts.new_session(form.get_user()),
            path=reverse("shop:product-list"),
            httponly=True,
            samesite="Lax",
        )
        return response


@accounts.shopper_required
def order_form(request: HttpRequest, shopper: User, slug: str) -> HttpResponse:
    product = _find(slug)
    if not product.stock:
        raise Http404("This tea is sold out.")
    order = Order(shopper=shopper, tea=product.name, total=product.price)
    form = OrderForm(request.POST or None, instance=order, label_suffix="")
    if form.is_valid():
        form.save()
        return redirect("shop:order-list")
    return render(request, "shop/order_form.html", {"product": product, "form": form})


@accounts.shopper_required
def order_list(request: HttpRequest, shopper: User) -> HttpResponse:
    orders = Order.objects.filter(shopper=shopper).order_by("-pk")
    return render(request, "shop/order_list.html", {"shopper": shopper, "orders": orders})


def _products() -> list[Product]:
    offers = dict(Offer.objects.values_list("slug", "price"))
    return [replace(each, price=offers.get(each.slug, each.price)) for each in PRODUCTS]


def _find(slug: str) -> Product:
    for product in _products():
        if product.slug == slug:
            return product
    raise Http404("The shop has no such product.")
