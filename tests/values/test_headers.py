import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.headers import parse_headers, secret_values


def test_an_origin_is_read_as_people_write_it():
    headers = {"Shop.test": {"A": " 1 "}, "https://shop.test:443/": {"B": "2"}}
    assert parse_headers(headers) == {"https://shop.test": {"A": "1", "B": "2"}}


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"X-Key": "hunter2"}, "by origin"),
        ({"*.shop.test": {"X-Key": "hunter2"}}, "wildcard|origin"),
        ({"shop.test/api": {"X-Key": "hunter2"}}, "path"),
        ({"shop.test": {"X-Key": "hunter2\r\nHost: b"}}, "line break"),
        ({"shop.test": {"X-Key: hunter2": ""}}, "not valid"),
        ({"shop.test": {"Cookie": "hunter2"}}, "storage_state"),
        ({"shop.test": {"Host": "hunter2"}}, "each request"),
        ({"shop.test": {"X-Key": "hunter2", "x-key": "b"}}, "twice"),
    ],
)
def test_a_refusal_names_the_cause_and_no_value(headers, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        parse_headers(headers)
    assert "hunter2" not in str(raised.value)


def test_a_token_is_a_secret_and_a_preference_is_not():
    own = {"Authorization": "Bearer abcdef123456", "Accept-Language": "de-DE,de;q=0.9,en;q=0.8"}
    assert secret_values({"https://shop.test": own}) == ["Bearer abcdef123456", "abcdef123456"]
