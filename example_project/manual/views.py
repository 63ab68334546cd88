import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_browser_ops import Chunk

from manual.indexing import search_manual


def search(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:200]
    found = [(passage, _excerpt(passage)) for passage in search_manual(query)] if query else []
    return render(request, "manual/search.html", {"query": query, "found": found})


def _excerpt(passage: Chunk) -> str:
    """Return the text, which is Markdown, without its heading."""
    return re.sub(r"\A#+ .*", "", passage.text).strip()
