import pytest

from django_browser_ops.reading.extraction.parsing.dates import read_date_time
from django_browser_ops.reading.extraction.parsing.durations import read_duration
from django_browser_ops.reading.extraction.parsing.times import read_time


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3:30 PM", "15:30:00"),
        ("Doors open at 7 p.m.", "19:00:00"),
        ("12:05am", "00:05:00"),
        ("15h30", "15:30:00"),
        ("9.15 Uhr", "09:15:00"),
        ("15:30 UTC", "15:30:00+00:00"),
        ("15:30 GMT-5", "15:30:00-05:00"),
        ("15:30:10-05:00", "15:30:10-05:00"),
        ("March 4, 2024 3:30 PM", "15:30:00"),
        *((text, None) for text in ("09:00-17:00", "9-11 AM", "25:00", "13 PM", "7", "下午3:30")),
    ],
)
def test_a_time_is_read_only_when_it_is_clear(text, expected):
    assert read_time(text, "en") == expected


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("1 h 30 min", "en", "PT1H30M"),
        ("Total: 1 hour and 30 minutes", "en", "PT1H30M"),
        ("90 mins", "en", "PT1H30M"),
        ("1h30", "fr", "PT1H30M"),
        ("1,5 Stunden", "de", "PT1H30M"),
        ("1:30:05", "en", "PT1H30M5S"),
        ("P0Y0M0DT90M", "en", "PT1H30M"),
        ("P1M", "en", "P1M"),
        ("2 weeks", "no-such", "P14D"),
        ("5 min read", "en", "PT5M"),
        ("0 s", "en", "PT0S"),
        *(
            (text, "en", None)
            for text in (
                *("90", "3:45", "10-15 min", "10 min to 1 h", "2 months", "2 days ago", "-5 min"),
                *("an hour and 30 minutes", "1 hour and a half", "1/2 hour", "1½ hours", "PT"),
            )
        ),
    ],
)
def test_a_duration_is_read_only_when_it_is_clear(text, locale, expected):
    assert read_duration(text, locale) == expected


@pytest.mark.parametrize(("zone", "offset"), [("IST", ""), ("ET", ""), ("EDT", "-04:00")])
def test_a_zone_with_several_offsets_gives_none(zone, offset):
    assert read_date_time(f"July 4, 2024 3:30 PM {zone}", "en") == f"2024-07-04T15:30:00{offset}"
