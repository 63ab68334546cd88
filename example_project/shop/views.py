"""The pages arrive empty and are drawn from JSON, so only a browser can read them."""

from dataclasses import asdict

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from shop.catalogue import PRODUCTS, Product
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
        for product in PRODUCTS
    ]
    return JsonResponse({"products": products})


def _find(slug: str) -> Product:
    for product in PRODUCTS:
        if product.slug == slug:
            return product
    raise Http404("The shop has no such product.")
