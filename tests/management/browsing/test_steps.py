import pytest

from django_browser_ops import Action
from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.written_steps import parse_step
from tests.engine.test_downloads import ROWS, attachment
from tests.support.portal import Portal, credentials


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("click nav a[title='Next page']", Action("click", "nav a[title='Next page']")),
        (" click 'ul .more'  repeat=5", Action("click", "ul .more", repeat=5)),
        ("fill #q 'green tea'", Action("fill", "#q", ["green tea"])),
        ("click a[title='a within=b']", Action("click", "a[title='a within=b']")),
        ("click #ok optional=true", Action("click", "#ok", optional=True)),
        (
            "click a.open within='May 2030' dialog=accept",
            Action("click", "a.open", within="May 2030", dialog="accept"),
        ),
    ],
)
def test_a_step_is_read_as_people_write_it(text, step):
    assert parse_step(text) == step


@pytest.mark.parametrize("text", ["", "click", "fill #q 'tea", "fill #q green tea", "tap a"])
def test_a_wrong_step_is_refused(text):
    with pytest.raises(InvalidInput):
        parse_step(text)


@pytest.mark.browser
def test_a_signed_in_step_saves_its_download_beside_older_ones(call, site, use_context, tmp_path):
    portal = Portal(site)
    use_context(**credentials(portal.origin))
    site.serve("/export", ROWS, content_type="text/csv", headers=attachment("rows.csv"))
    (folder := tmp_path / "exports").mkdir()
    (folder / "rows.csv").write_text("Older")
    url = portal.page("/list", "<a href=/export>Export</a>")
    ending = call("browse", url, "--login=portal", "--step=click a", f"--download={folder}")
    assert ending.status == 0, ending.err
    assert (folder / "rows-2.csv").read_bytes() == ROWS.encode()
    assert [call("browserops", "forget", "portal").status for _ in range(2)] == [0, 1]
