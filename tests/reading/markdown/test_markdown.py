from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from django_browser_ops.reading.markdown import render_markdown
from django_browser_ops.reading.snapshot import Snapshot

URL = "https://shop.test/a/"


def markdown(html):
    return render_markdown(Snapshot.from_html(html, url=URL))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>A<br>B</h2><p>C<br>D", "## A B\n\nC\nD"),
        ("<p>a<b> b <i>c</i></b> <code>d`e</code>", "a **b *c*** `` d`e ``"),
        ('<a href="b c">x [1]</a>', r"[x \[1\]](https://shop.test/a/b%20c)"),
        ('<a href="javascript:go()">x</a>', "x"),
        ('<a href="/"><img src="i" alt="I"></a>', f"[![I]({URL}i)](https://shop.test/)"),
        ('<ol start="9"><li>a<li>b<ul><li>c</ul><li value="20">d', "9. a\n10. b\n    - c\n20. d"),
        ("<ol reversed><li>a<li hidden>x<li>b</ol>", "2. a\n1. b"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ('<pre><code class="language-py">a\n\n  ```</code></pre>', "````py\na\n\n  ```\n````"),
        ("<ol><li>a</li><ul><li>b</li><ul><li>c</ul></ul><li>d", "1. a\n   - b\n     - c\n2. d"),
        ("<ul><ul><li>a</ul><li>b", "- a\n- b"),
        ("<ul><li><pre>a\n b</pre></ul>", "- ```\n  a\n   b\n  ```"),
        ("<h2>Issue #</h2><h2>C#</h2>", "## Issue \\#\n\n## C#"),
        ("<p>__init__", r"\_\_init\_\_"),
        ("10<sup>3</sup> 10<sup>-3</sup> 101<sub>2</sub> H<sub>2</sub>O", "10^3 10^-3 101_2 H2O"),
        ("<ruby>漢字<rt>かんじ</rt></ruby>です", "漢字(かんじ)です"),
        ("<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>", "漢字(かんじ)"),
        ("<pre><button>Copy</button><code>a</code></pre>", "```\na\n```"),
        (
            "<pre><div>a</div>\n<div></div>\n<div> b</div>\n<div>c</div></pre>",
            "```\na\n\n b\nc\n```",
        ),
        (
            "<table><tfoot><tr><td>Sum<td>3</tfoot><tbody><tr><td>a<td>3</tbody>"
            "<thead><tr><th>A<th>B</thead><thead><tr><th>C<th>D</thead></table>",
            "| A | B |\n| --- | --- |\n| a | 3 |\n| C | D |\n| Sum | 3 |",
        ),
        ("2<sup>n<sup>2</sup></sup> 1<sup>1</sup>/<sub>2</sub> cups", "2^(n^2) 1 1/2 cups"),
        (
            '<table><tr><th>A<th>B<tr><td>a<td><svg aria-label="Yes|*no*"></svg>'
            '<tr><td>b<i title="Help"></i><td><i title="No"></i><i hidden title="Yes"></i></table>',
            "| A | B |\n| --- | --- |\n| a | Yes\\|\\*no\\* |\n| b | No |",
        ),
        ('<figure class="highlight bash"><pre>ls</pre></figure>', "```bash\nls\n```"),
        ('<div class="cm-gutters" aria-hidden="true"><div>1</div></div><div>a</div>', "a"),
        ("x<sup>2</sup> e<sup>n + 1</sup> a<sub>i</sub>", "x^2 e^(n + 1) a_i"),
        ("1<sup>st</sup> Acme<sup>®</sup> 2<sup>n</sup> <sup>7</sup>", "1st Acme® 2^n 7"),
        ('salt<sup><a href="#n">1</a></sup>', f"salt[1]({URL}#n)"),
        ("<b>Note:</b>one a<i>(b)</i>c was<s>$9</s>", "**Note**:one a(b)c was ~~$9~~"),
        ("<ul><li>[x] a<li><input type=checkbox checked>b", "- \\[x] a\n- [x] b"),
        ("<label><input type=radio name=a hidden>(a)</label>", "[ ] (a)"),
        ("<input type=checkbox id=a name=a checked hidden><label for=a>A</label>", "[x] A"),
        ("<input type=checkbox id=a hidden><label for=a>Menu</label>", "Menu"),
        ("<input type=checkbox><p>A</p><label><input type=radio><p>B</label>", "A\n\n[ ] B"),
        ('<p role="switch" aria-checked="true">Dark', "[x] Dark"),
        (
            "<table><tr><th>A<br>a<th>B<tr><td><ul><li>a<li>b.<li>c</ul><td><pre>d</pre>e",
            "| A a | B |\n| --- | --- |\n| a; b. c | `d`; e |",
        ),
        (
            "<table><tr><td>A<td><img src=i><tr><td><img src=j>b<td>"
            "<table><tr><td>c<td>1<tr><td>d<td>2</table></table>",
            f"| A | ![]({URL}i) |\n| --- | --- |\n| b | c 1; d 2 |",
        ),
        ("<img src=i><figure><img src=j><figcaption>J</figure>", f"![]({URL}j)\n\nJ"),
        ("<select><option>S<option selected>M</select>", "M"),
        (
            "<table><caption>T</caption><tr><th colspan=2>A<th>B"
            "<tr><td rowspan=2>a|b<td>1<td><p>2<p>3<tr><td>-<td>5</table>",
            "T\n\n| A |  | B |\n| --- | --- | --- |\n| a\\|b | 1 | 2; 3 |\n| a\\|b | - | 5 |",
        ),
        ("<table><tr><td><h1>Title</h1><td><p>Text</table>", "# Title\n\nText"),
        (
            '<div role="table"><div role="row"><p role="cell">A</p><p role="cell">B',
            "| A | B |\n| --- | --- |",
        ),
    ],
)
def test_structure_is_kept(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "text",
    [
        "snake_case a__b",
        "$7.50 (-5%)",
        "A & B",
        "5 * 3 < 16",
        "[1] #2",
        r"C:\dir",
        "1.5 kg",
        "~5 (~6)",
    ],
)
def test_ordinary_text_is_found_verbatim(text):
    assert markdown(f"<p>{escape(text)}") == text


