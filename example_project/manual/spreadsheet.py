"""A spreadsheet that the manual links to. A crawl reads it as it reads the pages."""

from io import BytesIO
from zipfile import ZipFile

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
MANIFEST = f"""<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
<m:file-entry m:full-path="/" m:media-type="{MEDIA_TYPE}"/>
<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/>
</m:manifest>"""
ROWS = [("Leaf", "Minutes"), ("Sencha", 1), ("Oolong", 3), ("Assam", 4)]


def steeping_times(request: HttpRequest) -> HttpResponse:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", MEDIA_TYPE)
        archive.writestr("META-INF/manifest.xml", MANIFEST)
        archive.writestr("content.xml", render_to_string("manual/times.xml", {"rows": ROWS}))
    return HttpResponse(file.getvalue(), content_type=MEDIA_TYPE)
