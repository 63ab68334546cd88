import pytest

from django_browser_ops.backends import FakeBackend
from tests.llm.scripted import URL, Scripted, list_of, record, said

PAGE = """<html lang="en"><h1>Lamps</h1><p class="note"></p><p>Made in Leeds</p>
<ul><li><a href="/a">Desk</a> <b>Sale</b></li><li><a href="/b">Floor</a></li></ul>"""


def at(selector, type="string", attribute=None, **more):
    named = {"x-attribute": attribute} if attribute else {}
    return {"type": type, "x-selector": selector} | named | more


def rows(**properties):
    return at("li", "array", items=record(name=at("a"), **properties))


@pytest.fixture(params=["alone", "with a model"])
def warnings_of(request, browse, use_context):
    def warnings_of(schema):
        model = None if request.param == "alone" else Scripted({}).model
        use_context(backend=FakeBackend({URL: PAGE}), model=model, consent=True)
        result = browse(URL, schema=schema)
        assert result.status == "ok"
        return [each.message for each in result.warnings if each.code == "FIELD_MISSING"]

    return warnings_of


@pytest.mark.parametrize(
    ("field", "named"),
    [
        (at(".typo"), "x-selector `.typo` of /x"),
        (at(".typo", default="none"), "x-selector `.typo` of /x"),
        (at(".typo", ["string", "null"]), "x-selector `.typo` of /x"),
        (record(inner=at(".typo")), "x-selector `.typo` of /x/inner"),
        (record(inner=at("a")) | {"x-selector": ".typo"}, "x-selector `.typo` of /x"),
        (at(".typo", "array"), "x-selector `.typo` of /x"),
        (list_of(at(".typo")), "x-selector `.typo` of /x"),
        (at("a", attribute="herf"), "x-selector `a` with x-attribute `herf` of /x"),
        (at("a", "array", attribute="herf"), "x-attribute `herf` of /x/*"),
        (rows(badge=at(".typo")), "x-selector `.typo` of /x/*/badge"),
    ],
)
def test_a_selector_that_matches_nowhere_warns_once(warnings_of, field, named):
    assert warnings_of(record(title=at("h1"), x=field)) == [f"Nothing matched the {named}."]


def test_a_required_null_or_empty_list_warns_too(warnings_of):
    schema = record("a", "b", a=at(".typo", ["number", "null"]), b=at(".typo", "array"))
    assert len(warnings_of(schema)) == 2


def test_what_is_merely_absent_does_not_warn(warnings_of):
    schema = record(
        some_items=rows(badge=at("b")),
        no_selector={"type": "string"},
        empty=at(".note"),
        other_branch={"anyOf": [at(".typo"), at("h1")]},
    )
    assert warnings_of(schema) == []


def test_a_field_that_a_model_filled_does_not_warn(browse, use_context):
    model = Scripted({"town": said("Leeds")}).model
    use_context(backend=FakeBackend({URL: PAGE}), model=model, consent=True)
    result = browse(URL, schema=record(town={"anyOf": [{"type": "string"}, at(".typo")]}))
    assert (result.data, list(result.warnings)) == ({"town": "Leeds"}, [])


def test_values_that_are_missing_for_another_reason_have_their_own_warning(browse, use_context):
    use_context(backend=FakeBackend({URL: PAGE}))
    result = browse(URL, schema=record(rows=rows(badge=at("b")), isbn={"type": "string"}))
    assert [(each.code, each.message) for each in result.warnings] == [
        ("VALUE_MISSING", "No value was found for /isbn."),
        (
            "VALUE_MISSING",
            "Some items have no value: /rows/*/badge in 1 of 2, first at /rows/1/badge.",
        ),
    ]
