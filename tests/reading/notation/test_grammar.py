import re

import pytest

from django_browser_ops.reading.notation.grammar import MONEY, decimal_mark


@pytest.mark.parametrize("money", ["$5", "-€1.299,00", "1 299 Kč", "CHF 1’299.50", "Rs. 499"])
def test_a_sum_is_matched_whole(money):
    assert re.findall(MONEY, f"Pay {money} today") == [money]


def test_a_sign_that_touches_a_word_is_none():
    assert re.findall(MONEY, "TotalUSD 5") == []


@pytest.mark.parametrize(
    ("locale", "mark"),
    [
        *(("de", ","), ("de-ch", "."), ("de-us", ","), ("es-419", "."), ("zh-hant-tw", ".")),
        *(("no", ","), ("tl", "."), ("iw", "."), ("sw-ke", "."), ("mn", ".")),
        *(("", None), ("xx", None), ("und", None), ("root", None), ("../en", None)),
    ],
)
def test_a_language_has_its_decimal_mark(locale, mark):
    assert decimal_mark(locale) == mark
