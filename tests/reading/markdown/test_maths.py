"""A formula is read once, and keeps its form."""

import pytest

from django_browser_ops.reading.markdown import render_markdown
from tests.reading.markdown.test_markdown import markdown

SQUARE = "<math><msup><mi>r</mi><mn>2</mn></msup></math>"


def annotated(tex):
    return f"""<math><semantics><mi>x</mi>
        <annotation encoding="application/x-tex">{tex}</annotation></semantics></math>"""


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", r"\frac{3}{4}"),
        ("<math><msubsup><mi>x</mi><mi>i</mi><mn>10</mn></msubsup></math>", "x_i^{10}"),
        ("<math><msqrt><mi>a</mi><mo>+</mo><mn>1</mn></msqrt></math>", r"\sqrt{a+1}"),
        (
            "<math><mmultiscripts><mi>C</mi><none></none><mo>+</mo>"
            "<mprescripts></mprescripts><mn>6</mn><mn>14</mn></mmultiscripts></math>",
            "{}_6^{14}C^+",
        ),
        ("<math><mroot><mi>a</mi><mn>3</mn></mroot></math>", r"\sqrt[3]{a}"),
        ("<math><mover><mi>x</mi><mo>¯</mo></mover></math>", r"\bar{x}"),
        (
            "<math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable></math>",
            r"\begin{matrix} 1 & 2 \\ 3 \end{matrix}",
        ),
        (f'<span class="katex">{annotated("r^2")}<span>r2</span></span>', "r^2"),
        (f"<mjx-container><mjx-math>r2</mjx-math><i hidden>{SQUARE}</i></mjx-container>", "r^2"),
        (f'<span class="MathJax" data-mathml="{SQUARE}">r2</span>', "r^2"),
        (
            r'<span class="mwe-math-element"><math hidden alttext="{\displaystyle \pi }"></math>'
            '<img src="a" alt="pi"></span>',
            r"\pi",
        ),
        (r'<span class="math notranslate">\(a_1 * b_2\)</span>', "a_1 * b_2"),
        (annotated("&lt;b>[a](b) $"), r"< b>[a] (b) \$"),
    ],
)
def test_a_formula_is_written_as_tex(html, tex):
    assert markdown(f"<p>So {html}.") == f"So ${tex}$."


def test_a_formula_too_deep_to_convert_keeps_its_characters():
    assert markdown(f"<math>{'<mrow>' * 1500}<mi>x</mi>") == "$x$"


@pytest.mark.browser
def test_text_that_a_style_raises_or_lowers_is_marked(site, snapshot_of):
    html = """<p>10<span style="vertical-align: super">6</span> and
        a<span style="vertical-align: sub">i</span> but 1<span>2</span>"""
    assert render_markdown(snapshot_of(site.serve("/", html))) == "10^6 and a_i but 12"
