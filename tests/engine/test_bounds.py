from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from django_browser_ops.engine.bounds import fit_extraction, fit_inspection
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.schemas.pointers import json_pointer
from django_browser_ops.schemas.validation import check_data
from django_browser_ops.values.canonical import canonical_json

texts = st.text('ab \n"\\[]()é語👍\u0301\x01', max_size=150)

SCHEMA = {
    "properties": {
        "name": {"type": "string", "minLength": 1},
        "note": {"type": "string"},
        "rows": {
            "anyOf": [
                {"items": {"required": ["a/b"]}, "minItems": 1},
                {"type": "null"},
            ]
        },
    },
    "required": ["name", "rows"],
}


def size(value):
    return len(canonical_json(value))


def page(markdown="", **rest):
    return {"title": "T", "markdown": markdown, "links": [], "metadata": {}, "actions": []} | rest


def pointers(value, path=()):
    if not isinstance(value, dict | list):
        return {json_pointer(path): {}}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {found: {} for key, part in parts for found in pointers(part, (*path, key))}


def test_data_that_fits_is_returned_as_it_is():
    data = page("text")
    assert fit_inspection(data, size(data)) == (data, False)
    assert fit_extraction([1], {"/0": {}}, {}, 3) == ([1], {"/0": {}}, False)


def test_links_and_actions_give_way_before_the_text():
    data = page("word " * 50, links=list(range(100, 200)), actions=list(range(100, 200)))
    fitted, cut = fit_inspection(data, size(page("word " * 50)) + 14)
    assert cut
    assert fitted == data | {"links": [100, 101], "actions": [100, 101]}


def test_bloated_metadata_does_not_crowd_out_the_text():
    fitted, _ = fit_inspection(page("text", metadata={"a": "x" * 900, "b": "y"}), 200)
    assert fitted == page("text", metadata={"b": "y"})


@pytest.mark.parametrize(
    ("markdown", "room", "kept"),
    [
        ("one two three", 9, "one two"),
        ("the first long line\nb cdefgh", 24, "the first long line"),
        ("see [the long label](http://a.test/) now", 16, "see"),
        ("see [![a b](i.png) c d](/a_(b)) now", 22, "see"),
        ("[a](/a) b [c d](/c)", 14, "[a](/a) b"),
        ("語語[語](/語語語語)", 18, "語語"),
        ("語語https://a.test/long", 20, "語語"),
        ("e\u0301e\u0301e\u0301", 5, "e\u0301"),
    ],
)
def test_markdown_is_cut_cleanly(markdown, room, kept):
    data = page(markdown)
    assert fit_inspection(data, size(page()) + room) == (page(kept), True)


@settings(max_examples=150)
@given(texts, texts, st.lists(texts), st.dictionaries(texts, texts), st.integers(2, 600))
def test_an_inspection_always_fits(title, markdown, links, metadata, max_bytes):
    data = page(markdown, title=title, links=links, metadata=metadata)
    before = deepcopy(data)
    fitted, cut = fit_inspection(data, max_bytes)
    assert size(fitted) <= max_bytes
    assert data == before
    assert cut == (fitted != data)
    assert markdown.startswith(fitted.get("markdown", ""))
    assert fitted.keys() == data.keys() or max_bytes < size(page(title=""))


def test_items_go_first_then_long_strings_then_optional_properties():
    row = {"a/b": 1}
    data = {"name": "word " * 100, "note": "n" * 40, "rows": [row] * 3}

    def fit(max_bytes):
        return fit_extraction(data, {}, SCHEMA, max_bytes)[0]

    assert fit(size(data) - 1) == data | {"rows": [row] * 2}
    assert fit(300) == data | {"rows": [row], "name": ("word " * 44).strip()}
    assert fit(120) == {"name": "word " * 16, "rows": [row]}


def test_a_url_is_never_cut():
    with pytest.raises(BudgetExhausted, match="max_bytes is 50"):
        fit_extraction("https://a.test/" + "x" * 99, {}, {"type": "string"}, 50)


@settings(max_examples=150)
@given(
    st.fixed_dictionaries(
        {
            "name": texts.map("n{}".format),
            "rows": st.lists(
                st.fixed_dictionaries({"a/b": texts}, optional={"tags": st.lists(texts)}),
                min_size=1,
            ),
        },
        optional={"note": texts},
    ),
    st.integers(1, 400),
)
def test_an_extraction_fits_and_keeps_to_its_schema_and_evidence(data, max_bytes):
    if max_bytes < size({"name": "n", "rows": [{"a/b": ""}]}):
        with pytest.raises(BudgetExhausted):
            fit_extraction(data, {}, SCHEMA, max_bytes)
        return
    fitted, evidence, cut = fit_extraction(data, pointers(data), SCHEMA, max_bytes)
    assert size(fitted) <= max_bytes
    assert cut == (fitted != data)
    assert evidence == pointers(fitted)
    check_data(fitted, SCHEMA)
