"""Frames are read in their place, whichever process draws them."""

import pytest

from tests.backends.playwright.pages import FULL_CHROMIUM, page, text

pytestmark = pytest.mark.browser


@pytest.mark.usefixtures("patient_with_extras")
@pytest.mark.parametrize("executable", [None, FULL_CHROMIUM])
def test_every_kind_of_frame_is_read_in_its_place(site, other, snapshot_of, configure, executable):
    configure(BROWSER_EXECUTABLE=executable)
    other.serve("/word", "fetched", delay=0.2)
    fetching = "<body><script>fetch('/word').then(r => r.text()).then(t => document.body.append(t))"
    inmost = site.serve("/inmost", "inmost")
    frames = [
        f"src={site.serve('/same', 'same')}",
        f"src={other.serve('/outer', f'outer<iframe src={inmost}></iframe>')}",
        f"src={other.serve('/fetching', f'{fetching}</script>')}",
        f"src={other.serve('/moving', f'<script>location = {inmost!r}</script>')}",
        f"sandbox src={site.serve('/boxed', 'boxed<script>document.write(1)</script>')}",
        "sandbox=allow-scripts srcdoc='<script>document.write(`written`)</script>'",
        f"hidden src={site.serve('/hidden', 'hidden')}",
        f"src={other.serve('/refusing', 'refusing', headers={'X-Frame-Options': 'deny'})}",
        f"loading=lazy style='margin-top: 9000px' src={other.serve('/lazy', 'lazy')}",
    ]
    late = f"<iframe src={other.serve('/late', 'late', delay=0.3)}></iframe>"
    script = f"setTimeout(() => document.body.insertAdjacentHTML('beforeend', {late!r}), 200);"
    script += "print()"  # Only full Chromium has a print dialog to block on.
    html = "".join(f"<div><iframe {frame}></iframe></div>" for frame in frames)
    snapshot = snapshot_of(site.serve("/", f"{html}<script>{script}</script>"))
    assert text(snapshot) == "same outer inmost fetched inmost boxed written lazy late"


def test_a_frame_that_hangs_costs_only_its_own_content(site, other, snapshot_of, monkeypatch):
    for limit in ("FRAME_ARRIVAL", "FRAME_SETTLE"):
        monkeypatch.setattr(f"django_browser_ops.backends.playwright.timings.{limit}", 5)
    fine = other.serve("/fine", "Fine")
    html = page(f"<iframe src={other.hang('/hang')}></iframe><iframe src={fine}></iframe>")
    assert text(snapshot_of(site.serve("/", html))).endswith("to read Fine")


def test_a_late_frame_warns_unless_it_looks_like_an_advert(site, other, browse):
    def warnings(frame):
        result = browse(site.serve("/", page(f"<iframe {frame}></iframe>")))
        return [each.code for each in result.warnings]

    assert warnings(f"width=800 height=600 src={other.hang('/booking')}") == ["NOT_SETTLED"]
    assert warnings(f"width=300 height=250 src={other.hang('/advert')}") == []
