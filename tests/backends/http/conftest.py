from functools import partial

import pytest


@pytest.fixture
def fetch(browse):
    return partial(browse, render="never")
