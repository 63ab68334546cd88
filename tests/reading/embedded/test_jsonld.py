import pytest

from django_browser_ops.reading.embedded import jsonld
from django_browser_ops.reading.snapshot import Snapshot


def items(*scripts):
    html = "".join(f'<script type="application/ld+json">{text}</script>' for text in scripts)
    snapshot = Snapshot.from_html(html, url="https://shop.test/")
    return [item for _, item in jsonld.jsonld_scripts(snapshot)]


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Lamp"}',
        '[{"name": "Lamp"}, 7, null]',
        '{"@context": "https://schema.org", "@graph": [{"name": "Lamp"}]}',
        '{"name": "Lamp",}',
        "{'name': 'Lamp'};",
        '<!-- {"name": "Lamp"} -->',
        '{"name": "Lamp"',
    ],
)
def test_objects_are_found_and_repaired(text):
    assert items(text) == [{"name": "Lamp"}]


@pytest.mark.parametrize("text", ["", "null", "[" * 50_000, '{"a":' * 99 + "1" + "}" * 99], ids=len)
def test_a_useless_script_does_not_spoil_the_next(text):
    assert items(text, '{"a": 1}') == [{"a": 1}]


def test_scripts_past_the_limits_are_skipped(monkeypatch):
    monkeypatch.setattr(jsonld, "MAX_CHARACTERS", 20)
    monkeypatch.setattr(jsonld, "MAX_REPAIRED_CHARACTERS", 5)
    assert items('{"a": 1,}', '{"b": 2}', '{"c": 3}') == [{"b": 2}]
