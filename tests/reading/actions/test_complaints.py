import pytest

from django_browser_ops.reading.actions.complaints import complaints
from django_browser_ops.reading.snapshot import Snapshot


def found(html):
    return complaints(Snapshot.from_html(f"<body>{html}", url="https://shop.test/"))


@pytest.mark.parametrize(
    "html",
    [
        "<div role=alert>{}</div>",
        "<div class='errors'><ul class=errorlist><li>{}</ul><input aria-invalid=true></div>",
        "<p class=errornote>{}</p>",
        "<div class='alert alert-danger'>{}</div>",
        "<input class=is-invalid><div class=invalid-feedback>{}</div>",
        "<ul class=messages><li class=success>Saved<li class=error>{}</ul>",
        "<input aria-invalid=true aria-describedby=why><p id=why>{}</p>",
        "<div role=status>{}</div>",
        "<p class=text-red-600>{}</p>",
        "<main><div class=css-1x2y><svg></svg>{}</div></main>",
    ],
)
def test_a_complaint_is_found_once(html):
    assert found(html.format("That voucher has expired")) == ["That voucher has expired"]


@pytest.mark.parametrize(
    "html",
    [
        "<div role=alert hidden>Wrong code</div>",
        "<div role=alert></div>",
        "<div role=alert class='alert alert-success'>Order 17</div>",
        "<div role=alert><p class=success>Order 17</p></div>",
        "<div role=alert>Your order has been placed</div>",
        "<div role=alert class='alert alert-info'>We ship on Monday</div>",
        "<button class=btn-danger>Delete</button><b class=text-danger>*</b>",
        "<span class=aria-invalid:ring-red>New</span>",
        "<h2 id=common-errors>Common errors</h2>",
        "<p>If your card is declined, we will write to you.</p>",
        "<p>You do not need to print this page.</p>",
        "<p class=text-red-600>Sale: 20% off</p>",
        "<table><tr><td>3 May<td>Payment failed</table>",
        "<p hidden>Payment failed</p>",
        "<p role=alert>Thanks! You will not be charged until it ships.</p>",
        "<p class=message>Didn't get an email? Check your spam.</p>",
        "<p class=text-red-600>Do not share your code.</p>",
    ],
)
def test_other_messages_are_no_complaint(html):
    assert found(html) == []


def test_a_success_that_is_denied_is_a_complaint():
    assert found("<p role=alert>It could not be saved</p>") == ["It could not be saved"]


def test_a_failure_is_a_complaint_though_it_reassures():
    assert found("<p role=alert>Order not placed. You will not be charged.</p>")


def test_bad_news_in_red_is_a_complaint():
    assert found("<p class=text-red-600>A name is required</p>") == ["A name is required"]
