import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.selectors import check_selector


@pytest.mark.parametrize("css", ["li:not(.a, .b)", ".a:last-of-type", "#pay >> :root > body"])
def test_a_usable_selector_is_returned_trimmed(css):
    assert check_selector("only", f" {css} ") == css


def test_only_a_relative_selector_may_start_with_a_combinator():
    assert check_selector("x-selector", "+ tr", relative=True) == "+ tr"
    with pytest.raises(InvalidInput, match="only cannot be used: it starts with '\\+'"):
        check_selector("only", "+ tr")


@pytest.mark.parametrize(
    ("css", "cause"),
    [
        ("a[", "Expected"),
        ("a:is(b", "Expected"),
        ("a:is()", "Expected selector"),
        ("a:not(> b)", "Expected selector"),
        ("a >> ", "Expected selector"),
        ("a:not(:scope)", "only at the start"),
        ("a:is(b::before)", "Pseudo-elements"),
        ("a:is(:shiny)", ":shiny is unknown"),
        ("a:is(svg|b)", "namespace"),
        ("a:nth-child(first)", "Invalid series"),
        pytest.param(".a" * 900, "too many parts", id="long"),
        pytest.param(":not(" * 300 + "a" + ")" * 300, "too many parts", id="deep"),
        pytest.param(":nth-child(2n of " * 40 + "a" + ")" * 40, "too many parts", id="doubling"),
    ],
)
def test_an_unusable_selector_is_refused_with_its_cause(css, cause):
    with pytest.raises(InvalidInput, match=f"only cannot be used: .*{cause}"):
        check_selector("only", css)
