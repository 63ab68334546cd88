"""Results with dropped values or warnings, without the model or the page that causes them."""

import json

from django_browser_ops.backends import FakeBackend

DROPPED = [{"pointer": "/stock", "reason": "its quote does not state it"}]


def store_dropped(operation):
    operation.result_json = json.dumps(operation.result.to_dict() | {"dropped": DROPPED})
    type(operation).objects.filter(pk=operation.pk).update(result_json=operation.result_json)


def warning_backend(*warnings, **arguments):
    """A backend on whose pages each of these codes and messages is noticed."""

    class Noticing(FakeBackend):
        def read(self, *, session, operation):
            for code, message in warnings:
                operation.warn(code, message)
            return super().read(session=session, operation=operation)

    return Noticing(**arguments)
