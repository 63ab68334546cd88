"""Ages such as "3 minutes ago", which change while the page does not.

Each unit is spelled out, since "il y a 3 annonces" and "a 4 door sedan" are no ages.
"""

import re

_COUNT = (
    r"(?:\d{1,4}\+? ?|(?:an?|one|a few|several|eine[rm]|wenigen|une?|un[oa]s?|uma?|quelques|een"
    r"|en|ett) |un')"
)
_ABOUT = (
    r"(?:(?:about|over|almost|less than|etwa|ca\.|environ|plus d[e']|moins d[e']|cerca de|más de"
    r"|menos de|circa|ongeveer) ?)?"
)
_UNITS = (
    r"[smhdwy]|(?:sec|second|min|minute|hr|hour|day|wk|week|mo|month|yr|year)s?",
    r"sek|sekunden?|minuten|std|stunden?|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?",
    r"j|(?:seconde|heure|jour|semaine|an|instant)s?|mois",
    r"(?:segundo|minuto|hora|d[ií]a|semana|a[nñ]o|momento)s?|m[eê]s(?:es)?",
    r"second[oi]|minuti|or[ae]|giorn[oi]|settiman[ae]|mes[ei]|ann[oi]",
    r"seconden|minuut|uur|uren|dag(?:en|ar|er?)?|weken|maand(?:en)?|jaar",
    r"sekund(?:er)?|minut(?:t?er|t)?|timm(?:e|ar)|timer?|veck(?:a|or)|u[kg]er?|mån[ae]d(?:er)?|år",
    r"(?:секунд|минут|хвилин|годин|недел|месяц|час|год)[а-я]{0,2}|день|дн[яеі]й?|лет",
    r"(?:sekund|minut|godzin|hodin)(?:[yę]|ami|ou)?|godz|dzień|dn[iy]|dnem|tydzień|tygodnie?",
    r"miesi[ąę]c[ey]?|rok|lata?|saniye|dakika|saat|gün|hafta|ay|yıl",
    r"(?:sekunti|minuutti|tunti|päivä|viikko)[aä]?|detik|menit|jam|hari|minggu|bulan",
    r"giây|phút|giờ|ngày|tuần|tháng|ثانية|ثوان|دقيقة|دقائق|ساعة|ساعات|يوم|أيام",
)
_PART = rf"{_COUNT}(?:{'|'.join(_UNITS)})(?![^\W\d])"
_SPAN = rf"{_ABOUT}{_PART}(?:\.?,? ?(?:and |und |et |y |e )?{_PART}){{0,2}}"
_AGE = re.compile(
    rf"\b{_SPAN}\.? (?:ago|geleden|fa|atrás|sedan|siden|назад|тому|temu|önce|sitten|trước"
    r"|(?:yang )?lalu)\b"
    rf"|\b(?:vor|il y a|hace|há|před|منذ) {_SPAN}"
    r"|\b(?:just now|moments ago|seconds ago|yesterday|gerade eben|gestern|à l['’]instant|ayer"
    r"|ontem|ieri|gisteren|вчера|только что|(?:минуту|час|день) назад)\b"
    r"|\b(?:today|heute|hoy|hoje|oggi|vandaag|сегодня)(?=,? (?:\w{1,2} |a las |alle )?\d\d?:\d\d)"
    r"|(?:(?<=posted )|(?<=updated )|(?<=published ))today\b"
    r"|刚刚|たった今|방금 전"
    # After a month it is a date, and with "until" a deadline.
    r"|(?<![\d月월])(?<![月월] )\d{1,4} ?"
    r"(?:秒|分钟?|分鐘|小时|小時|時間|天|日|周|週間|个月|か月|초|분|시간|일) ?[前전]"
    r"(?!まで|迄|から|より|に|까지|부터|에)",
    re.IGNORECASE,
)


def without_ages(text: str) -> str:
    """Return a text with the same words in place of each age."""
    return _AGE.sub("some time ago", text)
