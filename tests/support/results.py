"""Results with dropped values or warnings, without the model or the page that causes them."""

from dataclasses import replace

from django_browser_ops.backends import FakeBackend
from django_browser_ops.models import StoredResult

DROPPED = [{"pointer": "/stock", "reason": "its quote does not state it"}]


def store_dropped(operation):
    operation.stored_result = StoredResult.of(replace(operation.result, dropped=DROPPED))
    operation.stored_result.save()


def warning_backend(*warnings, **arguments):
    """A backend on whose pages each of these codes and messages is noticed."""

    class Noticing(FakeBackend):
        def read(self, *, session, operation):
            for code, message in warnings:
                operation.warn(code, message)
            return super().read(session=session, operation=operation)

    return Noticing(**arguments)
