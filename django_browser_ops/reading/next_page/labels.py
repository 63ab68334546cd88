"""What a link's label says, in common languages."""

import re
import unicodedata
from enum import Enum, auto

MAX_LABEL_CHARS = 80


class Says(Enum):
    NEXT = auto()
    MORE = auto()  # "Load more", which as often opens a single item.
    ARROW = auto()
    DOUBLE_ARROW = auto()  # The next page or the last, depending on the pager.
    OTHER_PAGE = auto()  # The previous, first or last one.
    OTHER_WORDS = auto()
    NOTHING = auto()


def _plain(text: str) -> str:
    """Return text in lower case and without accents, so that each word needs one spelling."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.category(each).startswith("M"))


def _words(text: str) -> frozenset[str]:
    return frozenset(_plain(text).split())


_NEXT = _words("""
    next older forward weiter nächste nächster nächsten vor vorwärts ältere suivant suivante
    suivants anciens siguiente siguientes antiguas próxima próximo seguinte avançar següent
    successiva successivo successivi avanti prossima volgende oudere nästa äldre neste næste
    seuraava następna następny następne dalej starsze další ďalšia následující következő următoarea
    următor următoare înainte sonraki ileri sljedeća sledeća naslednja επόμενη επόμενο следующая
    следующие далее дальше вперёд наступна далі следваща التالي التالية بعدی بعد הבא अगला berikutnya
    selanjutnya seterusnya tiếp sau ถัดไป หน้าถัดไป หน้าต่อไป 下一页 下一頁 下页 下頁 后页 次 次へ
    次のページ 次のページへ 次ページ 다음 다음페이지
""")
_MORE = _words(
    "more mehr weitere plus más mais altri meer fler więcej ещё 更多 加载更多 もっと見る 더보기"
)
_OTHER_PAGE = _words("""
    previous prev newer back first last end zurück vorherige neuere erste letzte précédent
    précédente première dernière dernier fin anterior primera última último precedente vorige
    laatste föregående sista poprzednia ostatnia назад предыдущая последняя 上一页 首页 尾页 末页
    前へ 最後 最後へ 이전 마지막
""")
_PAGE = _words("""
    page pages seite página pagina sida side sivu strona strana stránka oldal sayfa σελίδα страница
    сторінка الصفحة صفحه עמוד पृष्ठ halaman trang 页 第 ページ 페이지
""")
# Words that may stand beside those above without making the label a title.
_FILLERS = _PAGE | _words("""
    go to the of set view show see load results posts entries articles items products stories news
    topics threads current zur gehe beiträge einträge ergebnisse laden anzeigen aller à la voir
    afficher de plus résultats ir a ver cargar mostrar entradas resultados para carregar vai alla
    articoli naar ga berichten inlägg wpisy на перейти записи показать theo 件 へ
""")
_STATUS = _words("showing loading no von sur di van av из")
_ARROWS = frozenset(">›→⟩〉❯▶►▸⇒➔➜➝⟶˃")
_DOUBLE_ARROWS = frozenset("»≫⟫》⏩")
_BACK_ARROWS = frozenset("<‹←⟨〈❮◀◄◂«≪⟪《|⇥⏭")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d+")
_JAPANESE_COUNT = re.compile(r"次の\d+件")


def says(label: str) -> Says:
    if len(label) > MAX_LABEL_CHARS:
        return Says.OTHER_WORDS
    text = _plain(_JAPANESE_COUNT.sub("次 ", label))
    if words := set(_WORD.findall(text)):
        for meaning, own in (
            (Says.OTHER_PAGE, _OTHER_PAGE),
            (Says.NEXT, _NEXT),
            (Says.MORE, _MORE),
        ):
            if words & own and words - own <= _FILLERS:
                return meaning
        return Says.OTHER_WORDS
    if _NUMBER.search(text):
        return Says.OTHER_WORDS
    if not _BACK_ARROWS.isdisjoint(text):
        return Says.OTHER_PAGE
    arrows = sum((each in _ARROWS) + 2 * (each in _DOUBLE_ARROWS) for each in text)
    return (Says.NOTHING, Says.ARROW, Says.DOUBLE_ARROW)[min(arrows, 2)]


def is_about_paging(text: str) -> bool:
    """Return whether a text is only what a pager says, such as "Page 2 of 5" or "1 2 3 Next"."""
    if len(text) > 2 * MAX_LABEL_CHARS:
        return False
    return set(_WORD.findall(_plain(text))) <= _FILLERS | _NEXT | _MORE | _OTHER_PAGE | _STATUS


def page_number(label: str) -> int | None:
    """Return the number of a label such as "3", "[3]" or "Go to page 3"."""
    if len(label) > MAX_LABEL_CHARS or len(numbers := _NUMBER.findall(label)) != 1:
        return None
    words = set(_WORD.findall(_plain(label)))
    if words - _FILLERS or (words and words.isdisjoint({*_PAGE, "current"})):
        return None
    return int(re.sub(r"\D", "", numbers[0]))
