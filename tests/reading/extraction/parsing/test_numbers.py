import pytest

from django_browser_ops.reading.extraction.parsing.numbers import read_integer, read_number


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("$7.50", "", 7.5),
        ("7,50 €", "en", 7.5),
        ("1.299,00 €", "", 1299.0),
        ("1 299,5 kr", "", 1299.5),
        ("CHF 1’299.50", "de-ch", 1299.5),
        ("₹1,23,456", "", 123456),
        ("Rs.499", "", 499),
        ("$.99", "", 0.99),
        ("12,- €", "de", 12),
        ("0.125", "de", 0.125),
        ("1.234.567", "en", 1234567),
        ("1,234", "en-us", 1234),
        ("1,234", "de", 1.234),
        ("1.234", "en", 1.234),
        ("1.234", "pt-br", 1234),
        ("1,234", "es-mx", 1234),
        ("$1,234", "", 1234),
        ("−3.5 °C", "", -3.5),
        ("-$5", "", -5),
        ("$-5", "", -5),
        ("EUR -5", "", -5),
        ("Change: -5%", "", -5),
        ("Price - $5", "", 5),
        ("XL-5", "", 5),
        ("(12)", "", 12),
        ("1.5e3", "", 1500),
        ("١٢٫٥", "ar", 12.5),
        ("$7.50 (incl. 20% VAT)", "", 7.5),
        ("－５", "ja", -5),
        ("\u20115", "", -5),
        ("68,000,000[2][13]", "", 68000000),
        ("[2]", "", 2),
        ("3 for $5", "", 5),
        ("1 mile", "", 1),
        ("12 500 mil", "sv-se", 12_500),
        ("$19.99 Mila dress", "", 19.99),
        ("$6.50 mille-feuille", "", 6.5),
        ("$129 RB 2132", "", 129),
        ("16 Billardkugeln", "", 16),
        ("500 milliamps", "", 500),
        ("9007199254740993", "", 9007199254740993),
    ],
)
def test_a_number_is_read_in_its_notation(text, locale, number):
    assert read_number(text, locale) == number


@pytest.mark.parametrize(
    "text",
    [
        *("Free", "1,234", "1.234", "$10 $7.50", "$10 - 20", "10 to 20 €", "$7 99", "1.2k"),
        *("3 million", "1½", "1.2.3", "12.03.2024", "($5.00)", "4.5 out of 5", "9" * 31),
        *("Rated 4.5 by 12 Readers", "(5,00 €)", "12 Reviews, 3 new"),
        *("1万2800円", "3만 5000원", "5 тыс.", "₹2 crores"),
        *("2 mil", "$3 millones", "R$ 2 milhões", "2 miljoen", "5 mila", "1,2 mln zł", "5 tys. zł"),
        *("2 Milliarden", "3 milioni", "Rp 15 juta", "2 triệu", "7 миллионов", "4 milyon"),
    ],
)
def test_an_unclear_number_is_not_guessed(text):
    assert read_number(text, "") is None


def test_an_integer_is_never_rounded():
    assert read_integer("In stock (22 available)", "") == 22
    assert read_integer("3.00", "") == 3
    assert read_integer("3.5", "") is None


@pytest.mark.parametrize("locale", ["", "en", "de", "fr", "ja"])
def test_a_plain_number_means_the_same_in_every_language(locale):
    texts = ["0", "007", "$1234", "€12.5", "£0.99"]
    assert [read_number(text, locale) for text in texts] == [0, 7, 1234, 12.5, 0.99]
