"""What bot challenges say to a visitor, in the common languages."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_PERSON = r"(a |an )?(real |actual )?(human|person|not an? (ro)?bot)"
_DEMAND = _any_of(
    rf"\b(verif|confirm|prov|show|ensur|check|mak\w+ sure|know)\w* (us )?(that |if |whether )?"
    rf"you('re| are) {_PERSON}",
    r"\bare you (a |an )?(real )?(human|person( or a robot)?|(ro)?bot)( or not)?(\?|$)",
    r"^((human|bot|anti-?bot) (verification|check)|robot check|robot or human)( required)?\W*$",
    r"\b(checking|verifying) (your browser|(if|that) (the site|your) connection is secure)",
    r"\bneeds to review the security of your connection|^performing security verification",
    r"\bverif(y|ies) (that )?you are not a (ro)?bot|\bverify your humanity",
    r"\b(complete|solve|pass) (the|this) (security check|(re|h)?captcha|challenge|puzzle)"
    r"( below)? to (continue|access|proceed)",
    r"\b(enter|type) the characters you see|\benable javascript and cookies to continue",
    r"\bdetected (unusual|automated|suspicious) (traffic|requests) from your",
    r"\bmade us think (that )?you were a bot|^pardon our interruption|^press (&|and) hold\W*$",
    r"\bplease enable js and disable any ad ?blocker|\bincapsula incident id",
    r"\b(sie|du) (ein mensch|kein (roboter|bot)) (sind|bist)",
    r"\b(sind sie|bist du) ein (mensch|roboter)",
    r"\b(ihr|dein) browser wird (über|ge)prüft|\büberprüfung ihres browsers",
    r"\bvous (êtes (bien )?(un )?(être )?humain|n'êtes pas un robot)|\bêtes-vous un (robot|humain)",
    r"\bvérification de votre navigateur",
    r"\bque (usted |tú )?(eres|es) (un )?(ser )?humano|\bno (eres|es) un robot",
    r"¿eres (un robot|humano)",
    r"\b(comprobando|verificando) (tu|su|o seu|seu) navegador",
    r"\b(que|se) (você )?é (um )?(ser )?humano|\bnão é um rob[ôo]",
    r"\b(di essere|che sei|che tu sia) (un )?(essere )?umano|\bnon (sei|essere) un robot",
    r"\bdat (u|je) (een mens|geen robot) bent",
    r"\bjesteś człowiekiem|\bnie jesteś (ro)?botem|\bže (jste člověk|nejste robot)",
    r"\b(att|at) du (är|er) (en människa|et menneske)|\b(inte är|ikke er) en robot",
    r"\b(insan olduğunuzu|robot olmadığınızı)",
    r"\b(вы|ви) (не робот|человек|людина)",
    r"\bпроверка (вашего )?браузера|запросы отправляли вы",
    r"\b(anda (adalah )?manusia|anda bukan robot)",
    r"\bbạn (là con người|không phải là (rô bốt|robot))",
    r"(验证|确认|证明|驗證|確認|證明)[您你](是否)?(是(真人|人类|人類)|不是(机器人|機器人))",
    r"^(请|請)?(完成|进行|進行)?(人机验证|人機驗證)\W*$|(请|請)完成安全(验证|驗證)",
    r"(人間であること|ロボットで(は)?ないこと)を(確認|証明)",
    r"(사람인지|사람임을|로봇이 아님을) ?(확인|증명)",
    r"أنك (إنسان|لست (روبوت|برنامج روبوت))|आप (इंसान|मानव) हैं",
)
# These are said on other pages too, so each needs a second sign.
_HINT = _any_of(
    r"\b(just a moment|one more step|attention required|security (check|verification))",
    r"\b(access (to this page has been |is )?denied|you have been blocked|request unsuccessful)",
    r"\b(i'm|i am) (not a (ro)?bot|(a )?human)|\bto (continue|proceed)\b",
    r"\b(ich bin kein roboter|je ne suis pas un robot|no soy un robot|não sou um robô|я не робот)",
)
# A text about challenges quotes them, or says when and why they are shown.
_COMMENTARY = _any_of(
    r"[\"“”„«»「『]|(^|\s)['‘]\w",
    r"\b(captchas|sites|websites|why|how|when|whenever|sometimes|never|asks?|asked|asking)\b",
    r"\b(we use|(is|are) used|is an?|may|might|no need|no longer|(do|does|wo)n't|(do|will) not)\b",
)
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])")


def demands(lines: list[str]) -> set[str]:
    """Return the sentences that tell the visitor to prove being human, or to await a check."""
    plain = (line.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").lower() for line in lines)
    sentences = (sentence for line in plain for sentence in _SENTENCE_END.split(line))
    return {each for each in sentences if _DEMAND.search(each) and not _COMMENTARY.search(each)}


def has_hint(text: str) -> bool:
    """Return whether a text has words that are usual on a challenge, but prove nothing alone."""
    return bool(_HINT.search(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")))
