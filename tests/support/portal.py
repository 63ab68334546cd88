"""A site with a login, whose sessions a test can count and end."""

import secrets
from urllib.parse import parse_qs

import pyotp

from django_browser_ops import Action, Login, Secret
from tests.support.site import Reply

PASSWORD = "correct horse battery"
CODE_KEY = "JBSW Y3DP EHPK 3PXP JBSW Y3DP EHPK 3PXP"
FORM = "<form method=post><input name=user><input name=password type=password><button>Go</button>"
CODE_FORM = "<form method=post action=/code><input name=code><button>Go</button>"


def login_at(origin, *more_steps):
    steps = [
        Action("fill", "[name=user]", ["ada"]),
        Action("fill", "[name=password]", ["{{secret:password}}"]),
        Action("click", "button"),
        *more_steps,
    ]
    return Login(url=f"{origin}/login", steps=steps, signed_in="#me")


def credentials(origin, password=PASSWORD, *more_steps):
    """Return the arguments of a context that can sign in."""
    own = {"password": Secret(password, [origin]), "code": Secret(CODE_KEY, [origin], totp=True)}
    return {"secrets": own, "logins": {"portal": login_at(origin, *more_steps)}}


class Portal:
    def __init__(self, site):
        self.site = site
        self.origin = site.url("")
        self.sessions = set()
        self.attempts = 0
        self.asks_for_code = False
        self.when_lapsed = "/login"
        self.on_attempt = lambda: None
        site.serve("/login", self._login)
        site.serve("/code", self._code)
        self.home = self.page("/", "<h1>Home</h1>")

    def page(self, path, html, **reply):
        """Serve a page to those who are signed in. ``{session}`` in it stands for their cookie."""

        def answer(request):
            session = request.headers.get("Cookie", "").partition("session=")[2].partition(";")[0]
            if session not in self.sessions:
                return Reply(status=302, headers={"Location": self.when_lapsed})
            return Reply("<p id=me>Ada</p>" + html.replace("{session}", session), **reply)

        return self.site.serve(path, answer)

    def new_session(self):
        self.sessions.add(session := secrets.token_hex(16))
        return {"Set-Cookie": f"session={session}; HttpOnly; Path=/"}

    def _login(self, request):
        if request.visit.method == "GET":
            return Reply(FORM)
        self.attempts += 1
        self.on_attempt()
        if parse_qs(request.visit.body.decode()).get("password") != [PASSWORD]:
            return Reply(f"<p role=alert>That password is wrong.</p>{FORM}")
        return Reply(CODE_FORM) if self.asks_for_code else self._let_in()

    def _code(self, request):
        [code] = parse_qs(request.visit.body.decode())["code"]
        is_right = pyotp.TOTP(CODE_KEY.replace(" ", "")).verify(code, valid_window=1)
        return self._let_in() if is_right else Reply(CODE_FORM, status=403)

    def _let_in(self):
        return Reply(status=302, headers={"Location": "/"} | self.new_session())
