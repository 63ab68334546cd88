from datetime import timedelta

import pytest

from django_browser_ops.lifecycle.retention import prune
from django_browser_ops.models import LearnedSelectors
from django_browser_ops.runner import learned_selectors
from tests.llm.scripted import NUMBER, TEXT, URL, Scripted, list_of, record, said

WORDS = ["Ash", "Birch", "Cedar", "Dark elm", "Fir", "Gum", "Holly"]
PRODUCT = record(
    "name",
    "docket",
    "artisan",
    "heft",
    name=TEXT,
    docket=TEXT,
    artisan=TEXT,
    heft=NUMBER,
    guarantee=TEXT,
    kit=list_of(record("piece", "many", piece=TEXT, many=NUMBER)),
)
HEFT = record(heft=NUMBER)
ROWS = "<dl><dt>Net</dt><dd>2 kg</dd><dt>Gross</dt><dd>3 kg</dd></dl>"


def product(n):
    """A page, its data, and what an honest model says of it."""
    name, artisan = f"{WORDS[n % 7]} stool", f"{WORDS[n % 5]}son"
    kit = [{"piece": f"{WORDS[(n + i) % 7]} peg", "many": 20 + i} for i in range(2 + n % 3)]
    data = {"name": name, "docket": f"A-{n + 100}", "artisan": artisan, "heft": n + 0.5, "kit": kit}
    pieces = "".join(f"<li><b>{i['piece']}</b> <i>×{i['many']}</i></li>" for i in kit)
    html = (
        f"<nav><a href=/>Home</a></nav><main class='item item-{n}'><h1>{name}</h1>"
        f"<p class=by>{artisan}</p><p>Ref: {data['docket']} · Batch {n}</p>"
        f"<dl><dt>Net</dt><dd>{data['heft']} kg</dd><dt>Gross</dt><dd>99 kg</dd></dl>"
        f"<h2>Comes with</h2><ul>{pieces}</ul></main>"
    )
    answer = {
        "docket": said(data["docket"], f"Ref: {data['docket']}"),
        "artisan": said(artisan),
        "heft": said(data["heft"], f"Net {data['heft']} kg"),
        "guarantee": None,
        "kit": [{key: said(value) for key, value in item.items()} for item in kit],
    }
    return html, data, answer


@pytest.mark.slow
def test_fifty_pages_of_one_layout_take_at_most_two_calls(read):
    model = Scripted()
    for n in range(50):
        html, data, model.answer = product(n)
        result = read(html, PRODUCT, model, url=f"{URL}{n}")
        assert (result.data, result.dropped) == (data, [])
    assert model.calls <= 2
    assert {"docket", "artisan", "heft", "guarantee"} <= set(model.asked_for[0])
    assert result.evidence["/docket"]["source"] == "learned"
    assert "Ref: A-149" in result.evidence["/docket"]["quote"]


@pytest.mark.browser
def test_it_learns_through_the_real_browser(browse, use_context, site):
    use_context(model=(model := Scripted()).model, consent=True)
    for n in range(3):
        html, data, model.answer = product(n)
        url = site.serve(f"/{n}", f"<meta charset=utf-8>{html}")
        assert browse(url, schema=PRODUCT).data == data
    assert model.calls <= 2


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (ROWS, ROWS.replace("Net", "Tare")),
        (ROWS, ROWS.replace("2 kg", "2 lb")),
        (ROWS, ROWS.replace("2 kg", "1 to 2 kg")),
        (ROWS, ROWS.replace("dl>", "section>")),
        (ROWS, ROWS + ROWS.replace("2", "7")),
        ("<p>Net: 2 kg</p>", "<p>Tare: 5 kg</p>"),
        ("<p><b>2</b> kg</p>", "<p><b>5</b> lb</p>"),
        ("<p><b>2</b></p>", "<p><b>5</b><b>6</b></p>"),
        ("<p class=now>2</p>", "<p class='now old'>5</p>"),
        ("<p><b>2</b></p>", "<p><b style='text-decoration: line-through'>5</b></p>"),
        ("<p class=a>2</p><p class=b>2</p>", "<p class=a>5</p><p class=b>6</p>"),
        (
            "<div><p>2</p><h3>Net</h3></div><div><p>3</p><h3>Gross</h3></div>",
            "<div><p>5</p><h3>Gross</h3></div><div><p>4</p><h3>Net</h3></div>",
        ),
    ],
)
def test_a_changed_layout_goes_back_to_the_model(read, first, later):
    model = Scripted({"heft": said(2)})
    for _ in range(2):
        assert read(first, HEFT, model).data == {"heft": 2}
    assert model.calls == 1
    model.answer = {"heft": None}
    assert (read(later, HEFT, model).data, model.calls) == ({}, 2)


