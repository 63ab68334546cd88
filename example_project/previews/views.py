from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.monitoring import live_workers

from previews.forms import LinkForm
from previews.models import Preview
from previews.operations import request_preview


def home(request: HttpRequest) -> HttpResponse:
    form = LinkForm(request.POST or None)
    if form.is_valid():
        # The server's own port: the Host header's would be the visitor's choice.
        url, port = form.cleaned_data["url"], int(request.get_port())
        try:
            return redirect(request_preview(url, site_port=port, key=form.key()))
        except BrowserOpsError as error:
            is_wrong = error.code == "INVALID_INPUT"
            form.add_error("url", error.message if is_wrong else "Please try again later.")
    previews = Preview.objects.order_by("-pk")[:10]
    context = {"form": form, "previews": previews, "workers": live_workers}
    return render(request, "previews/home.html", context)


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    # The template calls live_workers only for a card that is waiting.
    context = {"preview": get_object_or_404(Preview, pk=pk), "workers": live_workers}
    return render(request, "previews/detail.html", context)


def image(request: HttpRequest, pk: int) -> FileResponse:
    """Serve the stored copy, so that readers of a card never contact the linked site."""
    artifact = get_object_or_404(Preview, pk=pk, image__isnull=False).image
    return FileResponse(artifact.file.open(), content_type=artifact.content_type)
