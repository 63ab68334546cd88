"""A form for signing in is told from a page that has one beside its content."""

import pytest

from django_browser_ops.reading.obstacles import is_sign_in_wall
from django_browser_ops.reading.snapshot import Snapshot

FORM = "<form method=post><input name=u><input type=password><button>Go</button></form>"
PROSE = f"<p>{'Oak is dried for a year before it is sawn. ' * 40}</p>"
STOOL = "<h1>Oak stool</h1><p>$20</p>"
EMAIL_FIRST = "<h1>Sign in</h1><form><input type=email><button>Next</button></form>"
LOG_IN = FORM.replace("Go", "Log in")
MARKED = FORM.replace("type=password", "type=password autocomplete=current-password")
HELP = f"<p>{'Hubungi kami di 555-0100. ' * 7}</p>"
SIGN_UP = "<h1>Join</h1><form><input><input type=password><button>Sign up</button></form>"


@pytest.mark.parametrize(
    ("html", "asked", "final", "is_wall"),
    [
        (FORM, "/orders", "/orders", True),
        (f"<h1>Alder Works</h1>{FORM}<footer>{PROSE}</footer>", "/orders", "/orders", True),
        (f"<h1>Anmelden</h1>{FORM}<p>{'Hilfe ' * 60}", "/orders", "/konto", True),
        (f"<h1>Orders</h1><p>Please log in to see them. {'Help ' * 40}{FORM}", "/o", "/o", True),
        (FORM + PROSE, "/orders", "/accounts/login/?next=/orders", True),
        (FORM, "/admin/auth/", "/admin/login/?next=/admin/auth/", True),
        (EMAIL_FIRST, "/orders", "/u/login/identifier", True),
        (EMAIL_FIRST, "/orders", "/orders", True),
        (f"<h1>Alder</h1>{HELP}{LOG_IN}", "/o", "/o", True),
        (f"<h1>Alder</h1>{HELP}<p>Enter your password.</p><div>{LOG_IN}</div>", "/o", "/o", True),
        (f"<h1>Alder</h1><p>Made to last</p><div>{LOG_IN}</div>", "/o", "/o", True),
        (f"<h1>Alder</h1>{HELP}{MARKED}", "/o", "/o", True),
        (f"<h1>Masuk</h1>{HELP}{FORM.replace('Go', 'Masuk')}", "/o", "/o", True),
        (LOG_IN, "/reports/last-login", "/reports/last-login", True),
        (LOG_IN, "/admin/auth/", "/admin/auth/", True),
        (LOG_IN, "/en/auth", "/en/auth", False),
        (f"{STOOL}<div>{LOG_IN}</div>", "/stool", "/stool", False),
        (f"<h1>Hours</h1><p>9 to 5</p><div>{MARKED}</div>", "/hours", "/hours", False),
        (f"<h1>Wi-Fi codes</h1><p>Make one.</p>{FORM}", "/qr", "/qr", False),
        (EMAIL_FIRST.replace("Sign in", "Our letter"), "/letter", "/letter", False),
        (FORM, "/login", "/login", False),
        (FORM, "/wp-login.php", "/wp-login.php", False),
        (FORM, "/users/sign_in", "/sso/start", False),
        (FORM, "/index.php?route=account/login", "/index.php?route=account/login", False),
        (f"<header>{FORM}</header>{STOOL}", "/stool", "/stool", False),
        (f"{STOOL}<div id=sidebar><h2>Log in</h2>{FORM}</div>", "/stool", "/stool", False),
        (f"<div>{FORM}</div>{STOOL}", "/stool", "/stool", False),
        (f"<h1>Oak</h1>{PROSE}<p>Please log in.{FORM}", "/oak", "/oak", False),
        (f"{STOOL}<div hidden>{FORM}</div>", "/stool", "/stool", False),
        (f"<aside>{FORM}</aside><div id=app></div>", "/stool", "/stool", False),
        (SIGN_UP, "/join", "/join", False),
        ("<h1>Authentication</h1><p>Send a key.", "/docs/keys", "/docs/authentication", False),
    ],
)
def test_only_a_form_in_place_of_the_page_is_a_wall(html, asked, final, is_wall):
    page = Snapshot.from_html(html, url=f"https://site.test{final}")
    assert is_sign_in_wall(page, asked=f"https://site.test{asked}") == is_wall
