"""Serving captured files in the admin."""

from django.http import FileResponse, Http404

from django_browser_ops.models import Operation


def serve_artifact(operation: Operation, kind: str) -> FileResponse:
    """Return an artifact's file, sandboxed as it is untrusted. The caller checks permissions."""
    artifact = operation.artifacts.filter(kind=kind).first()
    if artifact is None:
        raise Http404("The operation has no such artifact.")
    try:
        file = artifact.file.open()
    except FileNotFoundError:
        raise Http404("The file is missing. Do workers and this server share a storage?") from None
    return FileResponse(
        file,
        as_attachment=not artifact.is_picture,
        content_type=artifact.content_type,
        headers={"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"},
    )
