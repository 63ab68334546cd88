import pytest

from django_browser_ops.reading.documents.pdf.hyphenation import join_hyphenated


@pytest.mark.parametrize(
    ("split", "whole"),
    [
        ("inter|national, Donau|dampf|schiff", "international, Donaudampfschiff"),
        ("INTER|NATIONAL", "INTERNATIONAL"),
        ("inter\xad\nnational", "international"),
        ("well|known self|service rule|based", "well-known self-service rule-based"),
        ("well|ness un|known cross|ing", "wellness unknown crossing"),
        ("Long-term or long|term", "Long-term or long-term"),
        ("wellbeing or well|being", "wellbeing or wellbeing"),
        ("state-of|the-art", "state-of-the-art"),
        ("Anglo|Saxon EU|wide e|mail COVID|19", "Anglo-Saxon EU-wide e-mail COVID-19"),
        ("a - b\n- c", "a - b\n- c"),
    ],
)
def test_a_split_word_keeps_only_its_own_hyphen(split, whole):
    assert join_hyphenated(split.replace("|", "\x02")) == whole
