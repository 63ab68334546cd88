import gzip

import pytest

from django_browser_ops import Action, Budget, Secret
from django_browser_ops.models import Operation
from django_browser_ops.values.files import safe_name
from tests.support.operations import at_once

ROWS = "name,price\r\nSencha,12\r\n"
RENDERS = ["never", pytest.param("browser", marks=pytest.mark.browser)]


def attachment(name):
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def files_of(result):
    artifacts = Operation.objects.get(pk=result.operation_id).artifacts.filter(kind="download")
    found = {}
    for artifact in artifacts:
        with artifact.file.open() as file:
            found[artifact.name] = file.read()
    return found


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\me\\run.bat", "run.bat"),
        (".bashrc", "bashrc"),
        ("-rf", "rf"),
        ("..", "file"),
        ("a\r\nb\x00\u202e.csv", "ab.csv"),
        ("nul.txt", "_nul.txt"),
        ("Übersicht: Mai.csv", "Übersicht_ Mai.csv"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
        ("taken.csv", "taken-2.csv"),
    ],
)
def test_a_name_is_safe_to_save_under(given, name):
    assert safe_name(given, taken={"taken.csv"}) == name


@pytest.mark.parametrize("render", RENDERS)
@pytest.mark.parametrize(
    ("name", "sent_as", "kept_as"),
    [
        ("rows.csv", "text/csv", "text/csv"),
        ("all.zip", "application/zip", "application/zip"),
        ("page.html", "text/html", "application/octet-stream"),
        ("picture.svg", "image/svg+xml", "application/octet-stream"),
    ],
)
def test_the_file_that_a_url_gives_is_kept_and_is_never_a_page(
    browse, site, render, name, sent_as, kept_as
):
    url = site.serve("/export", ROWS, content_type=sent_as, headers=attachment(f"../{name}"))
    result = browse(url, capture=["download"], render=render)
    assert (result.status, result.warnings, site.hits("/export")) == ("ok", [], 1)
    assert files_of(result) == {name: ROWS.encode()}
    artifact = Operation.objects.get().artifacts.get()
    assert (artifact.content_type, artifact.file.name[-4:]) == (kept_as, ".bin")


@pytest.mark.parametrize("render", RENDERS)
def test_a_file_that_unpacks_past_the_budget_is_refused(browse, site, render):
    headers = attachment("a.bin") | {"Content-Encoding": "gzip"}
    url = site.serve("/", gzip.compress(bytes(3_000_000)), headers=headers)
    budget = Budget(max_download_bytes=1_000_000)
    result = browse(url, capture=["download"], render=render, budget=budget)
    assert (result.error.code, files_of(result)) == ("BUDGET_EXHAUSTED", {})


def test_a_page_that_gives_no_file_says_so(browse, site):
    result = browse(site.serve("/", "<p>Tea</p>"), capture=["download"], render="never")
    assert [each.code for each in result.warnings] == ["CAPTURE_INCOMPLETE"]


def test_a_secret_is_taken_out_of_a_file_whose_other_bytes_stay(browse, site, use_context):
    use_context(secrets={"key": Secret("hunter2-hunter2", [site.url()])})
    url = site.serve("/a.bin", b"\xff\x00 hunter2-hunter2", content_type="application/zip")
    result = browse(url, capture=["download"], render="never")
    assert files_of(result) == {"a.bin": b"\xff\x00 [redacted]"}
    assert "taken out" in result.warnings[0].message


@pytest.mark.browser
@pytest.mark.parametrize(
    "control",
    [
        "<a id=go href=/export>Export</a>",
        "<a id=go href=/rows.csv>Export</a>",
        "<a id=go href=/rows.csv download>Export</a>",
        "<a id=go href=/export target=_blank>Export</a>",
        "<a id=go href=/export target=f>Export</a><iframe name=f></iframe>",
        """<button id=go onclick="Object.assign(document.createElement('a'), {download: 'rows.csv',
            href: window.URL.createObjectURL(new Blob(['name,price\\r\\nSencha,12\\r\\n']))
        }).click()">Export""",
    ],
)
def test_the_file_that_a_step_gives_is_kept_and_the_page_is_read(browse, site, control):
    site.serve("/export", ROWS, content_type="text/csv", headers=attachment("rows.csv"), delay=1)
    site.serve("/rows.csv", ROWS, content_type="text/plain")
    url = site.serve("/", f"<h1>Teas</h1>{control}")
    result = browse(url, steps=[Action("click", "#go")], capture=["download"])
    assert (result.status, result.warnings, result.final_url) == ("ok", [], url)
    assert files_of(result) == {"rows.csv": ROWS.encode()}
    assert site.hits("/export") + site.hits("/rows.csv") <= 1


@pytest.mark.browser
def test_operations_at_once_each_get_only_their_own_file(browse, site):
    def download(index):
        site.serve(f"/{index}.csv", str(index), headers=attachment(f"{index}.csv"), delay=1)
        url = site.serve(f"/{index}", f"<a href=/{index}.csv>Export</a>")
        return files_of(browse(url, steps=[Action("click", "a")], capture=["download"]))

    assert at_once(2, download) == [{"0.csv": b"0"}, {"1.csv": b"1"}]


@pytest.mark.browser
def test_a_steps_download_is_held_to_the_budget(browse, site):
    headers = attachment("a.bin") | {"Content-Encoding": "gzip"}
    site.serve("/big", gzip.compress(bytes(3_000_000)), headers=headers)
    result = browse(
        site.serve("/", "<a href=/big>Export</a>"),
        steps=[Action("click", "a")],
        capture=["download"],
        budget=Budget(max_download_bytes=1_000_000),
    )
    assert (result.error.code, files_of(result)) == ("BUDGET_EXHAUSTED", {})
