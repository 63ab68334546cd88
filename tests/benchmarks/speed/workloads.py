"""The pages. Each visit has a number that its answer must repeat, so nothing can be cached."""

import itertools
import json

from tests.support.documents import PNG
from tests.support.site import Reply

SLOW = 0.1
SENTENCE = "The harbour master keeps a ledger of tides, cargo and weather, and reads it aloud. "
RENDER = """fetch("/items" + location.search).then((reply) => reply.json()).then((items) => {
  const rows = items.map(({ id, name }) => `<li><a href="/item/${id}">${name}</a></li>`);
  document.querySelector("main").innerHTML = `<ul id="content">${rows.join("")}</ul>`;
});"""
NAMES = ("links", "article", "heavy")
SELECTOR = "#content"


class Workloads:
    def __init__(self, site):
        self._site = site
        self._visits = itertools.count()
        site.serve(
            "/links", f"<!doctype html><title>Items</title><main></main><script>{RENDER}</script>"
        )
        site.serve("/items", _items)
        site.serve("/article", _article)
        site.serve("/heavy", _heavy)
        site.serve("/picture", PNG + bytes(60_000), content_type="image/png", delay=SLOW)
        site.serve("/font", bytes(40_000), content_type="font/woff2", delay=SLOW)
        library = "".join(f"function f{n}(x) {{ return x * {n}; }}\n" for n in range(2_000))
        site.serve("/library", library, content_type="text/javascript", delay=SLOW)

    def pages(self, name, count):
        """URLs, each with the phrases that a right answer holds."""
        self._site.visits.clear()
        first, last = ("Item 1", "Item 200") if name == "links" else ("Section 1", "Section 30")
        return [
            (self._site.url(f"/{name}?{n}"), [f"{first} of visit {n}", f"{last} of visit {n}"])
            for n in itertools.islice(self._visits, count)
        ]


def _items(request):
    items = [{"id": n, "name": f"Item {n} of visit {request.visit.query}"} for n in range(1, 201)]
    return Reply(json.dumps(items), content_type="application/json")


def _sections(visit, extra=lambda n: ""):
    parts = (
        f"<h2>Section {n} of visit {visit}</h2><p>{SENTENCE * 6}</p>{extra(n)}"
        for n in range(1, 31)
    )
    return f'<article id="content">{"".join(parts)}</article>'


def _article(request):
    return Reply(f"<!doctype html><title>Article</title>{_sections(request.visit.query)}")


def _heavy(request):
    visit = request.visit.query
    fonts = "".join(
        f"@font-face {{ font-family: f{n}; src: url(/font?{visit}-{n}) }}"
        f"{tag} {{ font-family: f{n} }}"
        for n, tag in enumerate(("h2", "p", "article"))
    )
    scripts = "".join(f'<script src="/library?{visit}-{n}"></script>' for n in range(5))
    body = _sections(visit, lambda n: f'<img src="/picture?{visit}-{n}" width="600" height="300">')
    return Reply(
        f"<!doctype html><title>Heavy</title><style>{fonts}</style>{scripts}{body}", delay=SLOW
    )
