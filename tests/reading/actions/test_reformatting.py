import pytest

from django_browser_ops.reading.actions.reformatting import is_same_value


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        ("4242424242424242", "4242 4242 4242 4242"),
        ("555-123-4567", "+1 (555) 123 4567"),
        ("123456789", "123.456.789"),
        ("123456", "123 456"),
        ("1225", "12/25"),
        ("sw1a1aa", "SW1A 1AA"),
        (" Ada ", "Ada"),
        ("a\r\nb", "a\nb"),
        ("1", "1.00"),
        ("1000.5", "$1,000.50"),
        ("0.5", "0.50"),
        ("12.5", "12,50"),
    ],
)
def test_a_mask_may_reformat(typed, held):
    assert is_same_value(typed, held)


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        ("0123456789", "01234"),
        ("01234", "1234"),
        ("100", "1.00"),
        ("1.5", "15"),
        ("0.5", "05"),
        ("-5", "5"),
        ("O'Brien", "OBrien"),
        ("Zoë", "Zo"),
        ("a.1@b.test", "a1@b.test"),
        ("x", ""),
        ("", "x"),
    ],
)
def test_a_lost_or_changed_character_is_another_value(typed, held):
    assert not is_same_value(typed, held)


def test_a_calling_code_may_replace_the_leading_zero_of_a_phone_number():
    assert is_same_value("07700900123", "+44 7700 900123")
    assert not is_same_value("07700900123", "+44 7700 90012")
