import pytest

from django_browser_ops.reading.documents.office.number_formats import shown, shown_text

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SHORTENED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234567890123456, "General", "1234567890123456"),
        (0.00001234, "General", "0.00001234"),
        (-2.5, 'General" kg"', "-2.5 kg"),
        (2.675, "0.00", "2.68"),
        (-0.004, "0.00", "0.00"),
        (12.5, ".00", "12.50"),
        (12.5, "0.0#", "12.5"),
        (-1234.5, "[$£-809]#,##0.00", "-£1,234.50"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (-3, "0.0;@", "-3.0"),
        (2_500_000, SHORTENED, "2.5M"),
        (-1234, SHORTENED, "-1234"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (5, "0\\%", "5%"),
        (999_999.9996, "##0.0E+0", "1.0E+6"),
        (0.00123, "0.00E+00", "1.23E-03"),
        (2.75, "# ?/?", "2 3/4"),
        (0.5, "# ?/8", "4/8"),
        (45_352.75, "dddd, mmmm d, yyyy h:mm AM/PM", "Friday, March 1, 2024 6:00 PM"),
        (45_352.999999999, "yyyy-mm-dd hh:mm:ss", "2024-03-02 00:00:00"),
        (0.004, "h:mm", "0:05"),
        (0.004, "mm:ss.0", "05:45.6"),
        (-1.5, "[h]:mm", "-36:00"),
        (45_352, "[$-411]ggge/m/d", "2024-03-01"),
        (0, "d/m/yy", "0"),
        (7, "0" * 300, "7"),
    ],
)
def test_a_number_is_as_its_format_says(value, code, text):
    assert shown(value, code, is_1904=False) == text


@pytest.mark.parametrize(("code", "text"), [('"SKU-"@', "SKU-A7"), (ACCOUNTING, "A7"), ("0", "A7")])
def test_text_has_what_its_format_puts_around_it(code, text):
    assert shown_text("A7", code) == text
