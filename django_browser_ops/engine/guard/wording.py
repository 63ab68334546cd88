"""The words by which the guard knows what a sum is for.

A line is a total only if every word of it is listed here as harmless, so a missing word or language
stops a step. The lists of warning words are a second line of defence.
"""

import re

from django_browser_ops.engine.guard.sums import EDGE


def _phrases(text: str) -> str:
    """Return a pattern for any one of some patterns, which commas separate, as whole words."""
    each = sorted(" ".join(text.split()).split(", "), key=len, reverse=True)
    return f"{EDGE}(?:{'|'.join(each)}){EDGE}"


def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_TO_PAY = _phrases(
    """total, due, payable, pay, charged?, billed, payment amount, (?:place|complete) order,
    gesamt(?:summe|betrag|preis)?, (?:end|rechnungs|zahl|zahlungs)(?:betrag|summe), endpreis,
    bestellsumme, summe, (?:be)?zahlen(?:der)?, insgesamt, totalbetrag, payer, régler, pagar,
    totale, pagare, paga, totaal(?:bedrag|prijs)?, betalen, betala, betale?, totalt,
    total(?:summa|belopp|beløp|pris|sum), summa, i alt, yhteensä, maksettava[a]?, loppusumma,
    kokonaissumma, razem, do zapłaty, łącznie, suma, celkem, k úhradě, k platbě, spolu, celkom,
    összesen, fizetendő, végösszeg, de plată, ukupno, skupaj, kokku, iš viso, kopā, toplam,
    ödenecek, итого, всего, к оплате, оплатить, разом, всього, до сплати, общо, σύνολο, πληρωτέο,
    סה"כ, סה״כ, לתשלום, الإجمالي, الاجمالي, المجموع, 合計, お?支払い?(?:金?額|総額), ご?請求金?額,
    総額, 総計,
    合计, 总计, 總計, 总额, 應付, 应付, 实付, 합계, 결제 ?금액, 총액, ยอดรวม, ยอดชำระ, tổng cộng,
    tổng tiền, jumlah, कुल"""
)
_PLAIN = _phrases(
    """grand, order, final, amount, balance, price, cost, sum, payment, your?, we, will, 'll,
    (?:credit )?card, to, be, is, in, of, for, the, this, today, now, one[- ]time, once, securely,
    buy, purchase, confirm, and, details, gross, ttc, brutto, zu, jetzt, heute, fällig, ihre?,
    betrag, einmalig, bestellung, à, a, de, del?, du, do, da, la, el, montant, commande, net,
    aujourd'hui, prix, importe, precio, pedido, valor, compra, ahora, hoy, general, geral, ordine,
    importo, dell', complessivo, te, bedrag, att?, å, nu, kwota, cena, částka, genel, tutarı?,
    сумма, заказа, сума, ποσό, المبلغ, الكلي, 金額, 金额, 款, ご?注文, 订单, 訂單,
    税込み?, 含税, 총, 최종,
    ทั้งหมด, ทั้งสิ้น, thanh toán, bayar, pembayaran, राशि"""
)
_INCLUDING = _phrases(
    """incl(?:uding|udes|uded|usive|usief|usa|uso|use?s?|uido|uidos|uído)?, inc, with, of which,
    inkl(?:usive)?, enthalten\\w*, davon, dont, compris\\w*, con, com, met, med, varav, heraf,
    hvorav, sis, sisältää, w tym, z, s, vč(?:etně)?, dahil, с, включая, в т\\.? ?ч, με,
    כולל, شامل, 内"""
)
_CHARGES = _phrases(
    """tax(?:es|e)?, vat, gst, hst, sales, all, shipping, delivery, fees?, dut(?:y|ies), freight,
    customs, mwst, ust,
    mehrwertsteuer, gesetzl\\w*, versand(?:kosten)?, und, tva, livraison, iva, impuestos, envío,
    btw, moms, mva, alv, dph, kdv, ндс, φπα, מע"מ, الضريبة, 消費税"""
)

TO_PAY = _compiled(_TO_PAY)
"""Labels the amount to pay."""
PLAIN = _compiled(_TO_PAY, _PLAIN)
"""May stand in the label of a total, and change nothing about it."""
INCLUDING = _compiled(_INCLUDING)
INCLUDED = _compiled(_INCLUDING, _CHARGES, r"\d{1,2}(?:[.,]\d{1,2})? ?%")
"""May stand there too, if the label says that it is included."""
COUNT = _compiled(r"\( ?\d{1,4} ?(?:items?|products?|arti\w{3,6}|artículos?|produits?|点|件) ?\)")

