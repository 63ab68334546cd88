"""Code is one fence with its language, whichever tool marked it up."""

import pytest

from tests.reading.markdown.test_markdown import markdown

CODE = "if a:\n\n  1"
LINES = list(enumerate(CODE.split("\n"), 1))


def each_line(template, separator=""):
    return separator.join(template.format(n=n, line=line) for n, line in LINES)


BLOCKS = {
    "Pygments": "<pre>" + each_line('<span class="linenos">{n}</span>{line}', "\n"),
    "Pygments table": f"""<table class="highlighttable"><tr><td class="linenos"><pre>1\n2\n3</pre>
        <td class="code">\n  <div><pre>{CODE}\n</pre></div>\n</table>""",
    "Chroma table": f"<table><tr><td><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
    "Rouge": f"""<pre><code><table><tr><td class="rouge-gutter gl"><pre>1\n2\n3</pre></td
        ><td><pre>{CODE}</pre></td></tr></table></code></pre>""",
    "gist": "<table>"
    + each_line('<tr><td data-line-number="{n}"></td><td class="blob-code">{line}</td></tr>'),
    "highlight.js": "<pre><code><table>"
    + each_line('<tr><td class="hljs-ln-numbers">{n}</td><td>{line}</td></tr>'),
    "Prism": f'<pre class="line-numbers"><code>{CODE}<span class="line-numbers-rows"></span>',
    "rustdoc": "<pre><code>" + each_line('<a href="#{n}" data-nosnippet>{n}</a>{line}', "\n"),
    "VitePress": f"""<div><button class="copy">Copy</button><span class="lang">x</span>
        <pre>{CODE}</pre><div class="line-numbers-wrapper">1<br>2<br>3</div></div>""",
    "Doxygen": '<div class="fragment">' + each_line('<div class="line">{line}</div>', "\n"),
    "notebook": '<div><pre>In [1]:</pre></div><div class="CodeMirror-code">'
    + each_line('<div><div class="CodeMirror-linenumber">{n}</div><pre>{line}</pre></div>'),
    "a pre for each line": "<div>" + each_line('<pre class="CodeMirror-line">{line}</pre>'),
}


@pytest.mark.parametrize("tool", BLOCKS)
def test_a_block_is_one_fence_without_its_line_numbers(tool):
    assert markdown(BLOCKS[tool]) == f"```\n{CODE}\n```"


def test_separate_blocks_and_numbered_tables_stay_what_they_are():
    assert markdown("<div><pre>a</pre><pre>b</pre></div>") == "```\na\n```\n\n```\nb\n```"
    assert markdown("<table><tr><td>1<td><code>a</code>") == "| 1 | `a` |\n| --- | --- |"


@pytest.mark.parametrize(
    ("opening", "language"),
    [
        ('<div class="highlight-html+django notranslate"><div><pre>', "html+django"),
        ('<div class="highlight-python"><div class="highlight"><pre>', "python"),
        ('<div class="highlight-default notranslate"><pre>', ""),
        ('<div class="language-yaml highlight"><pre><code>', "yaml"),
        ('<pre class="prism-code language-jsx"><code>', "jsx"),
        ('<pre class="rust rust-example-rendered"><code>', "rust"),
        ('<pre class="programlisting" language="sql">', "sql"),
        ('<pre class="rouge highlight"><code data-lang="kotlin">', "kotlin"),
        ('<div class="highlight highlight-source-shell"><pre>', "shell"),
        ('<pre lang="ruby">', "ruby"),
        ('<pre><code class="hljs go">', "go"),
        ('<pre class="shiki github-dark" data-language="astro">', "astro"),
        ('<pre class="brush: js notranslate">', "js"),
        ('<pre class="sourceCode haskell">', "haskell"),
        ('<div class="lang-en highlight-box"><pre lang="en">', ""),
        ('<pre data-lang="a`b">', ""),
    ],
)
def test_a_fence_names_its_language(opening, language):
    assert markdown(f"{opening}x") == f"```{language}\nx\n```"