PIECES = [*"\\`*_~<>[]()!#&;:|-=+ a1.", "<b>", "](javascript:x)", "&lt;", "```", "[a]: b", "__"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
PARSER = MarkdownIt("gfm-like2", {"linkify": False})
PARSER.validateLink = lambda url: True


@settings(max_examples=300)
@given(st.lists(TEXTS, max_size=3))
def test_text_comes_back_as_the_same_text(texts):
    tokens = PARSER.parse(markdown("<p>" + "".join(f"<span>{escape(t)}</span>" for t in texts)))
    children = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in children} <= {"text"}
    assert "".join(child.content for child in children) == " ".join("".join(texts).split())


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "code", "li", "math", "pre", "s", "span", "sup"]), TEXTS
        )
    )
)
def test_no_html_or_link_comes_out_of_text(parts):
    html = "".join(f'<{tag} href="{URL}">{escape(text)}</{tag}>' for tag, text in parts)
    for block in PARSER.parse(markdown(html)):
        for token in [block, *(block.children or ())]:
            assert token.type not in ("html_block", "html_inline", "image")
            assert token.attrs.get("href", URL) == URL


def test_a_subtree_is_rendered_without_what_is_skipped():
    snapshot = Snapshot.from_html("<p>Out<main><p>In</p><aside>Ad</aside></main>", url=URL)
    main, aside = snapshot.select("main, aside")
    assert render_markdown(snapshot, main, skip={aside}) == "In"


def test_deep_nesting_and_huge_spans_stay_small():
    assert markdown("<blockquote>" * 1500 + "a") == "> " * 16 + "a"
    assert len(markdown("<table><tr><td colspan=999999 rowspan=999999>a<td>b</table>")) < 1000