NOT_THE_TOTAL = _compiled(
    _phrases(
        """sub[- ]?total[e]?, subtotaal, sous[- ]total, zwischensumme, delsumma, välisumma,
        mezisoučet, ara toplam, подытог, 小計, 小计, 소계,
        (?:items?|basket|cart|bag|line|merchandise|products?|shipping|tax)(?:\\(s\\))? total,
        total (?:savings?|saved|discounts?|tax(?:es)?|vat|shipping|items|weight)"""
    )
)
"""Has the word of a total, and is a part of it at most."""
OWED = _compiled(
    _TO_PAY,
    _phrases("amount, owe, debit\\w*, charges, betrag, abgebucht, montant, débit\\w*, importe"),
)
"""Says that a sum may be paid."""
REDUCTION = _compiled(
    _phrases(
        """sav(?:e|ed|ings?), discounts?, coupon, voucher, promo code, rabatt?, gutschein, sparen,
        ersparnis, remise, réduction, descuento, desconto, sconto, korting, alennus, sleva,
        скидка, 割引, 优惠, 할인"""
    ),
    r"(?:^| )-(?=[^\s\d]{0,3}\d)",
)
NOT_CHARGED = _compiled(
    _phrases(
        """(?:your|account|wallet|available|current|gift card) balance, store credit, guthaben,
        (?:solde|saldo) disponible, votre solde, [ts]u saldo,
        残高, 余额, was, rrp, uvp, list price"""
    ),
    r"(?:free|kostenlos|versandkostenfrei|gratis|gratuit|offert|grátis|fri frakt).{0,60}"
    + _phrases("over, above, from, ab, dès, à partir, desde, a partir, vanaf, sopra, över"),
    _phrases("spend, add") + r".{0,30}\bfree\b",
    "送料無料",
    rf"^(?:{_phrases('or, oder, ou')}|\(? ?{_INCLUDING}(?<!with)(?<!\b[sz])(?<!con)(?<!com))",
    rf"{_CHARGES}.{{0,12}}{_phrases('included, enthalten, incluse?, comprise?, incluido')}",
)
"""Says that a sum is no cost of this step: it is a balance, a threshold or a former price."""
UNIT_PRICE = _compiled(r"^ ?(?:/|per|pro|je) ?(?:1 ?|100 ?)?(?:k?g|m?l|m2?|lb|oz)\b")
"""Follows the price of a quantity that is given for comparison."""

_PERIOD = r"(?:day|week|wk|month|mo|mth|year|yr|annum|monat|jahr|mois|an|mes|año|mese|maand|月|年)"
RECURRING = _compiled(
    rf"(?:/|{_phrases('per, every, each, pro, par, por, al, jeden')}) ?{_PERIOD}{EDGE}",
    _phrases(
        """(?:auto-?)?renew(?:s|al|ing|ed)?, recurring, subscription, instal+ments?, payments of,
        (?:billed|charged|paid|pay) (?:weekly|monthly|quarterly|annually|yearly), trial,
        monatlich, jährlich, abo, abonnement, verlängert, raten, mensuel\\w*, mensual\\w*,
        suscripción, assinatura, mensile, abbonamento, maandelijks, månad\\w*, kuukau\\w*,
        miesięczn\\w*, в месяц, подписк\\w*, 月額, 毎月, 定期, 每月"""
    ),
)
"""Says that a sum is paid more than once."""
ADDITION = _compiled(
    r"\+",
    _phrases(
        """plus, extra, additional, surcharge, fees?, excl\\w*, ex, exkl\\w*, before, not included,
        zzgl, zuzüglich, hors, ht, más, più, tillkommer, 税抜き?, 税別"""
    ),
)
CHARGE = _compiled(_CHARGES, _phrases("tip, postage, handling, insurance"))
QUALIFIER = _compiled(
    RECURRING.pattern,
    ADDITION.pattern,
    r"[×*] ?\d|\d ?[×*]|\d ?x\b|\bx ?\d|[~≈/]",
    _phrases(
        """from, ab, dès, à partir, desde, vanaf, från, starting, each, apiece, per, pro, je,
        approx\\w*, about, ca, up to, at least, deposit, weekly, monthly, annually,
        yearly, times, (?:a|first) (?:week|month|year)"""
    ),
)
"""Makes a sum something else than all that is paid: a multiplier, a period or an addition."""
_LATER = _phrases(
    """added, separately, later, billed, charged, invoiced, payable, may apply, on top, gesondert,
    separat, hinzu, en sus, aparte"""
)
FOOTNOTE = _compiled(
    RECURRING.pattern,
    "^" + _phrases("per, each, pro, par, por, je, weekly, monthly, quarterly, annually, yearly"),
    rf"^(?!no\b)(?=.*(?:{ADDITION.pattern}|{_LATER}))(?=.*{_CHARGES})(?!.*(?<!not ){_INCLUDING})",
)
"""Says the same in a line of its own, next to a total."""
NUMBERED_ORDER = _compiled(r"^(?:order|shipment|package|parcel|delivery|\w+(?= \d+ of)) #?\d\b")
WILL_PAY = _compiled(_phrases("charged?, due, pay, debit\\w*, abgebucht, zahlen, payer, pagar"))
PENDING = _compiled(
    _phrases(
        """(?:re)?calculating, calculated (?:at|later|after|in|on), to be (?:calculated|determined),
        tbd, updating, wird berechnet, calcul en cours, calculando, calcolo in corso, 計算中,
        计算中"""
    ),
    rf"^{_TO_PAY}[^\d]{{0,20}}(?:\.\.\.|loading|pending|: ?-+$)",
)
"""Says that the sum to pay is not known yet."""

MONEY_NAME = _compiled(r"price|amount|total(?!_forms)|cost")
QUANTITY_NAME = _compiled(r"qty|quantit|menge|anzahl|cantidad")
NOT_A_SUM = _compiled(r"cent(?:er|re)|code|count(?!ry)|id$|items|list|type")
"""In the name of a field such as ``price_id`` or ``cost_centre``."""
