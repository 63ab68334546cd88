import inspect

import pytest

import django_browser_ops
from django_browser_ops.api.operations import Arguments


@pytest.mark.parametrize("name", django_browser_ops.api.__all__)
def test_help_explains_every_argument(name):
    call = getattr(django_browser_ops, name)
    parameters = set(inspect.signature(call).parameters)
    names = Arguments.__annotations__ if parameters == {"arguments"} else parameters
    assert [each for each in names if f"    {each}: " not in inspect.getdoc(call)] == []
