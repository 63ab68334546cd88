import re
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from django_browser_ops import Chunk, Result
from django_browser_ops.errors import HttpError, InvalidInput

URL = "https://example.com/guide"


def chunks(markdown, limit=2000, url=URL, **fields):
    data = {"markdown": markdown}
    result = Result(status="ok", operation_id=uuid4(), final_url=url, data=data, **fields)
    return Result.from_dict(result.to_dict()).chunks(limit)


def texts(markdown, limit):
    return [chunk.text for chunk in chunks(markdown, limit)]


def test_each_section_has_its_path_and_the_nearest_anchor():
    assert chunks("Intro\n\n# A\n\n### B\n\nb\n\n## C\n\n# D", anchors={2: "a", 8: "c é"}) == [
        Chunk(text="Intro", headings=[], url=URL),
        Chunk(text="# A", headings=["A"], url=f"{URL}#a"),
        Chunk(text="### B\n\nb", headings=["A", "B"], url=f"{URL}#a"),
        Chunk(text="## C", headings=["A", "C"], url=f"{URL}#c%20%C3%A9"),
        Chunk(text="# D", headings=["D"], url=URL),
    ]


@pytest.mark.parametrize(("fragment", "cited"), [("#old", "#a"), ("#/route", "#/route")])
def test_the_anchor_replaces_a_fragment_that_is_no_route(fragment, cited):
    assert chunks("# A", url=URL + fragment, anchors={0: "a"})[0].url == URL + cited


@pytest.mark.parametrize(
    ("title", "headings"), [("A | Site", [["A | Site"], ["A | Site", "A"]]), (" A", [["A"], ["A"]])]
)
def test_the_title_is_the_first_heading_and_is_not_repeated(title, headings):
    result = Result(status="ok", operation_id=uuid4(), data={"title": title, "markdown": "a\n# A"})
    assert [chunk.headings for chunk in result.chunks()] == headings


def test_a_heading_is_given_as_plain_text():
    heading = r"## **The** [`f(*a)`](https://a.test/f_(x)) &lt;b> \_x 2 * 3[¶](https://a.test/#f)"
    assert chunks(heading)[0].headings == ["The f(*a) <b> _x 2 * 3"]


@pytest.mark.parametrize(
    "code",
    [
        "```sh\n# a\n\n# b\n```",
        "````\n```\n# a\n````",
        "- ```\n  # a\n  ```",
        "> ~~~\n> # a\n> ~~~",
    ],
)
def test_a_comment_in_code_is_no_heading(code):
    assert texts(f"{code}\n\n# B", 100) == [code, "# B"]


def test_code_that_fits_by_itself_is_not_split():
    assert texts("Before it.\n\n```\na\n\nb\n```", 20) == ["Before it.", "```\na\n\nb\n```"]


def test_long_code_is_fenced_again_with_its_language():
    assert texts("```py\nif a:\n  bb\n  cc\n```", 20) == [
        "```py\nif a:\n  bb\n```",
        "```py\n  cc\n```",
    ]


def test_code_that_was_truncated_is_closed():
    assert texts("```py\n# a", 100) == ["```py\n# a\n```"]


def test_a_long_table_repeats_its_header_and_a_long_row_keeps_its_columns():
    head = "| A | B |\n| --- | --- |\n"
    assert texts(f"{head}| 1 | 2 |\n| x\\|y | aaaa bbbb cccc |", 42) == [
        f"{head}| 1 | 2 |",
        f"{head}| x\\|y |  |",
        f"{head}|  | aaaa bbbb |",
        f"{head}|  | cccc |",
    ]


def test_a_chunk_that_starts_deep_in_a_list_is_not_indented_code():
    markdown = "- one\n  - two and more words\n\n    ```\n     x\n    ```\n- three"
    assert texts(markdown, 30) == ["- one\n  - two and more words", "```\n x\n```\n- three"]


def test_what_follows_a_split_item_is_not_indented_code():
    assert texts("10. one two three four five\n\n    six", 20) == [
        "10. one two three",
        "four five\n\nsix",
    ]
    assert texts("10. ```\n    aaa\n    bbb\n    ```", 24) == [
        "10. ```\n    aaa\n    ```",
        "```\nbbb\n```",
    ]


def test_a_paragraph_is_cut_after_a_sentence_and_outside_links():
    link = "[a. b](https://a.test/)"
    assert texts(f"The first sentence. Now see {link} too", 34) == [
        "The first sentence.",
        f"Now see {link}",
        "too",
    ]


@given(st.text("ab \n\r#`|->1.[]()\\", max_size=200), st.integers(1, 60))
def test_any_text_fits_the_limit(markdown, limit):
    found = texts(markdown, limit)
    assert all(0 < len(text) <= limit for text in found)
    assert all("".join(found).count(letter) >= markdown.count(letter) for letter in "ab")


WORDS = st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=20).map(" ".join)
LINES = st.lists(WORDS, min_size=1, max_size=4)
BLOCKS = st.one_of(
    WORDS,
    WORDS.map("## {}".format),
    LINES.map(lambda lines: "\n".join(["```sh", *(f"# {line.upper()}" for line in lines), "```"])),
    LINES.map(
        lambda rows: "\n".join(["| H | H |", "| --- | --- |", *map("| {} | a |".format, rows)])
    ),
)


@given(st.lists(BLOCKS, max_size=6), st.integers(50, 200))
def test_nothing_is_lost_and_every_piece_is_valid(blocks, limit):
    found = texts(markdown := "\n\n".join(blocks), limit)
    assert max(map(len, found), default=0) <= limit
    assert re.findall("[abcABC]", "".join(found)) == re.findall("[abcABC]", markdown)
    for text in found:
        for token in MarkdownIt().enable("table").parse(text):
            assert token.type != "inline" or not re.search("[ABC|`]", token.content)


@pytest.mark.parametrize("limit", [0, -1, 1.5, True, None])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(InvalidInput, match="max_characters"):
        chunks("a", limit)


def test_a_result_without_markdown_says_why():
    with pytest.raises(InvalidInput, match=r"no markdown.*inspect"):
        Result(status="ok", operation_id=uuid4(), data=[1]).chunks()
    with pytest.raises(InvalidInput, match="HTTP_ERROR: Gone"):
        Result.from_error(uuid4(), HttpError("Gone")).chunks()
