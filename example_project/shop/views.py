"""The pages arrive empty and are drawn from JSON, so only a browser can read them."""

from dataclasses import asdict

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from shop.catalogue import PRODUCTS


def product_list(request: HttpRequest) -> HttpResponse:
    return render(request, "shop/product_list.html")


def product_detail(request: HttpRequest, slug: str) -> HttpResponse:
    if not any(product.slug == slug for product in PRODUCTS):
        raise Http404("The shop has no such product.")
    return render(request, "shop/product_detail.html", {"slug": slug})


def product_data(request: HttpRequest) -> JsonResponse:
    products = [
        asdict(product) | {"url": reverse("shop:product-detail", args=[product.slug])}
        for product in PRODUCTS
    ]
    return JsonResponse({"products": products})
