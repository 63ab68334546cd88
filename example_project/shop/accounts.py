"""The shop's login. It has a cookie of its own, so a shopper's session is never the admin's."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse

COOKIE = "shop_session"
LIFETIME = timedelta(days=1)

View = Callable[..., HttpResponse]


def new_session(shopper: User) -> str:
    """The value of a cookie that logs this shopper in."""
    return signing.dumps(shopper.pk, salt=COOKIE)


def shopper_of(request: HttpRequest) -> User | None:
    try:
        pk = signing.loads(request.COOKIES.get(COOKIE, ""), salt=COOKIE, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    return User.objects.filter(pk=pk, is_active=True).first()


def shopper_required(view: View) -> View:
    """Pass the shopper to the view, or ask for a login."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: str) -> HttpResponse:
        if shopper := shopper_of(request):
            request.shopper = shopper  # For the page's header.
            return view(request, shopper, **kwargs)
        return redirect_to_login(request.get_full_path(), "shop:login")

    return guarded
