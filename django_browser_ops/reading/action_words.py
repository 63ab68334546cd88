"""The words with which a link or its URL says that it changes something.

Each pattern is for text from ``words_of``: lower case, with one space between words.
"""

import re
import unicodedata

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")

VERBS = (
    r"delete|del|remove|rm|destroy|erase|purge|wipe|discard|cancel|void|revoke|deactivate|disable"
    r"|terminate|suspend|(?:un)?ban|impersonate|regenerate|unpublish|unlink|unfollow|approve|reject"
    r"|upvote|downvote|toggle"
    r"|löschen|loeschen|entfernen|stornieren|kündigen|kuendigen|deaktivieren"
    r"|supprimer|effacer|retirer|annuler|résilier|resilier|désactiver"
    r"|eliminar|borrar|quitar|cancelar|anular|excluir|apagar|remover"
    r"|elimina|cancella|rimuovi|annulla|verwijder(?:en)?|annuleren|opzeggen"
    r"|radera|ta bort|slett?|poista|usuń|usun|anuluj|smazat|odstranit|sil|iptal et"
    r"|удалить|отменить|видалити|削除(?:する)?|取り消す|删除|刪除|移除|取消|삭제|취소"
)
"""Verbs that are seldom anything but an order."""

WEAK_VERBS = (
    r"archive|trash|restore|publish|activate|enable|accept|decline|confirm|pay|buy|vote|like|follow"
    r"|subscribe|close|reopen|reset|clear|empty|send|resend|duplicate|reorder|renew|leave|refund"
    r"|(?:un)?b?lock|complete|dismiss|default|(?:set|make) \w+"
)
"""Verbs that also name a page, such as an archive."""

PHRASES = (
    r"unsubscribe|opt ?out|add ?to ?(?:my )?(?:cart|basket|bag|wish ?list|compare|favou?rites)"
    r"|(?:cart|basket|wishlist) (?:add|remove|clear|empty)|(?:empty|clear) (?:cart|basket|trash)"
    r"|remove (?:item|from (?:cart|basket|wish ?list))|mark (?:all )?(?:as )?(?:un)?(?:read|paid)"
    r"|(?:set|mark|use) (?:this |it )?as \w+|(?:set|make) (?:this |it )?(?:default|primary)"
    r"|abbestellen|in den warenkorb|(?:se )?d[ée]sabonner|(?:se )?d[ée]sinscrire|ajouter au panier"
    r"|darse de baja|(?:añadir|agregar) al carrito|adicionar ao carrinho|aggiungi al carrello"
    r"|disiscriviti|uitschrijven|in winkelwagen|dodaj do koszyka|отписаться|в корзину"
    r"|配信停止|カートに入れる|退订|加入购物车"
)
"""Orders that are whole without an object."""


def words_of(text: str) -> str:
    """Return the words of a label, or of a name such as ``deleteUser`` or ``add-to-cart``."""
    spaced = _CAMEL.sub(" ", unicodedata.normalize("NFC", text))
    return " ".join(_WORD.findall(spaced.lower()))
