import inspect
import re
from typing import get_args

import pytest

import django_browser_ops


@pytest.mark.parametrize("name", django_browser_ops.api.__all__)
def test_help_explains_every_argument(name):
    call = getattr(django_browser_ops, name)
    names, text = inspect.signature(call).parameters, inspect.getdoc(call)
    if "arguments" in names:
        [arguments] = get_args(names["arguments"].annotation)
        names = arguments.__annotations__
    for other in re.findall(r"further arguments of ``(\w+)``", text):
        text += inspect.getdoc(getattr(django_browser_ops, other))
    assert [each for each in names if f"    {each}: " not in text] == []
