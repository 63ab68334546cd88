"""What is ignored is noise in any language, and nothing else is."""

import pytest

from django_browser_ops.watching.redirects import is_same_page
from django_browser_ops.watching.text_diffs import markdown_diff

HIDDEN = "[Mail](https://a.example/cdn-cgi/l/email-protection#{})".format


@pytest.mark.parametrize(
    "text",
    [
        "Il y a {} annonces",
        "Há {} horários livres",
        "A {} door sedan",
        "Delivery in {} days",
        "Lieferung in {} Tagen",
        "Apply by {} March",
        "请于3月1{}日前报名",
        "{}日前までにご予約ください",
        "{}일 전까지 취소",
        "[Talk](/programme?session_id=1{})",
        "[Terms](/legal?policy=v{})",
        "[Offer](/offer?expires=2030-05-0{})",
        "[Ticket](/show?id=170000000{})",
    ],
)
def test_a_count_a_deadline_or_an_id_is_a_change(text):
    assert markdown_diff(text.format(2), text.format(4))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("il y a quelques secondes", "il y a environ 2 heures"),
        ("hace un momento", "hace 3 días"),
        ("vor 1 Stunde und 5 Minuten", "vor 2 Tagen"),
        ("59 minuti fa", "un'ora fa"),
        ("только что", "5 минут назад"),
        ("5 minut temu", "2 godziny temu"),
        ("för 5 minuter sedan", "för en timme sedan"),
        ("před 5 minutami", "před 2 hodinami"),
        ("5 menit yang lalu", "2 jam yang lalu"),
        ("刚刚", "3分钟前"),
        ("23時間前", "1日前"),
        ("1h 5m ago", "3 hrs. ago"),
        ("Today at 10:15", "Yesterday at 10:15"),
        ("![Cam](/cam.jpg?1700000001)", "![Cam](/cam.jpg?1700000002)"),
        (HIDDEN("01604163"), HIDDEN("02634260")),
    ],
)
def test_an_age_or_a_key_is_no_change(before, after):
    assert not markdown_diff(before, after)


def test_another_hidden_address_is_a_change():
    assert markdown_diff(HIDDEN("01604163"), HIDDEN("02634261"))


@pytest.mark.parametrize(
    ("asked", "final", "is_same"),
    [
        ("/product.php?id=5", "/product.php?id=9", False),
        ("/index.php?route=product&product_id=5", "/", False),
        ("/product.php?id=5&ref=mail", "/product.php?lang=en&id=5", True),
    ],
)
def test_an_id_in_the_query_names_the_page(asked, final, is_same):
    assert is_same_page(f"https://a.example{asked}", f"https://a.example{final}") == is_same
