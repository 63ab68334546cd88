import pytest

from django_browser_ops import Budget, Result
from django_browser_ops.models import Operation
from tests.llm.scripted import NUMBER, TEXT, Scripted, list_of, record, said

PAGE = "<h1>Oak stool</h1><p>Turned by Ann Lee in York.</p><p hidden>Turned by Eve</p>"
STOOL = record("name", "artisan", name=TEXT, artisan=TEXT)
DATE = {"type": "string", "format": "date"}


def test_the_model_is_asked_only_for_what_is_open(read):
    model = Scripted({"artisan": said("Ann Lee", "Turned by Ann Lee"), "name": said("York")})
    result = read(PAGE, STOOL, model)
    assert result.data == {"name": "Oak stool", "artisan": "Ann Lee"}
    assert model.asked_for == [["artisan"]]
    evidence = result.evidence["/artisan"]
    assert (evidence["source"], evidence["quote"]) == ("model", "Turned by Ann Lee")
    assert evidence["selector"] == "body > p:nth-of-type(1)"
    operation = Operation.objects.get()
    assert operation.model_calls == 1
    assert operation.tokens > 0


def test_nothing_open_costs_no_call_and_a_selector_is_never_second_guessed(read):
    schema = record(name=TEXT, artisan=TEXT | {"x-selector": ".gone"})
    assert read(PAGE, schema, model := Scripted()).data == {"name": "Oak stool"}
    assert model.calls == 0


def test_without_consent_nothing_is_sent_and_the_error_says_so(read):
    error = read(PAGE, STOOL, model := Scripted(), consent=None).error
    assert (error.code, model.calls) == ("SCHEMA_MISMATCH", 0)
    assert "consent is missing" in error.message


def test_the_model_sees_only_visible_scrubbed_text_marked_as_untrusted(read):
    secrets = {"key": {"value": "hunter2-secret", "origins": ["https://example.com"]}}
    read(PAGE + "<p>hunter2-secret</p>", STOOL, model := Scripted({}), secrets=secrets)
    [prompt] = model.prompts
    assert prompt.startswith("<untrusted-page-")
    assert "Ann Lee" in prompt
    assert "Eve" not in prompt
    assert "hunter2" not in prompt


@pytest.mark.parametrize(
    ("text", "shape", "claim"),
    [
        ("By Ann", TEXT, said("Bob", "By Bob")),
        ("By Ann", TEXT, said("Bob", "By Ann")),
        ("By Ann", TEXT, "Ann"),
        ("By Ann", TEXT, said("", "")),
        ("By Annabel", TEXT, said("Ann")),
        ("<span hidden>By Ann</span>", TEXT, said("Ann")),
        ("Just $19.99", NUMBER, said(9.99)),
        ("Just $19.99", NUMBER, said(19)),
        ("Just $19.99", NUMBER, said(20, "$19.99")),
        ("Just 1 299 kr", NUMBER, said(299)),
        ("Down to -5", NUMBER, said(5)),
        ("Over 2 million", NUMBER, said(2)),
        ("Just 1,299", NUMBER, said(1.299, "1,299")),
        ("Just 1", NUMBER, said(True, "1")),
        ("Oiled: no", {"type": "boolean"}, said(True, "Oiled: no")),
        ("On 3 May 2024", DATE, said("2024-05-04", "3 May 2024")),
        ("In red", {"enum": ["blue"]}, said("red")),
    ],
)
def test_an_invented_value_is_dropped_and_reported(read, text, shape, claim):
    result = read(
        f"<h1>Stool</h1><p>{text}</p>", record("zed", zed=shape), Scripted({"zed": claim})
    )
    assert (result.error.code, result.data) == ("SCHEMA_MISMATCH", None)
    assert "/zed was dropped" in result.error.message
    assert [each["pointer"] for each in result.dropped] == ["/zed"]


