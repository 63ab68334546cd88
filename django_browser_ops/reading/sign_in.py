"""Tells whether a page is signed in, and which of its links would sign out."""

import re
from urllib.parse import unquote, urlsplit

from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.snapshot import Snapshot, tree

MAX_LABEL_CHARS = 60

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
    fields = (each for each in page.root.iter("input") if tree.is_visible(each))
    return any(each.get("type", "").lower() == "password" for each in fields)


def signs_out(url: str) -> bool:
    """Return whether a URL is worded as one that ends the session."""
    parts = urlsplit(url)
    words = _WORD_START.sub("-", unquote(f"{parts.path}?{parts.query}"))
    return bool(_IN_URL.search(words.lower()))


def sign_out_links(page: Snapshot) -> list[str]:
    """Return the URLs of the links whose text, title, id or class says that they sign out."""
    found = []
    for link in page.root.iter("a"):
        labels = [tree.text_of(link.itertext())]
        labels += [link.get(name, "") for name in ("aria-label", "title", "id", "class")]
        labels += [picture.get("alt", "") for picture in link.iter("img")]
        if any(len(each) <= MAX_LABEL_CHARS and _LABEL.search(each.lower()) for each in labels):
            found.append(web_url(page, link, link.get("href", "").partition("#")[0]))
    return list(filter(None, found))
