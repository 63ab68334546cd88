from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from manual.models import Passage


def search(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:200]
    passages = Passage.objects.filter(text__icontains=query).order_by("pk")[:50]
    return render(request, "manual/search.html", {"query": query, "passages": passages})
