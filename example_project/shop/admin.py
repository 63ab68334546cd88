from django.contrib import admin

from shop.models import Offer

admin.site.register(Offer, list_display=["slug", "price"], list_editable=["price"])
