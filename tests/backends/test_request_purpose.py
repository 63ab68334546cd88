import pytest

from django_browser_ops.backends.request_purpose import purpose_of
from django_browser_ops.values.sites import site_of


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("www.shop.co.uk", "api.shop.co.uk:8443", True),
        ("shop.co.uk", "pay.co.uk", False),
        ("a.github.io", "b.github.io", False),
        ("10.0.0.1", "10.1.0.1", False),
        ("[::1]", "[::1]:8000", True),
        ("localhost", "intranet", False),
    ],
)
def test_a_site_is_a_registrable_domain_or_an_address(one, other, same):
    assert (site_of(f"https://{one}/") == site_of(f"https://{other}/")) == same


@pytest.mark.parametrize(
    ("path", "mode", "purpose"),
    [
        ("/graphql", "cors", "work"),
        ("/e", "", "work"),
        ("/e", "no-cors", "unclear"),
        ("/pay", "no-cors", "work"),
        ("/g/collect", "cors", "telemetry"),
        ("/api/12/envelope/", "cors", "telemetry"),
        ("/api/envelopes", "cors", "work"),
        ("/payments/collect", "cors", "work"),
        ("/track", "navigate", "work"),
    ],
)
def test_a_write_does_the_work_unless_something_says_otherwise(path, mode, purpose):
    assert purpose_of(f"https://shop.test{path}", mode=mode, own=True) == purpose


@pytest.mark.parametrize(("own", "purpose"), [(False, "telemetry"), (True, "work")])
def test_only_another_sites_name_marks_a_tracker(own, purpose):
    assert purpose_of("https://analytics.example.com/v1/t", mode="cors", own=own) == purpose
