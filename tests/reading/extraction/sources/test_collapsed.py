from tests.reading.extraction.plain import read

PAGE = """<h1>Desk lamp</h1><p>Colour: Red</p>
    <details><summary>Details</summary><p>Colour: Blue</p><p>Price: $5</p>
    <table><tr><th>Material</th><td>Brass</td></tr></table></details>
    <div hidden>Weight: 2 kg</div>"""


def test_collapsed_labels_fill_what_the_page_does_not_show_except_its_price():
    fields = dict.fromkeys(["colour", "material", "weight", "price"], "string")
    assert read(PAGE, **fields) == {"colour": "Red", "material": "Brass"}
