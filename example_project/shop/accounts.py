"""The shop's login. It has a cookie of its own, so a shopper's session is never the admin's."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial, wraps

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject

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


def shopper_in_templates(request: HttpRequest) -> dict[str, object]:
    """A context processor, so that the header of every page names who is logged in."""
    return {"shopper": SimpleLazyObject(partial(shopper_of, request))}


def shopper_required(view: View) -> View:
    """Pass the shopper to the view, or ask for a login."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: str) -> HttpResponse:
        if shopper := shopper_of(request):
            return view(request, shopper, **kwargs)
        return redirect_to_login(request.get_full_path(), "shop:login")

    return guarded
