from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from manual.models import Passage


def search(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:200]
    has_each_word = [Q(text__icontains=word) | Q(title__icontains=word) for word in query.split()]
    passages = Passage.objects.filter(*has_each_word).order_by("pk")[:50]
    return render(request, "manual/search.html", {"query": query, "passages": passages})
