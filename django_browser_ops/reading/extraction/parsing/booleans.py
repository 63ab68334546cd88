"""Parses yes and no. Only words that mean the same whatever the question are accepted."""

_TRUE = "true yes y on 1 ✓ ✔ ✅ ☑ ja oui sí si sì sim tak ano kyllä evet да так はい 是 예"
_FALSE = (
    "false no n off 0 ✗ ✘ ❌ ☐ nein non não nee nej nei nie ne ei hayır нет ні いいえ 否 아니요"
)
_WORDS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


def read_boolean(text: str) -> bool | None:
    return _WORDS.get(text.casefold().strip(" .!\ufe0f"))
