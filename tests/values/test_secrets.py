import hashlib

import pyotp
import pytest

from django_browser_ops import Secret
from django_browser_ops.errors import InvalidInput

KEY = "JBSWY3DPEHPK3PXP"

pytestmark = pytest.mark.filterwarnings("ignore:Loaded a 80-bit")


def codes_of(value):
    return Secret(value, ["https://example.com"], totp=True).codes


@pytest.mark.parametrize(
    "value",
    [
        "jbsw-y3dp ehpk 3pxp",
        f"otpauth://totp/Acme%20Inc:ada?secret={KEY}&issuer=acme.example",
        f"otpauth://totp/Acme: ada #2?issuer=A&B&secret={KEY}&algorithm=sha1&digits=",
        f" OTPAUTH://TOTP/ada?Secret={KEY.lower()}%3D%3D&amp;Algorithm=SHA-1&amp;period=30\n",
        "otpauth://totp/?secret=JBSW%20Y3DP+EHPK 3PXP====&issuer=a&issuer=b&counter=0",
    ],
)
def test_a_key_is_read_as_sites_write_it(value):
    assert codes_of(value).at(10**9) == pyotp.TOTP(KEY).at(10**9)


def test_a_link_sets_the_algorithm_the_digits_and_the_period():
    link = f"otpauth://totp/a?secret={KEY}&amp;algorithm=HmacSHA256&digits=8&period=60"
    wanted = pyotp.TOTP(KEY, digest=hashlib.sha256, digits=8, interval=60)
    assert codes_of(link).at(10**9) == wanted.at(10**9)


@pytest.mark.parametrize(
    "value",
    [
        "not a key!",
        "otpauth://totp/a?issuer=b",
        f"otpauth://hotp/a?secret={KEY}&counter=1",
        f"otpauth://totp/a?secret={KEY}&algorithm=md5",
        f"otpauth://totp/a?secret={KEY}&period=0",
        f"otpauth://totp/a?secret={KEY}&secret=AAAAAAAA",
    ],
)
def test_a_link_that_gives_no_certain_codes_is_refused_without_being_quoted(value):
    with pytest.raises(InvalidInput) as refusal:
        codes_of(value)
    assert KEY not in str(refusal.value)