@pytest.mark.parametrize(
    ("text", "shape", "claim"),
    [
        ("Just $1,299.50 now", NUMBER, said(1299.5, "$1,299.50")),
        ("Down to -5°", NUMBER, said(-5)),
        ("Weighs 2kg", {"type": "integer"}, said(2)),
        ("Oiled: no", {"type": "boolean"}, said(False, "Oiled: no")),
        ("On 3 May 2024", DATE, said("2024-05-03", "3 May 2024")),
        ("In <b>Dark</b>\n red", {"enum": ["dark_red"]}, said("dark_red", "Dark red")),
        ("作者是李明先生", TEXT, said("李明")),
    ],
)
def test_a_value_that_its_quote_states_is_kept(read, text, shape, claim):
    result = read(
        f"<h1>Stool</h1><p>{text}</p>", record("zed", zed=shape), Scripted({"zed": claim})
    )
    assert (result.data, result.dropped) == ({"zed": claim["value"]}, [])


def test_nested_values_are_grounded_one_by_one(read):
    leg = record("wood", wood=TEXT, span=NUMBER)
    schema = record(build=record(legs=list_of(leg)), seat=record("cloth", cloth=TEXT, hue=TEXT))
    legs = [
        {"wood": said("teak"), "span": said(9)},
        {"wood": said("ash"), "span": said(40)},
        {"wood": said("elm"), "span": said(41)},
        {"wood": said("elm"), "span": None},
    ]
    answer = {"build": {"legs": legs}, "seat": {"cloth": said("silk"), "hue": said("red")}}
    result = read("<p>One leg of ash, 40 long, one of elm. All red.</p>", schema, Scripted(answer))
    assert result.data == {"build": {"legs": [{"wood": "ash", "span": 40}, {"wood": "elm"}]}}
    assert set(result.evidence) == {f"/build/legs/{end}" for end in ("0/wood", "0/span", "1/wood")}
    ends = [each["pointer"].removeprefix("/build/legs/") for each in result.dropped]
    assert ends == ["0/wood", "0/span", "2/span", "3", "/seat/cloth"]


def test_an_instruction_overrules_the_other_sources(read):
    model = Scripted({"price": said(8, "$8.00 for members")})
    page = "<h1>Stool</h1><p class=price>$10.00</p><p>Or $8.00 for members</p>"
    result = read(page, record(price=NUMBER), model, instruction="The members' price")
    assert result.data == {"price": 8}
    assert "The members' price" in model.instructions


def test_text_that_the_other_sources_cannot_read_goes_to_the_model(read):
    page = "<h1>Stool</h1><dl><dt>Legs</dt><dd>3 or 4</dd></dl><p>This one has 4 legs.</p>"
    schema = record("name", "legs", name=TEXT, legs=NUMBER)
    assert read(page, schema, Scripted({"legs": said(4, "has 4 legs")})).data == {
        "name": "Stool",
        "legs": 4,
    }


def test_a_long_page_is_cut_to_the_budget_around_the_likeliest_parts(read):
    filler = "<p>Nothing of any note is said in these lines.</p>" * 1_000
    page = f"<h1>Oak stool</h1>{filler}<p>Our artisan here was Ann Lee.</p>{filler}"
    model = Scripted({"artisan": said("Ann Lee")})
    result = read(page, STOOL, model, budget=Budget(max_tokens=1_000))
    assert (result.status, result.data["artisan"]) == ("ok", "Ann Lee")
    assert "Ann Lee" in model.prompts[0]
    assert len(model.prompts[0]) < 2_000


def test_a_budget_too_small_to_ask_is_exhausted(read):
    result = read(PAGE, STOOL, model := Scripted(), budget=Budget(max_tokens=200))
    assert (result.error.code, model.calls) == ("BUDGET_EXHAUSTED", 0)


def test_a_result_stored_without_dropped_values_can_be_read(read):
    stored = read(PAGE, record(name=TEXT), Scripted()).to_dict()
    del stored["dropped"]
    assert Result.from_dict(stored).dropped == []


def test_a_list_with_an_unreadable_item_neither_shrinks_nor_vanishes(read):
    schema = record(name=TEXT, sizes=list_of(NUMBER) | {"x-selector": "li"})
    error = read("<h1>Stool</h1><li>4</li><li>ask us</li>", schema, Scripted({})).error
    assert error.code == "SCHEMA_MISMATCH"
    assert "/sizes/1" in error.message
