import json
from importlib.resources import files

import babel
import pytest

from django_browser_ops.reading.notation import cldr
from django_browser_ops.reading.notation.currencies import currency_in, has_three_decimals


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        *(("5 zł", "PLN"), ("₡500", "CRC"), ("GH₵ 20", "GHS"), ("12 ευρώ", "EUR")),
        *(("TZS 900", "TZS"), ("5 F CFA", "XOF"), ("99 TRY", "TRY"), ("usd", "USD")),
        *(("£5", "GBP"), ("C$5", "CAD"), ("5 лв.", "BGN"), ("$5 CAD", "CAD")),
    ],
)
def test_a_sign_gives_its_currency(text, currency):
    assert currency_in(text) == currency


@pytest.mark.parametrize("sign", ["$", "¥", "kr", "Rs", "SR"])
def test_a_shared_sign_is_not_given_to_one_currency(sign):
    assert currency_in(f"{sign} 5") == sign


@pytest.mark.parametrize(
    "text", ["TOP 10", "ALL 12", "AMD 5600", "5 KGS", "2 L", "Le 5 mai", "5 PENS", "FORM 5"]
)
def test_a_word_is_not_a_sign(text):
    assert currency_in(text) is None


def test_only_some_dinars_have_three_decimals():
    assert has_three_decimals("1.250 KWD")
    assert has_three_decimals("1.250 د.ك")
    assert not has_three_decimals("25.000 IQD")
    assert not has_three_decimals("$1.250")


def test_the_stored_table_is_what_babel_gives():
    stored = json.loads(files(cldr.__package__).joinpath("currencies.json").read_bytes())
    if stored["babel"] != babel.__version__:
        pytest.skip("The table was written from another release of Babel.")
    assert stored == cldr.currency_table()
