"""Tells whether a page is signed in, and which URLs and links sign in or out."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_LABEL_CHARS = 60

SIGNS_IN = (
    r"(?:log|sign)[\s_+-]?(?:in|on)|authenticat(?:e|ion)|anmeld(?:en|ung)|einloggen|connexion"
    r"|se[\s_-]connecter|(?:s.)?identifi(?:er|cation)|in(?:iciar|icio[\s_-]de)[\s_-]?ses(?:i[oó]n|s[aã]o)"
    r"|acceder|ingresar|entrar|accedi|inloggen|aanmelden|logga?[\s_-]?inn?|log[\s_-]?ind|kirjaudu"
    r"|zaloguj|logowanie|přihlášení|prihlaseni|giri[sş]|войти|вход|ログイン|로그인|登录|登入"
)
_FOR_SIGNING_IN = re.compile(
    r"(?!(?:last|latest|first|previous|recent|failed|daily|never|no)[\s_-])"  # These name reports.
    rf"(?:\w+[\s_-])?(?:{SIGNS_IN})(?:[\s_-](?:form|page|required|user|password|callback|oidc))?"
    r"|auth|sso|oauth2?|oidc|saml2?|authorize"
)
_LANGUAGE = re.compile(r"[a-z]{2}(?:[_-][a-z]{2})?", re.I)
_ROUTE_KEYS = ("action", "do", "page", "route", "controller", "view", "mode", "title", "r", "p")
_SIGNS_OUT = (
    r"(?:log|sign)[\s_+-]?(?:me[\s_-])?(?:out|off)|(?:end|destroy|close)[\s_-]?session"
    r"|abmeld(?:en|ung)|ausloggen|(?:se )?d[ée]connect?(?:er|xion)|déconnexion|deconnexion"
    r"|cerrar[\s_-]?sesi[oó]n|desconectar|(?:terminar|encerrar)[\s_-]?sess[aã]o|disconnetti"
    r"|uitloggen|afmelden|logga[\s_-]?ut|logg[\s_-]?ut|log[\s_-]?ud|wyloguj|çıkış yap"
    r"|выйти|выход|ログアウト|로그아웃|退出登录|登出"
)
_IN_URL = re.compile(rf"(?<![a-z])(?:{_SIGNS_OUT})(?![a-z])|/sessions?/(?:destroy|delete|end)\b")
_LABEL = re.compile(rf"(?<![a-z])(?:{_SIGNS_OUT})(?![a-z])|^\W*(?:esci|sair|salir)\W*$")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def is_signed_in(page: Snapshot, marker: str) -> bool:
    """Return whether a page has a login's marker. It may be in a closed menu."""
    found = page.select(marker)
    return any(map(tree.is_visible, found)) or (bool(found) and not asks_for_password(page))


def asks_for_password(page: Snapshot) -> bool:
    return bool(password_fields(page))


def password_fields(page: Snapshot) -> list[Element]:
    fields = (each for each in page.root.iter("input") if tree.is_visible(each))
    return [each for each in fields if each.get("type", "").lower() == "password"]


def is_for_signing_in(url: str) -> bool:
    """Return whether a URL is worded as that of a page that signs in."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    if "SAMLRequest" in query or {"client_id", "response_type"} <= query.keys():
        return True
    folders = unquote(f"{parts.path}/{parts.fragment.partition('?')[0]}").split("/")
    folders = [each.partition(";")[0].partition(".")[0] for each in folders if each]
    if folders[-2:] in (["session", "new"], ["sessions", "new"]):
        return True
    # A section such as /admin/auth/ has ordinary pages, unlike /auth or /en/auth.
    is_at_the_top = all(map(_LANGUAGE.fullmatch, folders[:-1]))
    names = [each for each in folders if each != "auth"] + folders[-1:] * is_at_the_top
    names += [re.split("[/:]", query[key])[-1] for key in _ROUTE_KEYS if key in query]
    names += [key for key, value in query.items() if not value]
    names.append((parts.hostname or "").partition(".")[0])
    return any(_FOR_SIGNING_IN.fullmatch(_WORD_START.sub("-", each).lower()) for each in names)


def says_sign_in(link: Element) -> bool:
    """Return whether a link is labelled as the way to sign in."""
    return any(re.search(SIGNS_IN, each.lower()) for each in labels_of(link))


def labels_of(control: Element) -> list[str]:
    """Return the short texts by which a person knows a link or a button."""
    labels = [tree.text_of(control.itertext())]
    labels += [control.get(name, "") for name in ("aria-label", "title")]
    labels += [picture.get("alt", "") for picture in control.iter("img")]
    return [each for each in labels if 0 < len(each) <= MAX_LABEL_CHARS]


def signs_out(url: str) -> bool:
    """Return whether a URL is worded as one that ends the session."""
    parts = urlsplit(url)
    words = _WORD_START.sub("-", unquote(f"{parts.path}?{parts.query}"))
    return bool(_IN_URL.search(words.lower()))


def sign_out_links(page: Snapshot) -> list[str]:
    """Return the URLs of the links whose text, title, id or class says that they sign out."""
    found = []
    for link in page.root.iter("a"):
        labels = [*labels_of(link), link.get("id", ""), link.get("class", "")]
        if any(len(each) <= MAX_LABEL_CHARS and _LABEL.search(each.lower()) for each in labels):
            found.append(web_url(page, link, link.get("href", "").partition("#")[0]))
    return list(filter(None, found))