def test_a_value_is_followed_by_its_label_when_rows_move(read):
    read(ROWS, HEFT, model := Scripted({"heft": said(2)}))
    moved = "<dl><dt>Gross</dt><dd>9 kg</dd><dt>Net</dt><dd>8 kg</dd></dl>"
    assert (read(moved, HEFT, model, consent=None).data, model.calls) == ({"heft": 8}, 1)


@pytest.mark.parametrize(
    "more", ["<p>Net: 2 kg</p>", "<p class=w>2 kg</p>", "<p>Its heft is 2 kg</p>", ROWS]
)
def test_an_absent_property_is_asked_for_when_something_new_appears(read, more):
    model = Scripted({"heft": None})
    read("<h1>Stool</h1><p>Sturdy.</p>", HEFT, model)
    read("<h1>Chair</h1><p>Light and tall.</p>", HEFT, model)
    assert model.calls == 1
    model.answer = {"heft": said(2)}
    assert read(f"<h1>Bench</h1><p>Long.</p>{more}", HEFT, model).data == {"heft": 2}


def table(head, *rows):
    cells = "".join(f"<tr><td>{one}</td><td>{other}</td></tr>" for one, other in rows)
    return f"<table><tr><th>{head[0]}</th><th>{head[1]}</th></tr>{cells}</table>"


def test_a_list_is_learned_whole_and_only_under_its_headings(read):
    schema = list_of(record("zed", "wye", zed=NUMBER, wye=NUMBER))
    rows = [(1, 2), (3, 4)]
    model = Scripted({"items": [{"zed": said(one), "wye": said(other)} for one, other in rows]})
    read(table(("In", "Out"), *rows), schema, model)
    result = read(table(("In", "Out"), (5, 6), (7, 8), (9, 10)), schema, model)
    assert ([item["wye"] for item in result.data], model.calls) == ([6, 8, 10], 1)
    assert result.evidence["/2/wye"]["source"] == "learned"
    read(table(("Out", "In"), (5, 6), (7, 8)), schema, model)
    read(table(("In", "Out"), (5, 6), (7, "<b>ask us</b>")), schema, model)
    assert model.calls == 3


@pytest.mark.parametrize("instruction", [None, "Only the short words"])
def test_a_choice_among_items_is_not_learned(read, instruction):
    words = ["ash", "elm"] if instruction else ["ash", "elm", "willow"]
    page = f"<p>Hello</p><div>{''.join(f'<p>{word}</p>' for word in words)}</div>"
    model = Scripted({"zeds": [said("ash"), said("elm")]})
    result = read(page, record(zeds=list_of(TEXT)), model, instruction=instruction)
    assert result.data == {"zeds": ["ash", "elm"]}
    assert not LearnedSelectors.objects.exists()


def test_nothing_is_learned_from_an_invented_value(read):
    read(ROWS, HEFT, Scripted({"heft": said(7)}))
    assert not LearnedSelectors.objects.exists()


@pytest.mark.parametrize(
    "other", [{"actor_id": "user:2"}, {"url": "https://example.org/"}, {"instruction": "Net"}]
)
def test_what_is_learned_stays_with_its_actor_site_and_instruction(read, other):
    read(ROWS, HEFT, model := Scripted({"heft": said(2)}))
    assert read(ROWS, HEFT, model, **other).evidence["/heft"]["source"] == "model"


def test_what_is_learned_is_bounded_and_pruned(read, monkeypatch):
    monkeypatch.setattr(learned_selectors, "MAX_PER_ACTOR", 2)
    for host in "abc":
        read(ROWS, HEFT, Scripted({"heft": said(2)}), url=f"https://{host}.example.com/")
    prune(timedelta(days=1))
    origins = LearnedSelectors.objects.values_list("origin", flat=True)
    assert sorted(origins) == ["https://b.example.com", "https://c.example.com"]
    prune(timedelta(0))
    assert not LearnedSelectors.objects.exists()
