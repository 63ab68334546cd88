from datetime import date
from decimal import Decimal
from uuid import uuid4

import pytest
from pydantic import BaseModel, ValidationError

from django_browser_ops import Result
from django_browser_ops.errors import HttpError, InvalidInput


class Offer(BaseModel, strict=True):
    price: Decimal
    until: date


def result(data):
    return Result(status="ok", operation_id=uuid4(), data=data)


def test_data_is_parsed_even_into_a_strict_model():
    offer = result({"price": 7.1, "until": "2026-05-01"}).parse(Offer)
    assert offer == Offer(price=Decimal("7.1"), until=date(2026, 5, 1))


def test_data_that_does_not_fit_raises_pydantics_error():
    with pytest.raises(ValidationError, match="until"):
        result({"price": 7}).parse(Offer)


def test_a_failed_result_names_its_error():
    with pytest.raises(InvalidInput, match=r"no data.*HTTP_ERROR: Gone"):
        Result.from_error(uuid4(), HttpError("Gone")).parse(Offer)


def test_only_a_model_class_is_taken():
    with pytest.raises(InvalidInput, match="Pydantic model class"):
        result({}).parse(dict)
