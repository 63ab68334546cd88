import pytest

from django_browser_ops.reading.extraction.parsing.dates import read_date, read_date_time


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("2024-03-04", "de", "2024-03-04"),
        ("2024-03-04T23:30:00-08:00", "", "2024-03-04"),
        ("03/04/2024", "en-us", "2024-03-04"),
        ("03/04/2024", "en-gb", "2024-04-03"),
        ("3.4.2024 um 10:30", "de-de", "2024-04-03"),
        ("25/12/2024", "", "2024-12-25"),
        ("Last updated on March 4th, 2024", "", "2024-03-04"),
        ("4. März 2024", "de", "2024-03-04"),
        ("March 4, 2024", "de", "2024-03-04"),
        ("4 de marzo de 2024", "es", "2024-03-04"),
        ("2024年3月4日", "ja", "2024-03-04"),
        ("２０２４年３月４日", "ja", "2024-03-04"),
        ("٤ مارس ٢٠٢٤", "ar", "2024-03-04"),
        ("29/02/2567", "th", "2024-02-29"),
        ("4 มีนาคม 2567", "th", "2024-03-04"),
        ("2024-03-04", "th", "2024-03-04"),
        ("۱۴۰۲/۱۲/۱۴", "fa", None),
        ("4 March 2024", "no such tag", "2024-03-04"),
    ],
)
def test_a_date_is_read_in_its_locale(text, locale, day):
    assert read_date(text, locale) == day


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/2024", "03 04 2024", "25/12/24", "March 2024", "March 4", "2024", "yesterday"),
        *("Monday 2024", "Monday March 2024", "today 2024", "2024-02-30", "2024-13-01"),
        *("March 4 - March 8, 2024", "March 2024 10:30"),
    ],
)
def test_a_missing_or_unclear_part_is_not_filled_in(text):
    assert read_date(text, "en") is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-04T10:30:00Z", "2024-03-04T10:30:00+00:00"),
        ("March 4, 2024 at 3:05 pm EST", "2024-03-04T15:05:00-05:00"),
        ("March 4, 2024 3pm", "2024-03-04T15:00:00"),
        ("March 4, 2024", None),
    ],
)
def test_a_time_and_its_zone_come_only_from_the_text(text, moment):
    assert read_date_time(text, "en") == moment
