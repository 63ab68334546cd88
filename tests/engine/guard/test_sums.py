from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from django_browser_ops.engine.guard.lines import plain
from django_browser_ops.engine.guard.sums import sums_in

HOMES = {
    "en_US": "USD",
    "en_IN": "INR",
    "de_DE": "EUR",
    "de_CH": "CHF",
    "fr_FR": "EUR",
    "sv_SE": "SEK",
    "pl_PL": "PLN",
    "pt_BR": "BRL",
    "ru_RU": "RUB",
    "tr_TR": "TRY",
}


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("400 dollars", "400", "USD"),
        ("Qty 1 $20.00", "20", "USD"),
        ("USD $24.00", "24", "USD"),
        ("AU $20", "20", "AUD"),
        ("1.020 €", "1020", "EUR"),
        ("CHF 1’020.50", "1020.50", "CHF"),
        ("Rs. 1,20,000", "120000", "INR"),
        ("4000:-", "4000", "SEK"),
        ("٤٠٠ ر.س", "400", "SAR"),
        ("４０，０００円", "40000", "JPY"),
        ("KWD 1.250", "1.25", "KWD"),
        ("Total - $40", "40", "USD"),
        ("Tip ($) 500", "500", "USD"),
    ],
)
def test_a_sum_is_read_with_its_currency(text, amount, currency):
    [found] = sums_in(plain(text))
    assert found.money.amount == Decimal(amount)
    assert currency in found.money.currencies


@pytest.mark.parametrize("text", ["Page: 142ms", "TOP 10", "28.03.2030", "5 PENS"])
def test_a_number_without_a_sign_is_no_sum(text):
    assert sums_in(text) == []


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(list(HOMES)), st.decimals(0, 10**9, places=2))
def test_any_sum_is_read_as_its_country_writes_it(locale, amount):
    [found] = sums_in(plain(format_currency(amount, HOMES[locale], locale=locale)))
    assert found.money.amount == amount
    assert HOMES[locale] in found.money.currencies
