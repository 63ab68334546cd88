import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing import inputs
from django_browser_ops.management.browsing.inputs import Line, read_schema, read_urls


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "file").write_bytes(content)
        return str(tmp_path / "file")

    return saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lists_are_read_as_editors_save_them(saved, encoding, newline):
    text = newline.join(["example.com/é ", "", " \f", "# A note", "example.org/a#b  # why", ""])
    lines = read_urls(saved(text.encode(encoding)))
    assert [(line.number, line.url()) for line in lines] == [
        (1, "https://example.com/%C3%A9"),
        (5, "https://example.org/a#b"),
    ]


@pytest.mark.parametrize("text", ["example.com/a\tTitle", "example.com/a https://example.org"])
def test_two_values_are_not_run_together_into_one_url(text):
    with pytest.raises(InvalidInput, match="line 7 has more than one value"):
        Line(7, text).url()


def test_a_line_in_another_encoding_is_named_and_not_guessed_at(saved):
    good, bad = read_urls(saved("example.com\nexample.com/é".encode("cp1252")))
    assert good.url() == "https://example.com/"
    with pytest.raises(InvalidInput, match="line 2 is not UTF-8"):
        bad.url()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\n# a\n", "empty"), (b"a\n" * 4, "3 lines"), (b"a" * 21, "20 bytes")]
)
def test_an_empty_or_oversized_list_is_refused(saved, monkeypatch, content, cause):
    monkeypatch.setattr(inputs, "MAX_LINES", 3)
    monkeypatch.setattr(inputs, "MAX_LIST_BYTES", 20)
    with pytest.raises(InvalidInput, match=cause):
        read_urls(saved(content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_schemas_are_read_as_editors_save_them(saved, encoding):
    assert read_schema(saved('{"title": "Thé"}\r\n'.encode(encoding))) == {"title": "Thé"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"title": "Th\xe9"}', "Save it as UTF-8"),
        (b'{\n"a": 1,}', "line 2"),
        (b"null", "JSON object"),
        (b"[" * 100_000, "not JSON"),
    ],
    ids=["encoding", "comma", "null", "nesting"],
)
def test_a_bad_schema_file_names_the_cause(saved, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_schema(saved(content))
